"""Splits and duplicates."""

from collections import Counter

import pytest

from sandarbha.text.splits import hashed_split_index


def test_splits_are_85_10_5():
    counts = Counter(hashed_split_index(f"article {number}") for number in range(20_000))
    assert [counts[split] / 20_000 for split in range(3)] == pytest.approx([0.85, 0.10, 0.05], abs=0.01)
