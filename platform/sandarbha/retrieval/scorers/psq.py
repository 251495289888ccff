"""Probabilistic structured queries (Darwish and Oard, 2003): each passage's expected English terms, as postings."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandarbha.retrieval.array_store import open_arrays, save_arrays
from sandarbha.retrieval.lexicon.ngrams import gram_counts
from sandarbha.retrieval.lexicon.table import Lexicon
from sandarbha.retrieval.scorers.query_likelihood import Layout, Postings

_LEAST_GAIN = 0.5  # for a passage. Smaller ones would triple the index, and hardly change a ranking
_STEP = np.float32(1 / 16)  # gains are stored as one byte
_BLOCK_CELLS = 1 << 21
_CHUNK_PASSAGES = 4096


def _entries(ratios: NDArray[Any], least_gain: float) -> Any:
    from scipy.sparse import csr_array

    cells = np.flatnonzero(ratios > np.expm1(least_gain))
    gains = np.minimum(np.rint(np.log1p(ratios.ravel()[cells]) / _STEP), 255).astype(np.uint8)
    starts = np.searchsorted(cells, np.arange(len(ratios) + 1) * ratios.shape[1]).astype(np.int32)
    return csr_array((gains, (cells % ratios.shape[1]).astype(np.int32), starts), shape=ratios.shape)


def _blocks(count: int, width: int) -> Iterator[slice]:
    rows = max(16, _BLOCK_CELLS // width)
    return (slice(start, min(start + rows, count)) for start in range(0, count, rows))


def write_psq(folder: Path, keys: Sequence[str], layout: Layout, lexicon: Lexicon) -> None:
    from scipy.sparse import csr_array, vstack

    table, width = lexicon.by_gram(), len(lexicon.rows)
    chunks = range(0, len(keys), _CHUNK_PASSAGES)
    grams = vstack([gram_counts(keys[start : start + _CHUNK_PASSAGES], lexicon.grams) for start in chunks], "csr")
    members = (np.ones(len(keys), np.float32), np.arange(len(keys)), layout.starts)
    document_grams = csr_array(members) @ grams
    background = layout.background(grams.sum(axis=0) @ table).astype(np.float32)

    def in_documents(documents: slice) -> NDArray[Any]:
        return layout.document_rates((document_grams[documents] @ table).toarray(), (documents, None))

    of_passages, of_documents = [], []
    for documents in _blocks(layout.documents, width):
        rates, first = in_documents(documents), layout.starts[documents.start]
        of_documents.append(_entries(rates / background, float(_STEP)))
        rates += background
        for block in _blocks(layout.starts[documents.stop] - first, width):
            own = slice(first + block.start, first + block.stop)
            wider = max(own.start - 1, 0)
            windowed = layout.windowed((grams[wider : own.stop + 1] @ table).toarray(), wider)
            ratios = layout.passage_rates(windowed[own.start - wider : own.stop - wider], (own, None))
            ratios /= rates[layout.owners[own] - documents.start]
            of_passages.append(_entries(ratios, _LEAST_GAIN))
    by_term = vstack(of_passages + of_documents, "csr").tocsc()
    save_arrays(folder, starts=by_term.indptr, places=by_term.indices.astype(np.int32, copy=False), gains=by_term.data)


class Psq:
    def __init__(self, folder: Path) -> None:
        self._starts, self._places, self._gains = open_arrays(folder, "starts", "places", "gains")

    def postings(self, row: int) -> Postings:
        own = slice(self._starts[row], self._starts[row + 1])
        return Postings(self._places[own], self._gains[own] * _STEP)
