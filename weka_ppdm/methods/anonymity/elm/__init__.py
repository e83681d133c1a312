"""k-anonymity by ELM-Bagging and seeded k-means (Li, Wang, Zhang, Wu and Song)."""
