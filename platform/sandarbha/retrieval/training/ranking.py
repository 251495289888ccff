"""Rank documents during training, each by its best span as an index does, and score those rankings."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from statistics import fmean

import numpy as np

from sandarbha.files.arrays import Floats, chunks
from sandarbha.models.torch_types import Module, Tensor
from sandarbha.retrieval.evaluation.metrics import query_metrics
from sandarbha.retrieval.scorers.bm25 import Bm25Index, bm25_terms
from sandarbha.retrieval.scorers.fusion import best_first
from sandarbha.retrieval.training.spans import SpanTable
from sandarbha.training.distributed import all_gather, rank_and_world_size
from sandarbha.training.task import Row

METRICS = ("nDCG@10", "MAP@10", "Recall@10", "Precision@10")  # the first chooses the best checkpoint
_RANKED_DOCUMENTS = 10  # the metrics look no further
_CHUNK_TEXTS = 64  # encoded at once


def mean_metrics(rows: Sequence[Row], rankings: Sequence[Sequence[int]]) -> dict[str, float]:
    """Each metric out of 100, averaged over the rows. A ranking has the numbers of documents, best first."""
    scores = ({str(document): -rank for rank, document in enumerate(ranking)} for ranking in rankings)
    by_query = [query_metrics(next(scores), dict.fromkeys(map(str, row["positives"]), 1)) for row in rows]
    return {name: 100 * fmean(metrics[name] for metrics in by_query) for name in METRICS}


class EncodedDocuments:
    """The spans of some documents, encoded once by a `RetrieverNetwork` so that many queries can rank them.

    In a distributed run every worker must construct it, since each encodes a share and receives the rest.
    """

    def __init__(self, network: Module, spans: SpanTable, documents: Sequence[int]) -> None:
        import torch

        self.spans, self._documents = spans, np.array(documents)
        self._numbers, self._starts = spans.select(documents)
        texts = [spans.texts[number] for number in self._numbers]
        by_length = np.argsort([len(text) for text in texts], kind="stable")  # so that a chunk needs little padding
        rank, workers = rank_and_world_size()
        share = []
        with torch.no_grad():
            for indices in np.array_split(by_length, math.ceil(len(texts) / _CHUNK_TEXTS))[rank::workers]:
                encoded = network.encode([texts[index] for index in indices], "document")
                share.append((indices, encoded.cpu() if torch.is_tensor(encoded) else encoded))
        self._chunks = list(chain.from_iterable(all_gather(share)))

    def _span_scores(self, network: Module, queries: Tensor) -> Floats:
        """A row for each encoded query, and a column for each span."""
        scores = np.zeros((len(queries), len(self._numbers)), np.float32)
        for indices, encoded in self._chunks:
            scores[:, indices] = network.score_all(queries, encoded).detach().float().cpu().numpy()
        return scores

    def best_spans(self, network: Module, queries: Tensor, top: int) -> Iterator[list[int]]:
        """For each encoded query, the number of the best span in each of its `top` best documents."""
        for scores in self._span_scores(network, queries):
            documents = best_first(np.maximum.reduceat(scores, self._starts[:-1]), top)
            bounds = zip(self._starts[documents], self._starts[documents + 1], strict=True)
            yield [int(self._numbers[start + scores[start:end].argmax()]) for start, end in bounds]

    def rankings(self, network: Module, rows: Sequence[Row]) -> list[list[int]]:
        """For each row's query, the numbers of its best documents, best first."""
        import torch

        rankings = []
        for chunk in chunks(rows, _CHUNK_TEXTS):
            with torch.no_grad():
                queries = network.encode([row["query"] for row in chunk], "query")
                by_query = np.maximum.reduceat(self._span_scores(network, queries), self._starts[:-1], axis=1)
            rankings += [self._documents[best_first(scores, _RANKED_DOCUMENTS)].tolist() for scores in by_query]
        return rankings


def bm25_rankings(rows: Sequence[Row], spans: SpanTable, documents: Sequence[int], language: str) -> list[list[int]]:
    """As `EncodedDocuments.rankings`, but by BM25 over the whole of each document."""
    index = Bm25Index([spans.documents[document] for document in documents], language)
    rankings = (index.best_documents(bm25_terms(row["query"], language), _RANKED_DOCUMENTS) for row in rows)
    return [[documents[position] for position in ranking] for ranking in rankings]
