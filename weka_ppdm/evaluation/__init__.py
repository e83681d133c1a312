"""What a protection cost, and what it still gives away."""
