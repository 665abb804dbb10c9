"""A shape cut into a body and a tree of limbs."""
