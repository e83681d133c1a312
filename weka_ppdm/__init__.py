"""Privacy-preserving data mining for people who use WEKA."""
