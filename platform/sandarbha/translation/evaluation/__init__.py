"""Scoring and comparing translators."""
