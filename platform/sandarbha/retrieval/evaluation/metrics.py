"""nDCG, MAP, recall and precision, as trec_eval defines them."""

import heapq
import math
from collections.abc import Mapping

CUTOFFS = (1, 3, 5, 10)
MEASURES = ("nDCG", "MAP", "Recall", "Precision")


def _dcg(gains: list[int]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))


def query_metrics(scores: Mapping[str, float], grades: Mapping[str, int]) -> dict[str, float]:
    """By names such as `nDCG@10`. Of documents with equal scores, the later id comes first."""
    ranked = heapq.nlargest(max(CUTOFFS), scores, key=lambda document: (scores[document], document))
    gains = [max(0, grades.get(document, 0)) for document in ranked]
    ideal = sorted((grade for grade in grades.values() if grade > 0), reverse=True)
    found = {}
    for cutoff in CUTOFFS:
        ranks = [rank for rank, gain in enumerate(gains[:cutoff], 1) if gain]
        found[f"nDCG@{cutoff}"] = _dcg(gains[:cutoff]) / _dcg(ideal[:cutoff])
        found[f"MAP@{cutoff}"] = sum(count / rank for count, rank in enumerate(ranks, 1)) / len(ideal)
        found[f"Recall@{cutoff}"] = len(ranks) / len(ideal)
        found[f"Precision@{cutoff}"] = len(ranks) / cutoff
    return found
