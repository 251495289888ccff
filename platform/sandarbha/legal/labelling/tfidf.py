"""Sentences as TF-IDF vectors."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import regex

from sandarbha.text.normalisation import fold

_LIST_NUMBER = regex.compile(r"^\W*(?:\d+(?:\.\d+)*|[a-z]|[ivx]+)[.)]\s*")
_TOKEN = regex.compile(r"[\p{L}\p{M}\p{N}]+|[?“”\"%:]")
_OPENING_WORDS = 4
_RUN = 5


def tokens(sentence: str) -> list[str]:
    """Without its paragraph number, and with a number as its length. The SEBI set spells `not` and `nor` as `No`."""
    found = _TOKEN.findall(_LIST_NUMBER.sub("", fold(sentence)))
    return ["no" if own in ("not", "nor") else "0" * min(len(own), 4) if own.isdigit() else own for own in found]


def word_terms(words: Sequence[str]) -> list[str]:
    return [*words, *map(" ".join, pairwise(["^", *words, "$"])), *(f"^{own}" for own in words[:_OPENING_WORDS])]


def letter_terms(words: Sequence[str]) -> list[str]:
    return [
        own[start : start + _RUN] for own in map(" {} ".format, words) for start in range(max(1, len(own) - _RUN + 1))
    ]


def rarities(sentences: Iterable[Sequence[str]], least: int) -> dict[str, float]:
    """The smoothed inverse frequency of each term that is in `least` sentences."""
    each = list(map(set, sentences))
    counts = Counter(term for own in each for term in own)
    return {term: float(np.log((1 + len(each)) / (1 + n)) + 1) for term, n in sorted(counts.items()) if n >= least}


class Tfidf:
    def __init__(self, rarity: dict[str, float]) -> None:
        self._columns, self._rarity = {term: n for n, term in enumerate(rarity)}, np.array([*rarity.values()])

    def __call__(self, sentences: Sequence[Sequence[str]]) -> Any:
        """A sparse unit row for each."""
        from scipy.sparse import csr_array

        found = [[self._columns[term] for term in own if term in self._columns] for own in sentences]
        columns = np.array([column for own in found for column in own], np.int32)
        starts = np.cumsum([0, *map(len, found)], dtype=np.int32)
        matrix = csr_array((np.ones(len(columns)), columns, starts), shape=(len(found), len(self._columns)))
        matrix.sum_duplicates()
        matrix.data = (1 + np.log(matrix.data)) * self._rarity[matrix.indices]
        matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
        return matrix
