"""What the hand looks like, how that is learned from examples, and how its pose is read."""
