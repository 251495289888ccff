"""Letter n-grams ("grams") of phonetic keys, which the lexicon uses in place of words.

Sandhi and compounds hide Sanskrit words, but leave most of their letters. A gram is packed into one integer, with six
bits for each letter. Keys are read as one text, in which each has a space on both sides and then a line feed. Grams
may include spaces, so they mark where words start and end, but they never cross a line feed.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sandarbha.files.arrays import Integers, SparseMatrix, chunks
from sandarbha.text.phonetic_keys import LETTERS

GRAM_LENGTHS = (4, 5, 6, 8)  # letters. Stored lexicons depend on these
Grams = NDArray[np.uint64]

_BITS_PER_LETTER = np.uint64(6)
_CODES = np.zeros(256, np.uint8)  # by ASCII value. It is 0 for the line feed
_CODES[list(f" {LETTERS}".encode())] = np.arange(1, len(LETTERS) + 2)


def extract_grams(keys: Sequence[str]) -> tuple[Grams, Integers]:
    """Every gram of the keys, and the position of its middle in their padded text."""
    codes = _CODES[np.frombuffer("".join(f" {key} \n" for key in keys).encode(), np.uint8)]
    grams, is_within_key = codes.astype(np.uint64), codes > 0
    all_grams, middles = [], []
    for length in range(2, max(GRAM_LENGTHS) + 1):  # each round adds the next letter to every gram
        grams = grams[:-1] << _BITS_PER_LETTER | codes[length - 1 :]
        is_within_key = is_within_key[:-1] & (codes[length - 1 :] > 0)
        if length in GRAM_LENGTHS:
            all_grams.append(grams[is_within_key])
            middles.append(np.flatnonzero(is_within_key) + length // 2)
    return np.concatenate(all_grams), np.concatenate(middles)


def pack_grams(texts: Sequence[str], length: int) -> Grams:
    """Each of some texts, which all have `length` letters, as one gram."""
    codes = _CODES[np.frombuffer("".join(texts).encode(), np.uint8)].reshape(-1, length)
    return np.asarray((codes << _BITS_PER_LETTER * np.arange(length, dtype=np.uint64)[::-1]).sum(axis=1))


def gram_lengths(grams: Grams) -> Integers:
    """How many letters each gram has."""
    return np.searchsorted(1 << _BITS_PER_LETTER * np.arange(max(GRAM_LENGTHS), dtype=np.uint64), grams, "right")


def look_up_grams(keys: Sequence[str], vocabulary: Grams) -> tuple[Integers, Integers]:
    """As `extract_grams`, but each gram is its index in the sorted `vocabulary`. Grams not in it are dropped."""
    grams, middles = extract_grams(keys)
    order = np.argsort(grams)  # lookups in sorted order stay in the processor's cache
    grams, middles = grams[order], middles[order]
    indices = np.minimum(np.searchsorted(vocabulary, grams), len(vocabulary) - 1)
    is_in_vocabulary = vocabulary[indices] == grams
    return indices[is_in_vocabulary], middles[is_in_vocabulary]


def count_grams(keys: Sequence[str], vocabulary: Grams, chunk_size: int) -> SparseMatrix:
    """Counts with a row for each key and a column for each gram. Taking `chunk_size` keys at a time bounds memory."""
    from scipy.sparse import csr_array, vstack

    blocks = []
    for chunk in chunks(keys, chunk_size):
        columns, middles = look_up_grams(chunk, vocabulary)
        rows = np.repeat(np.arange(len(chunk), dtype=np.int32), [len(f" {key} \n") for key in chunk])[middles]
        ones = np.ones(len(columns), np.float32)
        blocks.append(csr_array((ones, (rows, columns.astype(np.int32))), shape=(len(chunk), len(vocabulary))))
    return vstack(blocks, format="csr")
