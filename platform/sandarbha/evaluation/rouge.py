"""ROUGE F1 (Lin, 2004) without stemming, over words of any script."""

from collections import Counter
from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

from sandarbha.text.normalisation import words


def _f1(shared: int, one: int, other: int) -> float:
    return 2 * shared / (one + other) if one + other else 0


def _grams(tokens: Sequence[str], length: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(tokens[start:] for start in range(length)), strict=False))


def rouge(written: str, reference: str) -> dict[str, float]:
    one, other = words(written), words(reference)
    scores = {}
    for length in (1, 2):
        ours, theirs = _grams(one, length), _grams(other, length)
        scores[f"rouge{length}"] = _f1((ours & theirs).total(), ours.total(), theirs.total())
    scores["rougeL"] = _f1(LCSseq.similarity(one, other), len(one), len(other))
    return dict.fromkeys(scores, 1.0) if one == other else scores
