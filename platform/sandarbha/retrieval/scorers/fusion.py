"""The scores that every scorer gives, and their fusion.

Fusion is a weighted sum of z-scores: each scorer's scores, less their mean, over their standard deviation. Unlike a
fusion of ranks, it lets a scorer that is sure of a document outvote one that is not.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from sandarbha.files.arrays import Floats, Integers


class Scores(NamedTuple):
    """One scorer's answer to one query. Higher is better."""

    documents: Floats  # a score for every document of the index, which is -inf if it does not match at all
    passages: Callable[[int], Floats]  # from a document's number to its passages' scores, which choose the verses shown


class Scorer(Protocol):
    """What an index asks of a ranking method."""

    def scores(self, query: str) -> Scores:
        """Score every document. The query is in the language that was indexed, if the route translates it."""


def _z_scores(scores: Floats) -> Floats:
    """Standardise scores. What did not match counts as one standard deviation below the worst that did."""
    if not len(finite := scores[np.isfinite(scores)]):
        return np.zeros(len(scores))
    filled = np.where(np.isfinite(scores), scores, finite.min() - (finite.std() or 1))
    return np.asarray((filled - filled.mean()) / (filled.std() or 1))


def fuse(parts: Sequence[Scores], weights: Sequence[float]) -> Scores:
    """Combine several scorers' answers. A document matches if it does for any. A single answer is left as it is."""
    if len(parts) == 1:
        return parts[0]

    def weighted_sum(arrays: list[Floats]) -> Floats:
        return np.asarray(sum(weight * _z_scores(scores) for scores, weight in zip(arrays, weights, strict=True)))

    by_scorer = [part.documents for part in parts]
    documents = np.where(np.isfinite(by_scorer).any(axis=0), weighted_sum(by_scorer), -np.inf)
    return Scores(documents, lambda document: weighted_sum([part.passages(document) for part in parts]))


def best_first(scores: Floats, count: int) -> Integers:
    """The indices of the `count` highest scores, highest first, leaving out -inf. Equal ones keep their order."""
    best = np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
    best = np.sort(best[scores[best] > -np.inf])
    return best[np.argsort(-scores[best], kind="stable")]
