"""Summarising a labelled order for a persona, such as an investor."""
