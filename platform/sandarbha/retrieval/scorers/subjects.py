"""Score passages by their subject: the cosine of the lexicon's vector for a passage and its vector for the query.

Alone this ranks far worse than matching word for word, but it errs differently, so it helps to order the best hits.
"""

from pathlib import Path

import numpy as np

from sandarbha.files.arrays import Floats, Integers, SparseMatrix, open_arrays, save_arrays
from sandarbha.retrieval.lexicon.table import Lexicon
from sandarbha.retrieval.lexicon.vectors import LexiconVectors, quantise
from sandarbha.retrieval.scorers.query_likelihood import QueryLikelihood

_WINDOW_SHARES = (0.5, 0.2)  # of the passages 1 and 2 away
_NAME_WEIGHT = 0.35  # in the query's vector
_MIN_PASSAGES = 100  # with fewer, the collection's mean and spread say nothing


def write_subjects(folder: Path, passage_grams: SparseMatrix, model: QueryLikelihood, lexicon: LexiconVectors) -> None:
    """Store each passage's vector, less what the whole collection shares, and the vectors' covariance."""
    from sklearn.preprocessing import normalize

    if model.passage_count < _MIN_PASSAGES:
        return
    vectors = normalize(lexicon.embed(passage_grams), copy=False)
    has_text = vectors.any(axis=1)
    vectors[has_text] -= vectors.sum(axis=0) / max(has_text.sum(), 1)
    vectors = normalize(model.windows(_WINDOW_SHARES) @ vectors, copy=False)
    vector_bytes, scales = quantise(vectors)
    save_arrays(folder, vectors=vector_bytes, scales=scales, covariance=vectors.T @ vectors / len(vectors))


class SubjectIndex:
    """The vectors that `write_subjects` stored."""

    def __init__(self, folder: Path, lexicon: Lexicon, vectors: LexiconVectors) -> None:
        self._vectors, self._scales, self._covariance = open_arrays(folder, "vectors", "scales", "covariance")
        self._lexicon, self._term_vectors = lexicon, vectors.terms

    def z_scores(self, terms: dict[int, float], passages: Integers) -> Floats:
        """By how many standard deviations each passage is nearer to these weighted terms than is usual."""
        weights = [weight * (_NAME_WEIGHT if self._lexicon.is_name(term) else 1) for term, weight in terms.items()]
        query = np.array(weights, np.float32) @ self._term_vectors[list(terms)]
        # einsum stays on one thread. For products this small, waking BLAS's others doubles a search's processor time.
        spread = np.sqrt(np.einsum("ij,j->i", self._covariance, query) @ query) or np.float32(np.inf)
        vectors = self._vectors.take(passages, axis=0).astype(np.float32)
        return np.asarray(np.einsum("ij,j->i", vectors, query / spread) * self._scales[passages])
