"""Classifiers and regression with differential privacy."""
