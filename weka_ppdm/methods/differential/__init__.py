"""Methods with pure epsilon-differential privacy."""
