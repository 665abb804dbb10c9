"""Fixed-length vectors that measure a shape, and how alike two shapes are by them."""
