"""Noisy answers to questions about a table, after PINQ (McSherry, 2009)."""
