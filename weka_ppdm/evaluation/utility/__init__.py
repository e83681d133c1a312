"""What a release kept."""
