"""Grouping the user's files into issues and their language editions."""
