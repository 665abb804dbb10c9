"""The body plan of a kind: finding it in examples, and carrying it onto any shape."""
