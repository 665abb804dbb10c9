"""The examples that are nearest to a query by alignment, and their votes for their classes."""
