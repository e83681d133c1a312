"""The verdict in plain words. It says what holds, and never that a release is safe."""
