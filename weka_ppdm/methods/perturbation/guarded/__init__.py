"""Guarded RD: each row is redrawn inside a small cell, and kept clear of other clusters."""
