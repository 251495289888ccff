"""Scoring rankings against relevance judgements."""
