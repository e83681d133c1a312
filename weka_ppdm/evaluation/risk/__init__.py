"""What a release gives away."""
