"""How central each sentence is among the others."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandarbha.legal.labelling.tfidf import Tfidf, letter_terms, rarities
from sandarbha.text.english import stems

_DAMPING, _ROUNDS = 0.85, 50
_ATTENTION_TEMPERATURE = 0.1


def _terms(sentences: Sequence[str]) -> list[list[str]]:
    """Dravidian words take many endings, so they match by their runs of letters."""
    return [
        [term for word in stems(own) for term in ([word] if word.isascii() else letter_terms([word]))]
        for own in sentences
    ]


def tfidf_rows(sentences: Sequence[str]) -> Any:
    return Tfidf(rarities(terms := _terms(sentences), 1))(terms)


def _page_rank(rows: Any) -> NDArray[Any]:
    """Over the graph whose weights are the products of `rows`. It is never built, as it would be quadratic."""
    count, own = rows.shape[0], rows.power(2).sum(axis=1)

    def spread(values: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(rows @ (rows.T @ values) - own * values)

    degrees, ranks = spread(np.ones(count)), np.ones(count) / count
    for _ in range(_ROUNDS):
        ranks = (1 - _DAMPING) / count + _DAMPING * spread(ranks / np.where(degrees > 1e-9, degrees, np.inf))
    return np.asarray(ranks / ranks.sum())


def lexrank(sentences: Sequence[str]) -> NDArray[Any]:
    """Continuous LexRank (Erkan and Radev, 2004): edges are TF-IDF cosines."""
    return _page_rank(tfidf_rows(sentences))


def textrank(sentences: Sequence[str]) -> NDArray[Any]:
    """TextRank (Mihalcea and Tarau, 2004): edges are shared words, over the geometric mean of the log lengths."""
    rows = tfidf_rows(sentences)
    rows.data = np.repeat(np.log(2 + np.diff(rows.indptr)) ** -0.5, np.diff(rows.indptr))
    return _page_rank(rows)


def stas(vectors: NDArray[Any]) -> NDArray[Any]:
    """STAS's two criteria (Xu et al., 2020): how well the others recover a sentence, and how much they attend to it.

    Its own hierarchical transformer is replaced by one layer of attention over frozen sentence vectors.
    """
    from scipy.special import softmax

    likeness = vectors @ vectors.T
    attention = softmax(likeness / _ATTENTION_TEMPERATURE - 1e4 * np.eye(len(vectors), dtype=np.float32), axis=1)
    ranks = recovered = softmax((attention * likeness).sum(axis=1))
    for _ in range(3):
        ranks = (recovered + ranks @ attention) / 2
    return np.asarray(ranks)
