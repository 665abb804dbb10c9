"""Pictures of what a prior has learned, and of what it makes of shapes."""
