"""Mondrian. Import `cuts`, `foresight`, `gains` and `search` on use: few commands need them."""
