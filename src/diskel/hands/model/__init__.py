"""The model hand: its bones and surface, the shapes that it makes, and pictures of it."""
