"""The search for groups. Import its modules on first use, since few commands need them."""
