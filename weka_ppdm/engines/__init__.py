"""How a method sees rows: as chunks to reduce, map and regroup."""
