"""Query likelihood over passages, each smoothed by its neighbours, its document and the collection.

A term adds log(1 + (a·v + b·d) / (c·p)) to a passage, where v, d and p are its rates around the passage, in the
document and in the collection. That is one part for the document and one for the passage, so both are sparse.
A document's score is the log of the sum of its passages' likelihoods.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sandarbha.retrieval.scorers.fusion import Scores

NEIGHBOUR = 0.5  # what the passages before and after count for
_PASSAGE, _DOCUMENT, _COLLECTION = 0.5, 0.3, 0.2
_ADDED_LETTERS = 60  # to each passage's length, so that a short one does not win by one word
_UNSEEN_RATE = 4e-6  # for each letter. A term that is rarer in the collection may be only noise
_SAFE_EXPONENT = 80


class Postings(NamedTuple):
    """What a term adds. A place is a passage's number or, after the last of those, a document's."""

    places: NDArray[np.int32]
    gains: NDArray[Any]


class Layout:
    """Where the passages of each document start, and how many letters each passage has."""

    def __init__(self, starts: NDArray[np.int64], letters: NDArray[Any]) -> None:
        self.starts, self.passages, self.documents = starts, len(letters), len(starts) - 1
        self.owners = np.repeat(np.arange(self.documents, dtype=np.int32), np.diff(starts))
        self.follows = np.append(np.diff(self.owners, prepend=-1) == 0, False)  # a passage of the same document
        self._window_letters = (self.windowed(letters.astype(np.float32), 0) + _ADDED_LETTERS).astype(np.float32)
        self._document_letters = np.add.reduceat(letters, starts[:-1]).astype(np.float32) + _ADDED_LETTERS
        self._with_no_term = np.log(np.diff(starts)).astype(np.float32) + 1e-4
        self._letters = float(self._document_letters.sum())

    def windowed(self, counts: NDArray[Any], first: int) -> NDArray[Any]:
        """Each row with its neighbours' share. The rows are the passages from `first` on."""
        shares = NEIGHBOUR * self.follows[first + 1 : first + len(counts)].astype(np.float32)
        shares = shares.reshape(-1, *[1] * (counts.ndim - 1))
        window = counts.copy()
        window[1:] += shares * counts[:-1]
        window[:-1] += shares * counts[1:]
        return window

    def background(self, total: Any) -> Any:
        return _COLLECTION * (total / self._letters + _UNSEEN_RATE)

    def document_rates(self, counts: NDArray[Any], documents: Any) -> NDArray[Any]:
        return np.asarray(counts * (_DOCUMENT / self._document_letters[documents]))

    def passage_rates(self, windowed: NDArray[Any], passages: Any) -> NDArray[Any]:
        return np.asarray(windowed * (_PASSAGE / self._window_letters[passages]))

    def postings(self, passages: NDArray[Any], counts: NDArray[Any]) -> Postings:
        """For a term with these counts in these passages, which are in order but may repeat."""
        background = self.background(counts.sum())
        in_documents = self.document_rates(np.bincount(self.owners[passages], counts, self.documents), slice(None))
        documents = in_documents.nonzero()[0]
        before, after = self.follows[passages], self.follows[passages + 1]
        near = np.concatenate([passages - before, passages, passages + after])
        shares = np.concatenate([NEIGHBOUR * before * counts, counts, NEIGHBOUR * after * counts])
        order = near.argsort(kind="stable")
        near = near[order]
        firsts = np.concatenate([[True], near[1:] != near[:-1]]).nonzero()[0]
        near = near[firsts]
        in_passages = self.passage_rates(np.add.reduceat(shares[order], firsts), near)
        ratios = [in_passages / (background + in_documents[self.owners[near]]), in_documents[documents] / background]
        places = np.concatenate([near, documents + self.passages], dtype=np.int32)
        return Postings(places, np.log1p(np.concatenate(ratios, dtype=np.float32)))

    def scores(self, terms: Sequence[Postings]) -> Scores:
        totals = np.zeros(self.passages + self.documents, np.float32)
        for places, gains in terms:
            np.add.at(totals, places, gains)
        passages, documents = totals[: self.passages], totals[self.passages :]
        if passages.max() < _SAFE_EXPONENT:
            best = np.log(np.add.reduceat(np.exp(passages), self.starts[:-1]))
        else:
            best = np.logaddexp.reduceat(passages, self.starts[:-1])
        documents = np.where(documents + best > self._with_no_term, documents + best, -np.inf)
        return Scores(documents, lambda document: passages[self.starts[document] : self.starts[document + 1]])
