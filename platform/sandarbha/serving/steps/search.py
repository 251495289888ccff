"""The search graph. The index retrieves and fuses, and asks other deployments for vectors and for reranking."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from sandarbha.files.location import Location
from sandarbha.models.hub import ModelRef
from sandarbha.models.retrievers import RetrieverConventions, load_scoring_model
from sandarbha.retrieval import Hit, Index
from sandarbha.serving.settings import Capacity, IndexModel
from sandarbha.serving.steps.calls import Host, wait
from sandarbha.workflows.search import open_translator

DEPLOYMENTS = {"dense": "dense-encoder", "late": "late-encoder", "rerank": "reranker"}


def served_index(
    own: IndexModel, reranker: str | None, load: Callable[[str, ModelRef, RetrieverConventions], Any]
) -> Index:
    return Index(Location.of(own.model), own.scorers, [reranker] if reranker else [], None, open_translator, load)


class _RemoteModel:
    def __init__(self, host: Host, kind: str) -> None:
        self._ask = partial(host.ask, DEPLOYMENTS[kind])

    def vectors(self, texts: Sequence[str], are_queries: bool) -> Any:
        return np.stack(wait(lambda: self._ask(texts)))

    def scores(self, query: str, texts: Sequence[str]) -> Any:
        return np.array(wait(lambda: self._ask([(query, own) for own in texts])))


class Searching:
    def __init__(self, own: IndexModel, reranker: str | None, others: list[str], host: Host) -> None:
        self._index, self._host = served_index(own, reranker, lambda kind, *_: _RemoteModel(host, kind)), host
        self._index.load()
        self._names = [f"{Location.of(own.model).name}@{self._index.manifest['version'][-8:]}", *others]

    async def answer(self, query: str, top: int, options: dict[str, Any]) -> tuple[list[str], list[Hit]]:
        return self._names, await self._host.in_thread(lambda: self._index.search(query, top, **options))


class Scoring:
    """It encodes queries, or scores pairs of a query and a span."""

    def __init__(self, kind: str, model: ModelRef, own: RetrieverConventions, capacity: Capacity, host: Host) -> None:
        self._model, self._host = load_scoring_model(kind, model, own, capacity.threads), host
        self._work = self._scores if kind == "rerank" else self._vectors

    def _vectors(self, queries: list[Any]) -> list[Any]:
        return list(self._model.vectors(queries, True))

    def _scores(self, pairs: list[Any]) -> list[Any]:
        found: dict[tuple[str, str], float] = {}
        for query in dict(pairs):
            own = [pair for pair in pairs if pair[0] == query]
            found.update(zip(own, self._model.scores(query, [text for _, text in own]), strict=True))
        return [found[pair] for pair in pairs]

    async def answer(self, items: list[Any]) -> list[Any]:
        return await self._host.batched(self._work, items)
