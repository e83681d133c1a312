"""Mondrian. `cuts`, `gains` and `limits` load numba, and `hierarchy` polars: import them on use."""
