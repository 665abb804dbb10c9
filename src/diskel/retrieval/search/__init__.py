"""The filter-and-refine search that galleries and edge images share."""
