"""The cooperative tree, from files."""
