"""The compiled search for groups. Import its modules on first use, since they load numba."""
