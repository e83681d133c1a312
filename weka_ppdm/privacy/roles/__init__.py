"""What each attribute is to a person, guessed from its name and its values."""
