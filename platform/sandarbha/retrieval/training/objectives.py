"""From a batch of rows to its loss. A document stands in it by the span that the network now scores highest."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch

from sandarbha.retrieval.training import losses
from sandarbha.retrieval.training.networks import Network
from sandarbha.retrieval.training.ranking import Pool
from sandarbha.retrieval.training.recipe import RetrievalRecipe
from sandarbha.retrieval.training.spans import SpanTable
from sandarbha.training.distributed import all_gather, rank_and_world_size
from sandarbha.training.task import Row

_CHUNK_SPANS = 128


def _best_spans(network: Network, rows: Sequence[Row], owners: list[int], spans: SpanTable) -> list[int]:
    """Only the best span has a gradient, so the others are read without one, in any number."""
    documents = [own for row in rows for own in row["documents"]]
    if len(spans.texts) == spans.documents:
        return documents
    (numbers, starts), is_training = spans.numbers(documents), network.training
    span_owners, chunks = np.repeat(owners, np.diff(starts)), -(-len(numbers) // _CHUNK_SPANS)
    scores = np.zeros(len(numbers), np.float32)
    network.eval()
    with torch.no_grad():
        queries = network.encode([row["query"] for row in rows], "query")
        # ZeRO-3 needs as many calls on every worker.
        for chunk in np.array_split(np.arange(len(numbers)), max(all_gather(chunks)) if is_training else chunks):
            places = chunk if len(chunk) else np.arange(1)
            found = network.encode([spans.texts[own] for own in numbers[places]], "document")
            scores[places] = network.paired(queries, span_owners[places].tolist(), found).cpu().numpy()
    network.train(is_training)
    return [int(numbers[start + scores[start:end].argmax()]) for start, end in pairwise(starts)]


def _infonce(
    queries: Any, found: Any, rows: Sequence[Row], chosen: list[int], is_shared: bool, temperature: float
) -> Any:
    own = list(zip(chosen, (document for row in rows for document in row["documents"]), strict=True))
    everyone = all_gather(own) if is_shared else [own]
    if is_shared:
        rank = rank_and_world_size()[0]
        found = losses.shared(found, sum(map(len, everyone[:rank])), sum(map(len, everyone[rank + 1 :])))
    numbers, documents = np.array([both for each in everyone for both in each]).T
    numbers, columns = np.unique(numbers, return_index=True)  # a span that was drawn twice counts once
    firsts = np.cumsum([0, *(len(row["documents"]) for row in rows[:-1])])
    targets = np.searchsorted(numbers, np.array(chosen)[firsts])
    is_excluded = np.array([np.isin(documents[columns], row["positives"]) for row in rows])
    is_excluded[np.arange(len(rows)), targets] = False
    return losses.infonce_loss(queries, found[columns], targets.tolist(), torch.from_numpy(is_excluded), temperature)


def judged_loss(rows: Sequence[Row], spans: SpanTable, recipe: RetrievalRecipe, network: Network) -> Any:
    counts = [len(row["documents"]) for row in rows]
    owners = np.repeat(np.arange(len(rows)), counts).tolist()
    chosen = _best_spans(network, rows, owners, spans)
    queries = network.encode([row["query"] for row in rows], "query")
    found = network.encode([spans.texts[own] for own in chosen], "document")
    if recipe.architecture == "infonce":
        is_shared = network.training and rank_and_world_size()[1] > 1
        return _infonce(queries, found, rows, chosen, is_shared, recipe.temperature)
    scores = network.paired(queries, owners, found)
    if recipe.architecture == "dot":
        return losses.dot_loss(scores, counts, found.shape[1])
    return (losses.binary_loss if recipe.architecture == "concat" else losses.softmax_loss)(scores, counts)


def guided_loss(
    rows: Sequence[Row],
    spans: SpanTable,
    recipe: RetrievalRecipe,
    index: Pool,
    answer_losses: Callable[[Row, list[int]], list[float]],
    network: Network,
) -> Any:
    """REPLUG LSR. The index only finds the spans. They are encoded again, so that both sides have a gradient."""
    queries = network.encode([row["query"] for row in rows], "query")
    chosen = list(index.best_spans(network, queries.detach(), recipe.replug.documents))
    found = network.encode([spans.texts[own] for each in chosen for own in each], "document")
    cosines = network.paired(queries, [owner for owner, each in enumerate(chosen) for _ in each], found)
    judged = cosines.new_tensor([answer_losses(row, each) for row, each in zip(rows, chosen, strict=True)])
    return losses.replug_loss(cosines.view_as(judged), judged, recipe.temperature, recipe.replug.temperature)
