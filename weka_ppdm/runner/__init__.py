"""The one way from rows to a release."""
