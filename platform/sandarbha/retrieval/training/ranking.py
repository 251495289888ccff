"""Ranking documents with a network, each by its best span, as an index does."""

from collections.abc import Iterator, Sequence
from itertools import chain
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandarbha.retrieval.evaluation.metrics import query_metrics
from sandarbha.retrieval.scorers.bm25 import bm25_engine, bm25_terms
from sandarbha.retrieval.scorers.fusion import best_first
from sandarbha.retrieval.training.spans import SpanTable
from sandarbha.training.distributed import all_gather, rank_and_world_size
from sandarbha.training.task import Row

METRICS = ("nDCG@10", "MAP@10", "Recall@10", "Precision@10")
_CHUNK = 64


def mean_metrics(rows: Sequence[Row], rankings: Sequence[Sequence[int]]) -> dict[str, float]:
    each = [
        query_metrics({str(own): -rank for rank, own in enumerate(ranking)}, {str(own): 1 for own in row["positives"]})
        for row, ranking in zip(rows, rankings, strict=True)
    ]
    return {name: 100 * fmean(own[name] for own in each) for name in METRICS}


class Pool:
    """Documents, encoded once. In training, each worker encodes a share and gets the rest."""

    def __init__(self, network: Any, spans: SpanTable, documents: Sequence[int]) -> None:
        import torch

        self._documents, (self._numbers, self._starts) = np.array(documents), spans.numbers(documents)
        texts, (rank, workers) = [spans.texts[own] for own in self._numbers], rank_and_world_size()
        order = np.argsort([len(text) for text in texts], kind="stable")
        chunks = np.array_split(order, -(-len(order) // _CHUNK))[rank::workers]
        with torch.no_grad():
            encoded = (network.encode([texts[own] for own in chunk], "document") for chunk in chunks)
            own = list(zip(chunks, (each.cpu() if torch.is_tensor(each) else each for each in encoded), strict=True))
        self._chunks = list(chain.from_iterable(all_gather(own)))

    def _span_scores(self, network: Any, queries: Any) -> NDArray[Any]:
        import torch

        scores = np.zeros((len(queries), len(self._numbers)), np.float32)
        with torch.no_grad():
            for places, spans in self._chunks:
                scores[:, places] = network.crossed(queries, spans).float().cpu().numpy()
        return scores

    def best_spans(self, network: Any, queries: Any, top: int) -> Iterator[list[int]]:
        """For each encoded query, the best span of each of its best documents."""
        for scores in self._span_scores(network, queries):
            documents = best_first(np.maximum.reduceat(scores, self._starts[:-1]), top)
            ends = zip(self._starts[documents], self._starts[documents + 1], strict=True)
            yield [int(self._numbers[start + scores[start:end].argmax()]) for start, end in ends]

    def rankings(self, network: Any, rows: Sequence[Row]) -> list[list[int]]:
        import torch

        found = []
        for start in range(0, len(rows), _CHUNK):
            with torch.no_grad():
                queries = network.encode([row["query"] for row in rows[start : start + _CHUNK]], "query")
            scores = np.maximum.reduceat(self._span_scores(network, queries), self._starts[:-1], axis=1)
            found += [self._documents[best_first(own, 10)].tolist() for own in scores]
        return found


def bm25_rankings(rows: Sequence[Row], spans: SpanTable, documents: Sequence[int], language: str) -> list[list[int]]:
    engine, found = bm25_engine([spans.of(own) for own in documents], language), []
    for row in rows:
        terms = [term for term in bm25_terms(row["query"], language) if term in engine.vocab_dict]
        scores = engine.get_scores(terms) if terms else np.zeros(0)
        found.append([documents[own] for own in best_first(scores, 10) if scores[own] > 0])
    return found
