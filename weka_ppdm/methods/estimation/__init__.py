"""Reading a noisy release as it should be read: through the noise that its Guarantee states."""
