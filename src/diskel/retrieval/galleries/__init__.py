"""Searching, ranking and scoring collections of shapes."""
