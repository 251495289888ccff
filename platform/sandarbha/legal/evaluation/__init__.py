"""Scoring sentence labels and summaries."""
