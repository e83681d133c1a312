"""WEKA calls Python."""
