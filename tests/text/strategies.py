"""Hypothesis strategies for text."""

from hypothesis import strategies as st

PIECES = [*"aZ9 .,!?।॥|\"')\n-:", "Rs", "ಕ", "್", "ಾ", "ன்", "ൻ", "\u200c", "\u200d", "राम", "१", "\u095b"]
MIXED_TEXT = st.lists(st.sampled_from(PIECES)).map("".join)  # several scripts, with much punctuation
