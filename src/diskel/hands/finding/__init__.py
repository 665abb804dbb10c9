"""Where the hands in a photo are, and their outlines."""
