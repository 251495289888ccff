"""Query likelihood over passages, each smoothed by its neighbours, its document and the collection.

A passage's likelihood is the product, over the query's terms, of w + d + c. These are the term's weighted rates (its
count for each letter) in the passage's window, in its document and in the collection. A window is a passage with a
share of those around it. Dividing by c changes no ranking, and splits the logarithm into two gains:

    log((w + d + c) / c) = log(1 + w / (d + c)) + log(1 + d / c)

The first belongs to the passage and the second to the document. Both are zero where the term is absent, so only the
others are listed, as the term's postings. A document's score is the log of the sum of its passages' likelihoods, so
terms that occur together count for more.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sandarbha.files.arrays import Floats, Integers, SparseMatrix

# These were chosen on half of the search benchmark's queries.
_WINDOW_WEIGHT, _DOCUMENT_WEIGHT, _COLLECTION_WEIGHT = 0.5, 0.3, 0.2
_NEIGHBOUR_SHARE = 0.5  # of the counts and the length of the passages before and after, in a name's window
_ADDED_LETTERS = 60  # to each length, so that a short passage does not win by one word
# For each letter. A term that is rarer in the collection may be only noise, of which a match by sound has less.
_UNSEEN_RATE, _UNSEEN_SOUND_RATE = 4e-6, 1.3e-6
_MAX_SAFE_EXPONENT = 80  # float32 overflows a little above e^88
_ROUNDING_MARGIN = 1e-4  # by which a document must beat the score that it has with no term


class Postings(NamedTuple):
    """The gains that one term adds to passages and documents."""

    slots: Integers  # in ascending order: a passage's number, or the number of passages plus a document's
    gains: Floats


class Totals:
    """The sums of a query's gains so far, for each passage and for each document."""

    def __init__(self, passage_count: int, document_count: int) -> None:
        self._by_slot = np.zeros(passage_count + document_count, np.float32)
        self.passages, self.documents = self._by_slot[:passage_count], self._by_slot[passage_count:]

    def add(self, postings: Postings, weight: float) -> None:
        """Add a term's gains, times its weight."""
        np.add.at(self._by_slot, postings.slots, postings.gains * np.float32(weight))


def window_factors(window_letters: Floats) -> Floats:
    """For windows of these lengths, what turns a count in each into the `w` of the formula."""
    return _WINDOW_WEIGHT / (window_letters + _ADDED_LETTERS)


def log_sums(gains: Floats, starts: Integers) -> Floats:
    """The log of the sum of the exponentials of each run of gains. The runs begin at `starts`."""
    if gains.max() < _MAX_SAFE_EXPONENT:  # this is the quicker way
        return np.asarray(np.log(np.add.reduceat(np.exp(gains), starts)))
    return np.asarray(np.logaddexp.reduceat(gains, starts))


