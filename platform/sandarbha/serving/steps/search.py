"""The search graph's steps. The index retrieves and fuses, and asks other deployments to embed and to rerank."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandarbha.files.location import Location
from sandarbha.models.hub import ModelRef
from sandarbha.models.retrievers import RetrieverConventions, load_scoring_model
from sandarbha.retrieval import Hit, Index
from sandarbha.serving.settings import IndexModel
from sandarbha.serving.steps.calls import Host, wait_for
from sandarbha.workflows.search import open_translator

DEPLOYMENT_BY_KIND = {"dense": "dense-encoder", "late": "late-encoder", "rerank": "reranker"}

ModelLoader = Callable[[str, ModelRef, RetrieverConventions], object]  # its first argument is the model's kind


def load_index(settings: IndexModel, reranker: str | None, load_model: ModelLoader) -> Index:
    """Open and load an index, which calls `load_model` for each neural model that its scorers need."""
    rerankers = [reranker] if reranker else []
    index = Index(Location.of(settings.model), settings.scorers, rerankers, None, open_translator, load_model)
    index.load()
    return index


class _RemoteModel:
    """Stands in for one of the index's models, and forwards its calls to a `ScoringStep`."""

    def __init__(self, host: Host, kind: str) -> None:
        self._ask = partial(host.ask, DEPLOYMENT_BY_KIND[kind])

    def vectors(self, texts: Sequence[str], are_queries: bool) -> NDArray[np.float32]:
        return np.stack(wait_for(lambda: self._ask(texts)))

    def scores(self, query: str, texts: Sequence[str]) -> NDArray[np.float32]:
        return np.array(wait_for(lambda: self._ask(texts, query)))


class IndexStep:
    """Holds an index without its neural models. `model_names` are theirs, for replies."""

    def __init__(self, settings: IndexModel, reranker: str | None, model_names: list[str], host: Host) -> None:
        self._index, self._host = load_index(settings, reranker, lambda kind, *_: _RemoteModel(host, kind)), host
        self._names = [f"{Location.of(settings.model).name}@{self._index.manifest['version'][-8:]}", *model_names]

    async def answer(self, query: str, options: dict[str, Any]) -> tuple[list[str], list[Hit]]:
        """Return the names of the index and its models, and the hits. `options` are those of `Index.search`."""
        return self._names, await self._host.in_thread(lambda: self._index.search(query, **options))


class ScoringStep:
    """Holds one of the index's neural models: a query encoder, or a reranker."""

    def __init__(
        self, kind: str, model: ModelRef, conventions: RetrieverConventions, threads: int | None, host: Host
    ) -> None:
        self._model, self._host = load_scoring_model(kind, model, conventions, threads), host
        self._embed_queries = lambda queries: self._model.vectors(queries, True)

    async def answer(self, texts: list[str], query: str | None = None) -> list[object]:
        """Return each text's embedding as a query or, if `query` is given, the reranker's score for it."""
        call = self._embed_queries if query is None else partial(self._model.scores, query)
        return await self._host.batched(call, texts)
