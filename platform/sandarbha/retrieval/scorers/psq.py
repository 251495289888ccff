"""Probabilistic structured queries, or PSQ (Darwish and Oard, 2003), with the translating done when indexing.

A passage is not translated into one English text. It gets an expected count of every English term:

    count(term, passage) = sum over the passage's grams of the lexicon's rate(term, gram)

A *gram* is a run of a few Indic letters. The counts are then adjusted in three ways. A term borrows from its related
terms. They are flattened, since one clear use says as much as several, and faint signs are worth more than their size.
And each passage is scaled to as many expected words as is usual for its length in this collection, or verses in the
style of the lexicon's own text would win every search.

`query_likelihood` has the formula that turns counts into *gains*: how much a passage's score rises if the query has
the term. Few are zero, so one byte is stored for every term and passage, and a query only adds up a few rows.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import numpy as np

from sandarbha.files.arrays import Floats, Integers, SparseMatrix, open_arrays
from sandarbha.retrieval.lexicon.table import Lexicon
from sandarbha.retrieval.scorers.query_likelihood import Postings, QueryLikelihood, Totals, window_factors

FIRST_TABLE_FORMAT = 3  # earlier indexes stored postings
_GAIN_STEP = np.float32(1 / 16)  # a gain's byte counts these steps
_BLOCK_PASSAGES = 16_384  # the file has every term's gains for so many passages, and then for the next ones
_CHUNK_CELLS, _MIN_CHUNK_PASSAGES = 1 << 21, 16  # bound the memory that expected counts take

_WINDOW_SHARES = (0.3, 0.15, 0.1, 0.05)  # of the passages 1, 2, 3 and 4 away
_FLATTENING_FACTOR, _FLATTENING_POWER, _SATURATION = 0.75, 0.75, 0.6
_BORROWED_SHARE = 0.6  # of the count of a term that means just the same
_HALF_BORROWING_USES = 200  # a term with so many uses in training borrows half as much
_MIN_BORROWED_COUNT = 20  # a commoner term lends as if it had no more uses in the collection than the borrower, or this
_USUAL_LETTERS = 30  # of usual text that is added to each passage, when its expected words are scaled


def _borrowing(lexicon: Lexicon, totals: Floats) -> SparseMatrix:
    """The matrix that adds to each term's count a share of its related terms'. `totals` are the collection's counts."""
    from scipy.sparse import eye_array

    own = eye_array(len(totals), dtype=np.float32, format="csr")
    if not lexicon.related:
        return own
    related, uses = lexicon.related.matrix(), np.array(lexicon.uses)
    borrowers, lenders = related.coords
    borrowed_totals = np.maximum(totals[borrowers], _MIN_BORROWED_COUNT)
    related.data *= borrowed_totals / np.maximum(totals[lenders], borrowed_totals)
    related.data *= _BORROWED_SHARE * _HALF_BORROWING_USES / (_HALF_BORROWING_USES + uses[borrowers])
    return own + related.T


def _passage_scales(expected_words: Floats, letters: Floats) -> Floats:
    """What brings each passage's expected number of English words to the collection's usual number for its length."""
    usual_rate = max(float(expected_words.sum() / max(letters.sum(), 1)), float(np.finfo(np.float32).eps))
    return np.asarray((letters + _USUAL_LETTERS) / (expected_words / usual_rate + _USUAL_LETTERS), np.float32)


def _flattened(counts: Floats) -> Floats:
    return _FLATTENING_FACTOR * (counts / (1 + _SATURATION * counts)) ** _FLATTENING_POWER


def _slices(start: int, stop: int, size: int) -> Iterator[slice]:
    return (slice(first, min(first + size, stop)) for first in range(start, stop, size))


