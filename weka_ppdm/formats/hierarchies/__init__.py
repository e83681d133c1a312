"""Generalisation hierarchies in ARX's CSV format."""
