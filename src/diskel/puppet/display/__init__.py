"""The lamp that the hand works."""
