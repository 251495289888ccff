"""Query likelihood over passages, each smoothed by its neighbours, its document and the collection.

A passage's likelihood is the product, over the query's terms, of w + d + c. These are the term's weighted rates (its
count for each letter) in the passage's window, in its document and in the collection. A window is a passage with the
one on each side. Dividing by c changes no ranking, and splits the logarithm into two gains:

    log((w + d + c) / c) = log(1 + w / (d + c)) + log(1 + d / c)

The first belongs to the passage and the second to the document. Both are zero where the term is absent, so only the
others are listed, as the term's postings. A document's score is the log of the sum of its passages' likelihoods, so
terms that occur together count for more.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sandarbha.files.arrays import Floats, Integers
from sandarbha.retrieval.scorers.fusion import Scores

# These were chosen on half of the search benchmark's queries.
_WINDOW_WEIGHT, _DOCUMENT_WEIGHT, _COLLECTION_WEIGHT = 0.5, 0.3, 0.2
_NEIGHBOUR_SHARE = 0.5  # of the counts and the length of the passages before and after, in a window
_ADDED_LETTERS = 60  # to each length, so that a short passage does not win by one word
_UNSEEN_RATE = 4e-6  # for each letter. A term that is rarer in the collection may be only noise
_MAX_SAFE_EXPONENT = 80  # float32 overflows a little above e^88
_ROUNDING_MARGIN = 1e-4  # by which a document must beat the score that it has with no term


class Postings(NamedTuple):
    """The gains that one term adds to passages and documents."""

    slots: Integers  # a passage's number, or the number of passages plus a document's
    gains: Floats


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
        self._window_letters = self.window_counts(letters.astype(np.float32), 0) + _ADDED_LETTERS
        self._document_letters = np.add.reduceat(letters, document_starts[:-1]).astype(np.float32) + _ADDED_LETTERS
        self._collection_letters = float(self._document_letters.sum())
        self._unmatched_scores = np.log(np.diff(document_starts)).astype(np.float32) + _ROUNDING_MARGIN

    def window_counts(self, counts: Floats, first_passage: int) -> Floats:
        """Add to each row a share of its neighbours'. The rows are consecutive passages, from `first_passage` on."""
        shares = _NEIGHBOUR_SHARE * self._continues[first_passage + 1 : first_passage + len(counts)].astype(np.float32)
        shares = shares.reshape(-1, *[1] * (counts.ndim - 1))  # to broadcast over any columns
        windows = counts.copy()
        windows[1:] += shares * counts[:-1]
        windows[:-1] += shares * counts[1:]
        return windows

    def collection_rates(self, counts: Floats) -> Floats:
        """The `c` of the formula, from counts in the whole collection."""
        return _COLLECTION_WEIGHT * (counts / self._collection_letters + _UNSEEN_RATE)

    def document_factors(self, documents: slice) -> Floats:
        """For each of these documents, what turns a count in it into the `d` of the formula."""
        return _DOCUMENT_WEIGHT / self._document_letters[documents]

    def window_factors(self, passages: slice | Integers) -> Floats:
        """For each of these passages, what turns a count in its window into the `w` of the formula."""
        return _WINDOW_WEIGHT / self._window_letters[passages]

    def postings(self, passages: Integers, counts: Floats) -> Postings:
        """The postings of a term that has these counts in these passages, which are in order but may repeat."""
        collection_rate = self.collection_rates(counts.sum())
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
        window_rates = np.add.reduceat(shares[order], firsts) * self.window_factors(windows)
        passage_ratios = window_rates / (collection_rate + document_rates[self.document_of[windows]])
        ratios = np.concatenate([passage_ratios, document_rates[documents] / collection_rate], dtype=np.float32)
        return Postings(np.concatenate([windows, documents + self.passage_count], dtype=np.int32), np.log1p(ratios))

    def scores(self, terms: Sequence[Postings]) -> Scores:
        """Add up the postings of a query's terms, and score each document from its passages."""
        totals = np.zeros(self.passage_count + self.document_count, np.float32)
        for slots, gains in terms:
            np.add.at(totals, slots, gains)
        passage_gains, starts = totals[: self.passage_count], self.document_starts
        if passage_gains.max() < _MAX_SAFE_EXPONENT:  # this is the quicker way
            log_sums = np.log(np.add.reduceat(np.exp(passage_gains), starts[:-1]))
        else:
            log_sums = np.logaddexp.reduceat(passage_gains, starts[:-1])
        documents = totals[self.passage_count :] + log_sums
        documents = np.where(documents > self._unmatched_scores, documents, -np.inf)
        return Scores(documents, lambda document: passage_gains[starts[document] : starts[document + 1]])
