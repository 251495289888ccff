"""Bridge today's English to the English of a lexicon, through the word vectors of an English encoder.

A lexicon that was learnt from an old translation has `infant` and `robber`, but not `newborn` or `bandit`. So each of
its terms, and each whole word of the encoder's vocabulary, is stored with the terms that are nearest to it in meaning.
The encoder is needed only to train the lexicon.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sandarbha.files.arrays import Floats, SparseMatrix, open_arrays, save_arrays
from sandarbha.files.location import Location
from sandarbha.files.result_folders import parquet_bytes, read_parquet
from sandarbha.models.hub import ModelRef
from sandarbha.text.english import stem

ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_STEMS_FILE = "stems.parquet"
_RELATED_TERMS = 8  # for each word
_UNRELATED_COSINE = 0.25  # a weight rises from 0 at this similarity to 1 for the same vector
_HALF_TRUSTED_USES = 10  # a term with so few uses in training is half as good a guide to the Indic words
_MIN_WORD_LETTERS, _MAX_NEW_WORDS = 3, 30_000
_BLOCK_WORDS = 1024  # bounds the memory that similarities take


class WordVectors(NamedTuple):
    """An encoder's unit vectors for a lexicon's terms, in their order, and then for words that it lacks."""

    new_stems: list[str]
    vectors: Floats


def embed_words(model: ModelRef, term_words: dict[str, str]) -> WordVectors:
    """Embed the word of each term, and a word for each other stem in the model's vocabulary."""
    from sandarbha.models.encoder import Encoder, choose_precision, unit_vectors

    encoder = Encoder(model, choose_precision(model, gpu=False), os.cpu_count() or 1)
    new_words: dict[str, str] = {}
    for word in encoder.vocabulary():  # common words come first
        is_word = word.isascii() and word.isalpha() and len(word) >= _MIN_WORD_LETTERS
        if is_word and (word_stem := stem(word)) and word_stem not in term_words and len(new_words) < _MAX_NEW_WORDS:
            new_words.setdefault(word_stem, word.lower())
    vectors, _ = encoder.encode([*term_words.values(), *new_words.values()])
    return WordVectors(list(new_words), unit_vectors(vectors - vectors.mean(axis=0)))


def write_related_terms(folder: Path, words: WordVectors, uses: Sequence[int], are_names: Sequence[bool]) -> None:
    """Store the nearest terms of every word. Names are left out, since an encoder relates them by their letters."""
    term_count, is_ordinary = len(uses), ~np.array(are_names)
    trust = (is_ordinary * np.array(uses) / (np.array(uses) + _HALF_TRUSTED_USES)).astype(np.float32)
    terms, weights = [], []
    for start in range(0, len(words.vectors), _BLOCK_WORDS):
        cosines = words.vectors[start : start + _BLOCK_WORDS] @ words.vectors[:term_count].T
        fits = (np.maximum(cosines - _UNRELATED_COSINE, 0) / (1 - _UNRELATED_COSINE)) ** 2 * trust
        own_terms = np.arange(start, min(start + _BLOCK_WORDS, term_count))
        fits[own_terms - start, own_terms] = 0
        fits[own_terms - start] *= is_ordinary[own_terms, None]
        terms.append(np.argpartition(-fits, min(_RELATED_TERMS, term_count - 1))[:, :_RELATED_TERMS].astype(np.int32))
        weights.append(np.take_along_axis(fits, terms[-1], axis=1))
    save_arrays(folder, terms=np.concatenate(terms), weights=np.concatenate(weights).astype(np.float32))
    (folder / _STEMS_FILE).write_bytes(parquet_bytes(pa.table({"stem": pa.array(words.new_stems, pa.string())})))


class RelatedTerms:
    """Reads what `write_related_terms` stored."""

    def __init__(self, folder: Path) -> None:
        self._terms, self._weights = open_arrays(folder, "terms", "weights")
        new_stems = read_parquet(Location.of(folder / _STEMS_FILE))["stem"].to_pylist()
        self._term_count = len(self._terms) - len(new_stems)
        self._rows = {new_stem: row for row, new_stem in enumerate(new_stems, self._term_count)}

    def of_term(self, term: int) -> dict[int, float]:
        """The terms that are near one of the lexicon's own, each with a weight from 0 to 1, nearest first."""
        pairs = zip(self._weights[term].tolist(), self._terms[term].tolist(), strict=True)
        return {related: weight for weight, related in sorted(pairs, reverse=True) if weight}

    def of_new_stem(self, word_stem: str) -> dict[int, float]:
        """As `of_term`, for a stem that the lexicon lacks. There are none if the encoder lacked it too."""
        return self.of_term(self._rows[word_stem]) if word_stem in self._rows else {}

    def matrix(self) -> SparseMatrix:
        """The weights among the lexicon's terms, in coordinate form. A row has those of one term's related terms."""
        from scipy.sparse import coo_array

        count, width = self._term_count, self._terms.shape[1]
        cells = (np.repeat(np.arange(count), width), self._terms[:count].ravel())
        return coo_array((self._weights[:count].flatten(), cells), shape=(count, count))
