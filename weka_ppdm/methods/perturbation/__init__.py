"""Heuristic methods that move each row and promise no formal privacy."""
