"""Fixtures' building blocks: tiny models, made-up languages and local servers."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
