"""From a batch of prepared rows to its loss.

Judgements are about documents, but a network reads spans. So in each batch a document is represented by the span that
the network, as it is now, scores highest for the query.
"""

import math
from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from sandarbha.files.arrays import start_offsets
from sandarbha.retrieval.training import losses
from sandarbha.retrieval.training.networks import RetrieverNetwork
from sandarbha.retrieval.training.ranking import EncodedDocuments
from sandarbha.retrieval.training.recipe import RetrievalRecipe
from sandarbha.retrieval.training.spans import SpanTable
from sandarbha.retrieval.training.teacher import Teacher
from sandarbha.training.distributed import all_gather, rank_and_world_size
from sandarbha.training.task import Row

_CHUNK_SPANS = 128  # encoded at once, while looking for the best
_Label = TypeVar("_Label")
_Guide = Callable[[Row, list[int]], list[float]]  # a language model's loss on a row's answer, after each of some spans


def _best_spans(network: RetrieverNetwork, rows: Sequence[Row], query_of: list[int], spans: SpanTable) -> list[int]:
    """The best span of every document of every row. `query_of` has the row of each of those documents.

    No gradient is kept here, so a document may have any number of spans.
    """
    documents = [document for row in rows for document in row["documents"]]
    if len(spans.texts) == len(spans.documents):  # every document is one span
        return documents
    numbers, starts = spans.select(documents)
    query_of_span = np.repeat(query_of, np.diff(starts))
    scores = np.zeros(len(numbers), np.float32)
    was_training, chunk_count = network.training, math.ceil(len(numbers) / _CHUNK_SPANS)
    network.eval()
    with torch.no_grad():
        queries = network.encode([row["query"] for row in rows], "query")
        # ZeRO-3 needs as many calls on every worker, so a worker that runs out of spans reads its first again.
        for chunk in np.array_split(range(len(numbers)), max(all_gather(chunk_count)) if was_training else chunk_count):
            indices = chunk if len(chunk) else np.arange(1)
            encoded = network.encode([spans.texts[number] for number in numbers[indices]], "document")
            scores[indices] = network.score_pairs(queries, query_of_span[indices].tolist(), encoded).cpu().numpy()
    network.train(was_training)
    return [int(numbers[start + scores[start:end].argmax()]) for start, end in pairwise(starts)]


class _SumOverWorkers(torch.autograd.Function):  # type: ignore[misc]
    """Sums a tensor over all the workers, and likewise its gradient."""

    @staticmethod
    def forward(_: object, tensor: Tensor) -> Tensor:
        """The same sum on every worker."""
        torch.distributed.all_reduce(total := tensor.clone(memory_format=torch.contiguous_format))
        return total

    backward = forward


def _from_all_workers(vectors: Tensor, labels: list[_Label]) -> tuple[Tensor, list[_Label]]:
    """Every worker's vectors, and the label of each. A worker's own get the gradient of every worker's loss."""
    by_worker, (rank, _) = all_gather(labels), rank_and_world_size()
    before, after = sum(map(len, by_worker[:rank])), sum(map(len, by_worker[rank + 1 :]))
    # With zeros in the other workers' rows, a sum gathers the vectors.
    return _SumOverWorkers.apply(torch.nn.functional.pad(vectors, (0, 0, before, after))), list(chain(*by_worker))


def _in_batch_loss(
    queries: Tensor, vectors: Tensor, rows: Sequence[Row], span_numbers: list[int], is_shared: bool, temperature: float
) -> Tensor:
    """InfoNCE, in which every span of the batch is a negative of each query that it is not relevant to.

    If `is_shared`, the batch is that of all the workers.
    """
    candidates = list(zip(span_numbers, chain(*(row["documents"] for row in rows)), strict=True))
    if is_shared:
        vectors, candidates = _from_all_workers(vectors, candidates)
    numbers, documents = np.array(candidates).T
    numbers, distinct = np.unique(numbers, return_index=True)  # a span that was drawn twice counts once
    positive_spans = np.array(span_numbers)[start_offsets(row["documents"] for row in rows[:-1])]
    targets = np.searchsorted(numbers, positive_spans)
    exclude = np.array([np.isin(documents[distinct], row["positives"]) for row in rows])
    exclude[np.arange(len(rows)), targets] = False
    return losses.infonce_loss(queries, vectors[distinct], targets.tolist(), torch.from_numpy(exclude), temperature)


def judged_loss(rows: Sequence[Row], spans: SpanTable, recipe: RetrievalRecipe, network: RetrieverNetwork) -> Tensor:
    """The loss of every architecture but REPLUG, with no teacher, from each row's positive and negatives."""
    counts = [len(row["documents"]) for row in rows]
    query_indices = np.repeat(np.arange(len(rows)), counts).tolist()
    span_numbers = _best_spans(network, rows, query_indices, spans)
    queries = network.encode([row["query"] for row in rows], "query")
    encoded: Tensor = network.encode([spans.texts[number] for number in span_numbers], "document")
    if recipe.architecture == "infonce":
        is_shared = network.training and rank_and_world_size()[1] > 1
        return _in_batch_loss(queries, encoded, rows, span_numbers, is_shared, recipe.temperature)
    scores = network.score_pairs(queries, query_indices, encoded)
    if recipe.architecture == "dot":
        return losses.dot_loss(scores, counts, width=encoded.shape[1])
    return (losses.binary_loss if recipe.architecture == "concat" else losses.softmax_loss)(scores, counts)


def taught_loss(
    rows: Sequence[Row], spans: SpanTable, recipe: RetrievalRecipe, teacher: Teacher, network: RetrieverNetwork
) -> Tensor:
    """The loss of a retriever that follows an index's scores over the batch. Each document here is one span."""
    assert recipe.teacher
    queries = [query for row in rows for query in row["query"].split("\n")]
    documents = [row["documents"][0] for row in rows]
    vectors = network.encode([" ".join(spans.documents[document]) for document in documents], "document")
    if network.training and rank_and_world_size()[1] > 1:
        vectors, documents = _from_all_workers(vectors, documents)
    cosines = network.score_all(network.encode(queries, "query"), vectors)
    taught = cosines.new_tensor(teacher.span_scores(queries, documents))
    return losses.distillation_loss(cosines, taught, recipe.temperature, recipe.teacher.temperature)


def guided_loss(
    rows: Sequence[Row], pool: EncodedDocuments, recipe: RetrievalRecipe, guide: _Guide, network: RetrieverNetwork
) -> Tensor:
    """The loss of REPLUG LSR (LM-supervised retrieval). The language model is the `guide`.

    `pool` was encoded at the last evaluation, and only finds the spans. They are encoded again here, so that
    both sides have a gradient.
    """
    queries: Tensor = network.encode([row["query"] for row in rows], "query")
    by_query = list(pool.best_spans(network, queries.detach(), recipe.replug.documents))
    encoded = network.encode([pool.spans.texts[number] for number in chain(*by_query)], "document")
    cosines = network.score_pairs(queries, [index for index, spans in enumerate(by_query) for _ in spans], encoded)
    lm_losses = cosines.new_tensor([guide(row, spans) for row, spans in zip(rows, by_query, strict=True)])
    return losses.replug_loss(cosines.view_as(lm_losses), lm_losses, recipe.temperature, recipe.replug.temperature)