class QueryLikelihood:
    """The model for one collection. Passages are numbered through all its documents.

    `document_starts` has each document's first passage and then the number of passages. `letters` has each passage's
    length.
    """

    def __init__(self, document_starts: Integers, letters: Integers) -> None:
        self.document_starts = document_starts
        self.passage_count, self.document_count = len(letters), len(document_starts) - 1
        self.document_of = np.repeat(np.arange(self.document_count, dtype=np.int32), np.diff(document_starts))
        # Whether each passage is in the same document as the one before. There is one more, for the end.
        self._continues = np.append(np.diff(self.document_of, prepend=-1) == 0, False)
        self.letters = letters.astype(np.float32)
        neighbours = self._continues[:-1] * np.roll(self.letters, 1) + self._continues[1:] * np.roll(self.letters, -1)
        self._name_window_factors = window_factors(self.letters + _NEIGHBOUR_SHARE * neighbours)
        self._document_letters = np.add.reduceat(self.letters, document_starts[:-1]) + _ADDED_LETTERS
        self._collection_letters = float(self._document_letters.sum())
        self.log_lengths = np.log(np.diff(document_starts)).astype(np.float32)

    def windows(self, shares: Sequence[float]) -> SparseMatrix:
        """A row for each passage: 1 for itself, and `shares` for those 1, 2, ... passages away in its document."""
        from scipy.sparse import diags_array

        owners, distances = self.document_of, range(1, min(len(shares) + 1, self.passage_count))
        sides = [shares[distance - 1] * (owners[distance:] == owners[:-distance]) for distance in distances]
        offsets = [0, *distances, *(-distance for distance in distances)]
        return diags_array([np.ones(len(owners)), *sides, *sides], offsets=offsets, format="csr", dtype=np.float32)

    def collection_rates(self, counts: Floats, unseen_rate: float = _UNSEEN_RATE) -> Floats:
        """The `c` of the formula, from counts in the whole collection."""
        return _COLLECTION_WEIGHT * (counts / self._collection_letters + unseen_rate)

    def document_factors(self, documents: slice) -> Floats:
        """For each of these documents, what turns a count in it into the `d` of the formula."""
        return np.asarray(_DOCUMENT_WEIGHT / self._document_letters[documents])

    def postings(self, passages: Integers, counts: Floats) -> Postings:
        """The postings of a term that has these counts in these passages, which are in order but may repeat."""
        collection_rate = self.collection_rates(counts.sum(), _UNSEEN_SOUND_RATE)
        document_counts = np.bincount(self.document_of[passages], counts, self.document_count)
        document_rates = document_counts * self.document_factors(slice(None))
        documents = document_rates.nonzero()[0]
        # Each count goes to three windows. Where a document has no such neighbour, a share of 0 goes to the middle.
        has_before, has_after = self._continues[passages], self._continues[passages + 1]
        windows = np.concatenate([passages - has_before, passages, passages + has_after])
        shares = np.concatenate([_NEIGHBOUR_SHARE * has_before * counts, counts, _NEIGHBOUR_SHARE * has_after * counts])
        # Sum the shares of each window.
        order = windows.argsort(kind="stable")
        windows = windows[order]
        firsts = np.concatenate([[True], windows[1:] != windows[:-1]]).nonzero()[0]
        windows = windows[firsts]
        window_rates = np.add.reduceat(shares[order], firsts) * self._name_window_factors[windows]
        passage_ratios = window_rates / (collection_rate + document_rates[self.document_of[windows]])
        ratios = np.concatenate([passage_ratios, document_rates[documents] / collection_rate], dtype=np.float32)
        return Postings(np.concatenate([windows, documents + self.passage_count], dtype=np.int32), np.log1p(ratios))

    def passages_of(self, documents: Integers) -> tuple[Integers, Integers]:
        """The numbers of these documents' passages, and where among them each document's begin."""
        lengths = self.document_starts[documents + 1] - self.document_starts[documents]
        firsts = np.cumsum(lengths) - lengths
        return np.repeat(self.document_starts[documents] - firsts, lengths) + np.arange(lengths.sum()), firsts

    def gains_at(self, postings: Postings, passages: Integers) -> Floats:
        """A term's gains at these passages, with those of their documents."""
        if not len(postings.slots):
            return np.zeros(len(passages), np.float32)
        slots = np.stack([passages, self.document_of[passages] + self.passage_count]).astype(postings.slots.dtype)
        entries = np.minimum(postings.slots.searchsorted(slots), len(postings.slots) - 1)
        return np.asarray((postings.gains[entries] * (postings.slots[entries] == slots)).sum(axis=0))

    def document_scores(self, totals: Totals) -> Floats:
        """Score each document from its own gains and its passages'. One that has none of the terms gets -inf."""
        sums = totals.documents + log_sums(totals.passages, self.document_starts[:-1])
        return np.where(sums > self.log_lengths + _ROUNDING_MARGIN, sums, -np.inf)
