"""Splitting a line into pieces that fit."""

from hypothesis import given
from hypothesis import strategies as st

from sandarbha.translation.inference.segmentation import split_line

MIXED_LINES = st.lists(st.sampled_from([*"aZ9 .,;-", "1. ", "ಕಾ", "ன்", "राम। ", "Word. "])).map("".join)


@given(MIXED_LINES, st.integers(4, 60), st.booleans())
def test_splitting_loses_nothing_and_fits(line, limit, as_paragraph):
    pieces = split_line(line, lambda text: len(text.replace(" ", "")), limit, as_paragraph)
    assert "".join(map("".join, pieces)).replace(" ", "") == line.replace(" ", "")
    assert all(len(piece.text.replace(" ", "")) <= limit for piece in pieces)
