"""Probabilistic structured queries, or PSQ (Darwish and Oard, 2003), with the translating done when indexing.

A passage is not translated into one English text. It gets an expected count of every English term:

    count(term, passage) = sum over the passage's grams of the lexicon's rate(term, gram)

A *gram* is a run of a few Indic letters. `query_likelihood` has the formula that turns those counts into *gains*: how
much a passage's score rises if the query has the term. They are stored as *postings*, a list of passages and gains for
each term, so a query only adds up a few lists.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from sandarbha.files.arrays import Floats, SparseMatrix, open_arrays, save_arrays
from sandarbha.retrieval.lexicon.ngrams import count_grams
from sandarbha.retrieval.lexicon.table import Lexicon
from sandarbha.retrieval.scorers.query_likelihood import Postings, QueryLikelihood

_MIN_PASSAGE_GAIN = 0.5  # smaller ones would triple the index, and hardly change a ranking
_GAIN_STEP = np.float32(1 / 16)  # a gain is stored as one byte, which counts these steps
# Expected counts are dense, so they are computed in blocks of about this many cells, to bound the memory.
_BLOCK_CELLS, _MIN_BLOCK_ROWS = 1 << 21, 16
_CHUNK_PASSAGES = 4096  # bounds the memory that counting grams takes


def _quantised_gains(ratios: Floats, min_gain: float) -> SparseMatrix:
    """The gains log(1 + ratio) that are over `min_gain`, as bytes in a sparse matrix of the same shape."""
    from scipy.sparse import csr_array

    cells = np.flatnonzero(ratios > np.expm1(min_gain))
    gains = np.minimum(np.rint(np.log1p(ratios.ravel()[cells]) / _GAIN_STEP), 255).astype(np.uint8)
    row_starts = np.searchsorted(cells, np.arange(len(ratios) + 1) * ratios.shape[1]).astype(np.int32)
    return csr_array((gains, (cells % ratios.shape[1]).astype(np.int32), row_starts), shape=ratios.shape)


def _row_blocks(first_row: int, end_row: int, columns: int) -> Iterator[slice]:
    rows = max(_MIN_BLOCK_ROWS, _BLOCK_CELLS // columns)
    return (slice(start, min(start + rows, end_row)) for start in range(first_row, end_row, rows))


def write_psq(folder: Path, keys: Sequence[str], model: QueryLikelihood, lexicon: Lexicon) -> None:
    """Compute and store the postings of every term of the lexicon, given the phonetic key of each passage."""
    from scipy.sparse import csr_array, vstack

    term_rates, term_count = lexicon.rate_matrix(), len(lexicon.term_numbers)
    passage_grams = count_grams(keys, lexicon.grams, _CHUNK_PASSAGES)
    starts = model.document_starts
    # The first factor has a row for each document, with ones at its passages.
    document_grams = csr_array((np.ones(len(keys), np.float32), np.arange(len(keys)), starts)) @ passage_grams
    collection_rates = model.collection_rates(passage_grams.sum(axis=0) @ term_rates).astype(np.float32)
    passage_gains, document_gains = [], []
    for documents in _row_blocks(0, model.document_count, term_count):
        document_rates = (document_grams[documents] @ term_rates).toarray() * model.document_factors(documents)[:, None]
        document_gains.append(_quantised_gains(document_rates / collection_rates, float(_GAIN_STEP)))
        document_rates += collection_rates  # the d + c of the formula in `query_likelihood`
        for passages in _row_blocks(starts[documents.start], starts[documents.stop], term_count):
            first = max(passages.start - 1, 0)  # windows need one more passage at each end of the block
            windows = model.window_counts((passage_grams[first : passages.stop + 1] @ term_rates).toarray(), first)
            ratios = windows[passages.start - first : passages.stop - first] * model.window_factors(passages)[:, None]
            ratios /= document_rates[model.document_of[passages] - documents.start]
            passage_gains.append(_quantised_gains(ratios, _MIN_PASSAGE_GAIN))
    by_term = vstack(passage_gains + document_gains, "csr").tocsc()
    save_arrays(folder, starts=by_term.indptr, places=by_term.indices.astype(np.int32, copy=False), gains=by_term.data)


class PsqIndex:
    """The postings that `write_psq` stored."""

    def __init__(self, folder: Path) -> None:
        # A slot numbers a passage or, after the last passage, a document. Their file is named `places`.
        self._starts, self._slots, self._gains = open_arrays(folder, "starts", "places", "gains")

    def postings(self, term: int) -> Postings:
        """The postings of the term that has this number in the lexicon."""
        entries = slice(self._starts[term], self._starts[term + 1])
        return Postings(self._slots[entries], self._gains[entries] * _GAIN_STEP)
