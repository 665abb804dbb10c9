"""From a shape to the bytes that are aligned."""
