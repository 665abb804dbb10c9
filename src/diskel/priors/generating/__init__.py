"""New shapes of a kind: its principal components, blends of its examples, and shapes with limbs turned."""
