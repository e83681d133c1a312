"""k-anonymity for people, or households, who have several rows."""
