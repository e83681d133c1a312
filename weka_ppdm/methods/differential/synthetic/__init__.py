"""Differentially private synthetic rows."""
