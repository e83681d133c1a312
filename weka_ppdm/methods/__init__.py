"""The protection methods, one family in each package."""
