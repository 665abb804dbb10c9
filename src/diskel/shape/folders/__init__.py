"""Many files at once: finding them, their classes, and what was read."""
