"""Finding a word by its sound, wherever sandhi or a compound has put it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sandarbha.retrieval.array_store import open_arrays, save_arrays
from sandarbha.retrieval.scorers.spelling import CODES, WORD_START, Profile, profile, rough_codes, sounds

MAX_WORD_LETTERS = 24  # a longer word is looked for in pieces
_SORTED_LETTERS = 10  # of 6 bits each
_MARGIN = 2 * MAX_WORD_LETTERS + 4  # of zeros at both ends, so that no lookup runs off the text
_LEAST_WEIGHT = 0.002
_LEAST_SHARE = 0.03  # of the best match's weight
_LEAST_FOR_TYPOS = 5


class Matches(NamedTuple):
    starts: NDArray[Any]  # in order
    weights: NDArray[np.float32]
    length: int
    best: float  # of the weights, or 0


def write_sounds(folder: Path, keys: Sequence[str], language: str) -> None:
    """The collection's letters without spaces, and a suffix array over their rough sounds."""
    table = np.zeros(256, np.uint8)
    table[[ord(letter) for letter in CODES]] = list(CODES.values())
    margin = "\0" * _MARGIN
    text = np.frombuffer((margin + sounds("".join(f" {key}\n" for key in keys)) + margin).encode(), np.uint8)
    codes, is_letter = table[text], text != ord(" ")
    codes[1:] += (~is_letter[:-1] & (codes[1:] > 0)) * np.uint8(WORD_START)
    codes, ends = codes[is_letter], np.flatnonzero(text[is_letter] == ord("\n"))
    rough = np.frombuffer(codes.tobytes().translate(rough_codes(language)), np.uint8)
    packed = np.zeros(len(rough) - _SORTED_LETTERS, np.uint64)
    for place in range(_SORTED_LETTERS):
        packed <<= np.uint64(6)
        packed |= rough[place : place + len(packed)]
    order = np.argsort(packed).astype(np.uint32)
    save_arrays(folder, codes=codes, order=order, starts=np.append(_MARGIN, ends + 1).astype(np.uint32))


class Names:
    def __init__(self, folder: Path, language: str) -> None:
        self._codes, self._order, self.starts = open_arrays(folder, "codes", "order", "starts")
        self._language, self._table = language, rough_codes(language)
        self._rough = self._codes.tobytes().translate(self._table)

    def _starts_of(self, seed: bytes) -> NDArray[Any]:
        seed, rough, order = seed[:_SORTED_LETTERS].translate(self._table), self._rough, self._order.data
        length = len(seed)

        def at(start: int) -> bytes:
            return rough[start : start + length]

        low = bisect_left(order, seed, key=at)
        return self._order[low : bisect_right(order, seed, low, key=at)]

    def _weighed(self, starts: NDArray[Any], wanted: Profile) -> Matches:
        starts = np.sort(starts).astype(np.intp) - wanted.before
        weights = np.ones(len(starts), np.float32)
        for place, column in enumerate(wanted.columns):
            weights *= column.take(self._codes[place:].take(starts))
        best = float(weights.max(initial=0))
        kept = (weights > max(_LEAST_WEIGHT, _LEAST_SHARE * best)).nonzero()[0]
        return Matches(starts[kept], weights[kept], len(wanted.core) + wanted.before, best if len(kept) else 0)

    def find(self, key: str, exact: bool) -> Matches:
        wanted = profile(key, exact, self._language)
        return self._weighed(self._starts_of(wanted.core), wanted)

    def find_misspelt(self, key: str, exact: bool) -> Matches:
        """With one wrong letter, half of the word is still right."""
        wanted = profile(key, exact, self._language, typos=True)
        half = len(wanted.core) // 2
        if len(wanted.core) < _LEAST_FOR_TYPOS:
            return self._weighed(self._order[:0], wanted)
        halves = self._starts_of(wanted.core[: max(half, 3)]), self._starts_of(wanted.core[half:]) - half
        return self._weighed(np.unique(np.concatenate(halves)), wanted)

    def passages(self, matches: Matches) -> NDArray[Any]:
        ends = (matches.starts + matches.length - 1).astype(np.uint32)
        return np.asarray(self.starts.searchsorted(ends, "right") - 1)
