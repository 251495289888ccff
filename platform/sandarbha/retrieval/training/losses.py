"""The losses, each summed over its terms. It imports only torch."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn import functional


def binary_loss(logits: Any, counts: Sequence[int]) -> Any:
    """Binary cross-entropy. Each query has `counts` logits in a row, of which the first is its positive's."""
    labels = logits.new_tensor([float(place == 0) for count in counts for place in range(count)])
    return functional.binary_cross_entropy_with_logits(logits, labels, reduction="sum")


def dot_loss(products: Any, counts: Sequence[int], width: int) -> Any:
    return binary_loss(products / width**0.5, counts)


def softmax_loss(scores: Any, counts: Sequence[int]) -> Any:
    """The cross-entropy of each query's positive, among its own documents."""
    return -sum(own.log_softmax(dim=0)[0] for own in scores.split(list(counts)))


def infonce_loss(queries: Any, spans: Any, targets: Sequence[int], is_excluded: Any, temperature: float) -> Any:
    """Every span is a negative of every query, but for its target and those excluded."""
    logits = (queries @ spans.T / temperature).masked_fill(is_excluded.to(queries.device), -torch.inf)
    return functional.cross_entropy(logits, torch.tensor(targets, device=queries.device), reduction="sum")


def replug_loss(cosines: Any, answer_losses: Any, temperature: float, answer_temperature: float) -> Any:
    """KL(retrieval || language model), over a row of documents for each query (Shi et al., 2023)."""
    retrieved, helpful = (cosines / temperature).log_softmax(1), (-answer_losses / answer_temperature).log_softmax(1)
    return (retrieved.exp() * (retrieved - helpful)).sum()


class _SumOverWorkers(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(_: Any, own: Any) -> Any:
        torch.distributed.all_reduce(total := own.clone(memory_format=torch.contiguous_format))
        return total

    backward = forward


def shared(vectors: Any, before: int, after: int) -> Any:
    """Every worker's vectors. A worker's own get the gradient of every worker's loss."""
    return _SumOverWorkers.apply(functional.pad(vectors, (0, 0, before, after)))
