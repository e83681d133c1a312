"""Bytes to Table and back, and nothing else."""