class _GainCalculator:
    """Computes the gains of all the lexicon's terms, for a few passages of a collection at a time."""

    def __init__(self, passage_grams: SparseMatrix, model: QueryLikelihood, lexicon: Lexicon) -> None:
        from scipy.sparse import csr_array

        self._passage_grams, self._model, self._rates = passage_grams, model, lexicon.rate_matrix()
        self._scales = scales = _passage_scales(passage_grams @ self._rates.sum(axis=1), model.letters)
        # The first factor has a row for each document, with the scales of its passages.
        self._document_grams = csr_array((scales, np.arange(len(scales)), model.document_starts)) @ passage_grams
        totals = self._document_grams.sum(axis=0) @ self._rates
        self._borrowing = _borrowing(lexicon, totals)
        self._collection_rates = model.collection_rates(totals @ self._borrowing).astype(np.float32)
        self._windows = model.windows(_WINDOW_SHARES)
        self._window_factors = window_factors(self._windows @ model.letters)

    def _expected_counts(self, grams: SparseMatrix) -> Floats:
        return np.ascontiguousarray((grams @ self._rates).toarray() @ self._borrowing)

    def gains(self, passages: slice) -> Floats:
        """A row for each of these passages, with a column for each term."""
        around = slice(max(passages.start - len(_WINDOW_SHARES), 0), passages.stop + len(_WINDOW_SHARES))
        shares = self._windows[passages, around] * self._scales[around] * self._window_factors[passages, None]
        rates = shares @ _flattened(self._expected_counts(self._passage_grams[around]))
        owners = self._model.document_of[passages]
        documents = slice(owners[0], owners[-1] + 1)
        document_counts = self._expected_counts(self._document_grams[documents])
        rates += (document_counts * self._model.document_factors(documents)[:, None])[owners - owners[0]]
        return np.asarray(np.log1p(rates / self._collection_rates))


def write_psq(folder: Path, passage_grams: SparseMatrix, model: QueryLikelihood, lexicon: Lexicon) -> None:
    """Compute and store the gains of every term of the lexicon, given each passage's counts of its grams."""
    calculator, term_count = _GainCalculator(passage_grams, model, lexicon), len(lexicon.term_numbers)
    block_count = -(-model.passage_count // _BLOCK_PASSAGES)
    width = -(-model.passage_count // block_count)  # so that the last block has little padding
    folder.mkdir()
    with (folder / "table.npy").open("wb") as file:
        header = {"descr": "|u1", "fortran_order": False, "shape": (block_count, term_count, width)}
        np.lib.format.write_array_header_1_0(file, header)
        for start in range(0, block_count * width, width):
            block, stop = np.zeros((term_count, width), np.uint8), min(start + width, model.passage_count)
            for chunk in _slices(start, stop, max(_MIN_CHUNK_PASSAGES, _CHUNK_CELLS // term_count)):
                steps = np.rint(calculator.gains(chunk) / _GAIN_STEP)
                block[:, chunk.start - start : chunk.stop - start] = np.minimum(steps, 255).astype(np.uint8).T
            file.write(block.data)


class TermGains(Protocol):
    """The stored gains of a lexicon's terms."""

    def add_to(self, totals: Totals, terms: dict[int, float]) -> None:
        """Add the gains of these terms, each times its weight."""

    def at(self, term: int, passages: Integers) -> Floats:
        """A term's gains at these passages, with those of their documents."""


class _GainTable:
    """What `write_psq` stored."""

    def __init__(self, folder: Path) -> None:
        (self._table,) = open_arrays(folder, "table")

    def add_to(self, totals: Totals, terms: dict[int, float]) -> None:
        for weight in set(terms.values()):  # most weigh 1, and whole numbers are far quicker to add
            rows = [self._table[:, term] for term in terms if terms[term] == weight]
            steps = rows[0].astype(np.min_scalar_type(255 * len(rows)))
            for row in rows[1:]:
                steps += row
            totals.passages[:] += steps.ravel()[: len(totals.passages)] * (_GAIN_STEP * np.float32(weight))

    def at(self, term: int, passages: Integers) -> Floats:
        blocks, columns = np.divmod(passages, self._table.shape[2])
        return np.asarray(self._table[blocks, term, columns] * _GAIN_STEP)


class _GainLists:
    """What formats 1 and 2 stored: for each term, its larger gains as postings, whose slots are named `places`."""

    def __init__(self, folder: Path, model: QueryLikelihood) -> None:
        self._model = model
        self._starts, self._slots, self._gains = open_arrays(folder, "starts", "places", "gains")

    def _postings(self, term: int) -> Postings:
        entries = slice(self._starts[term], self._starts[term + 1])
        return Postings(self._slots[entries], self._gains[entries] * _GAIN_STEP)

    def add_to(self, totals: Totals, terms: dict[int, float]) -> None:
        for term, weight in terms.items():
            totals.add(self._postings(term), weight)

    def at(self, term: int, passages: Integers) -> Floats:
        return self._model.gains_at(self._postings(term), passages)


def open_psq(folder: Path, model: QueryLikelihood, index_format: int) -> TermGains:
    """Open the gains of an index of any format."""
    return _GainLists(folder, model) if index_format < FIRST_TABLE_FORMAT else _GainTable(folder)
