"""Python calls WEKA."""
