"""Jobs of several steps."""
