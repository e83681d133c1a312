"""A release in the terms of its original."""
