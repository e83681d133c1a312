"""Local suppression: single cells are blanked."""
