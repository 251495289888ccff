"""Scoring sentences by how central they are among the others, for extractive summaries.

LexRank and TextRank run PageRank on a graph whose nodes are sentences and whose edges weigh their similarity. STAS
works on sentence vectors. Each returns one score for each sentence, and a higher score is more central.
"""

from collections.abc import Sequence

import numpy as np

from sandarbha.files.arrays import Floats, SparseMatrix
from sandarbha.legal.labelling.tfidf import Tfidf, character_ngrams, inverse_frequencies
from sandarbha.text.english import stems

_DAMPING, _PAGERANK_ITERATIONS = 0.85, 50  # PageRank's usual damping, at which 50 iterations leave an error of 0.0003
_MIN_DEGREE = 1e-9  # less is rounding error: the sentence has no edges
_STAS_TEMPERATURE, _STAS_ITERATIONS = 0.1, 3  # cosines differ little, so a low temperature sharpens the attention
_SELF_ATTENTION_PENALTY = 1e4  # so large that no sentence attends to itself


def _terms(sentence: str) -> list[str]:
    """English words match by their stems. Dravidian words take many endings, so they match by character n-grams."""
    return [term for word in stems(sentence) for term in ([word] if word.isascii() else character_ngrams([word]))]


def tfidf_rows(sentences: Sequence[str]) -> SparseMatrix:
    """A TF-IDF row of unit length for each sentence, with term frequencies taken from these sentences alone."""
    terms = list(map(_terms, sentences))
    return Tfidf(inverse_frequencies(terms, min_sentences=1))(terms)


def _pagerank(rows: SparseMatrix) -> Floats:
    """PageRank where an edge weighs the dot product of two rows. The graph, being quadratic, is never built."""
    count, self_loops = rows.shape[0], rows.power(2).sum(axis=1)

    def propagate(scores: Floats) -> Floats:
        return np.asarray(rows @ (rows.T @ scores) - self_loops * scores)

    degrees, ranks = propagate(np.ones(count)), np.ones(count) / count
    for _ in range(_PAGERANK_ITERATIONS):
        ranks = (1 - _DAMPING) / count + _DAMPING * propagate(ranks / np.where(degrees > _MIN_DEGREE, degrees, np.inf))
    return np.asarray(ranks / ranks.sum())


def lexrank(sentences: Sequence[str]) -> Floats:
    """Score by continuous LexRank (Erkan and Radev, 2004): edges are TF-IDF cosines."""
    return _pagerank(tfidf_rows(sentences))


def textrank(sentences: Sequence[str]) -> Floats:
    """Score by TextRank (Mihalcea and Tarau, 2004): edges are shared words, over the geometric mean of log lengths."""
    rows = tfidf_rows(sentences)
    term_counts = np.diff(rows.indptr)
    rows.data = np.repeat(np.log(2 + term_counts) ** -0.5, term_counts)
    return _pagerank(rows)


def stas(vectors: Floats) -> Floats:
    """Score by STAS (Xu et al., 2020): how well the others recover a sentence, and how much they attend to it.

    Its hierarchical transformer is replaced by one layer of attention over frozen sentence vectors of unit length.
    """
    from scipy.special import softmax

    cosines = vectors @ vectors.T
    diagonal = _SELF_ATTENTION_PENALTY * np.eye(len(vectors), dtype=np.float32)
    attention = softmax(cosines / _STAS_TEMPERATURE - diagonal, axis=1)
    ranks = recovery = softmax((attention * cosines).sum(axis=1))
    for _ in range(_STAS_ITERATIONS):
        ranks = (recovery + ranks @ attention) / 2
    return np.asarray(ranks)
