"""Building an index folder and searching it."""
