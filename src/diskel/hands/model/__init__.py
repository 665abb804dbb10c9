"""The model hand: its bones and flesh, the shapes that it makes, and pictures of it."""
