"""The retrievers' losses, as functions of tensors. Each is summed over its terms, and the training loop averages.

Where a function takes `counts`, the scores of all queries are in one flat tensor. Query `i` has `counts[i]` of them in
a row: its positive's, and then its negatives'.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy


def inner_products(queries: Tensor, spans: Tensor) -> Tensor:
    """Multiply each row of `queries` by each of `spans`, in their own precision. bfloat16 would tie close scores."""
    with torch.autocast(queries.device.type, enabled=False):
        return queries @ spans.mT


def binary_loss(logits: Tensor, counts: Sequence[int]) -> Tensor:
    """Binary cross-entropy, with label 1 for positives and 0 for negatives. It is CONCAT's loss."""
    labels = logits.new_tensor([float(index == 0) for count in counts for index in range(count)])
    return binary_cross_entropy_with_logits(logits, labels, reduction="sum")


def dot_loss(products: Tensor, counts: Sequence[int], width: int) -> Tensor:
    """DOT's loss: binary cross-entropy of inner products, each divided by the root of the vectors' `width`."""
    return binary_loss(products / width**0.5, counts)


def softmax_loss(scores: Tensor, counts: Sequence[int]) -> Tensor:
    """ColBERT's loss: the cross-entropy of each query's positive, among that query's documents."""
    return -sum(query_scores.log_softmax(dim=0)[0] for query_scores in scores.split(list(counts)))


def infonce_loss(queries: Tensor, spans: Tensor, targets: Sequence[int], exclude: Tensor, temperature: float) -> Tensor:
    """InfoNCE: the cross-entropy of each query's target among all the spans, by inner product over `temperature`.

    `exclude` has a row for each query, and is true for the spans that must not count as its negatives.
    """
    logits = (inner_products(queries, spans) / temperature).masked_fill(exclude.to(queries.device), -torch.inf)
    return cross_entropy(logits, torch.tensor(targets, device=queries.device), reduction="sum")


def distillation_loss(
    cosines: Tensor, teacher_scores: Tensor, temperature: float, teacher_temperature: float
) -> Tensor:
    """KL(teacher || retriever), between softmaxes over a row of spans for each query."""
    learnt, taught = (cosines / temperature).log_softmax(1), (teacher_scores / teacher_temperature).log_softmax(1)
    return (taught.exp() * (taught - learnt)).sum()


def replug_loss(cosines: Tensor, answer_losses: Tensor, temperature: float, answer_temperature: float) -> Tensor:
    """REPLUG's loss (Shi et al., 2023): KL(retriever || language model), over a row of spans for each query.

    The retriever's distribution is a softmax of its cosines. The language model's is a softmax of how likely it finds
    the answer after reading each span.
    """
    retrieved, helpful = (cosines / temperature).log_softmax(1), (-answer_losses / answer_temperature).log_softmax(1)
    return (retrieved.exp() * (retrieved - helpful)).sum()
