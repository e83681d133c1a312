"""Mondrian. `cuts`, `foresight`, `gains` and `search` load numba: import them on use."""
