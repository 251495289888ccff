"""What every scorer gives, and the fusion of several."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Scores(NamedTuple):
    documents: NDArray[Any]  # -inf for one that was not found
    passages: Callable[[int], NDArray[Any]]  # of a document's passages


def _standardised(scores: NDArray[Any]) -> NDArray[Any]:
    """What was not found counts as a little worse than the worst that was."""
    if not len(found := scores[np.isfinite(scores)]):
        return np.zeros(len(scores))
    filled = np.where(np.isfinite(scores), scores, found.min() - (found.std() or 1))
    return np.asarray((filled - filled.mean()) / (filled.std() or 1))


def fused(parts: Sequence[Scores], weights: Sequence[float]) -> Scores:
    """A weighted sum of z-scores. Unlike a fusion of ranks, it lets a scorer that is sure outvote one that is not."""
    if len(parts) == 1:
        return parts[0]

    def summed(each: list[NDArray[Any]]) -> NDArray[Any]:
        return np.asarray(sum(weight * _standardised(own) for own, weight in zip(each, weights, strict=True)))

    is_found = np.isfinite([own.documents for own in parts]).any(axis=0)
    documents = np.where(is_found, summed([own.documents for own in parts]), -np.inf)
    return Scores(documents, lambda document: summed([own.passages(document) for own in parts]))


def best_first(scores: NDArray[Any], count: int) -> NDArray[np.intp]:
    """The places of the highest finite scores."""
    places = np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
    places = np.sort(places[scores[places] > -np.inf])
    return places[np.argsort(-scores[places], kind="stable")]
