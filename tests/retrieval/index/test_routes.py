"""Helpers that other packages' tests import from here."""

from tests.retrieval.toy_collection import build_toy_index as built
from tests.retrieval.toy_collection import word_for_word

__all__ = ["built", "word_for_word"]
