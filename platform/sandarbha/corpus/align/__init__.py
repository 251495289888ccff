"""Aligning the editions of an issue: sentence links first, then groups of paragraphs."""
