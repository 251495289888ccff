"""Runs of letters as the units of meaning. Sandhi and compounds hide words, but leave most of their letters."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandarbha.text.phonetic_keys import LETTERS

GRAM_LENGTHS = (4, 5, 6, 8)

_BITS = np.uint64(6)
_CODES = np.zeros(256, np.uint8)
_CODES[list(f" {LETTERS}".encode())] = np.arange(1, len(LETTERS) + 2)


def packed_grams(keys: Sequence[str]) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
    """Each gram as a number, and its middle's place in the keys, when each has a space at both ends and a line feed."""
    codes = _CODES[np.frombuffer("".join(f" {key} \n" for key in keys).encode(), np.uint8)]
    grams, is_whole, found, places = codes.astype(np.uint64), codes > 0, [], []
    for length in range(2, max(GRAM_LENGTHS) + 1):
        grams, is_whole = grams[:-1] << _BITS | codes[length - 1 :], is_whole[:-1] & (codes[length - 1 :] > 0)
        if length in GRAM_LENGTHS:
            found.append(grams[is_whole])
            places.append(np.flatnonzero(is_whole) + length // 2)
    return np.concatenate(found), np.concatenate(places)


def known_grams(keys: Sequence[str], vocabulary: NDArray[np.uint64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """As `packed_grams`, but each gram is its place in the sorted `vocabulary`. The others are left out."""
    grams, places = packed_grams(keys)
    order = np.argsort(grams)  # sorted lookups stay in the cache
    grams, places = grams[order], places[order]
    found = np.minimum(np.searchsorted(vocabulary, grams), len(vocabulary) - 1)
    is_known = vocabulary[found] == grams
    return found[is_known], places[is_known]


def gram_counts(keys: Sequence[str], vocabulary: NDArray[np.uint64]) -> Any:
    """A sparse matrix with a row for each key, and a column for each gram of the vocabulary."""
    from scipy.sparse import csr_array

    grams, places = known_grams(keys, vocabulary)
    rows = np.repeat(np.arange(len(keys), dtype=np.int32), [len(key) + 3 for key in keys])[places]
    ones = np.ones(len(grams), np.float32)
    return csr_array((ones, (rows, grams.astype(np.int32))), shape=(len(keys), len(vocabulary)))
