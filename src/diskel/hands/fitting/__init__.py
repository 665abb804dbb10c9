"""From the edges of one hand to its pose: candidates from the database, then a fit of the best."""
