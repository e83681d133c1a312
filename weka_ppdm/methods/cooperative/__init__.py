"""A decision tree that several owners learn without pooling their rows."""
