"""Models as files: learn one, load it, test it, and label rows with it."""
