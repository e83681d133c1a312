"""k-anonymity: every row shares its quasi-identifiers with at least k - 1 others."""
