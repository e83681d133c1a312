"""Tables, and the plain values that describe them."""
