"""The search graph's steps. The index retrieves and fuses, and asks other deployments to embed and to rerank."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sandarbha.errors import DirectionError
from sandarbha.files.location import Location
from sandarbha.models.hub import ModelRef
from sandarbha.models.retrievers import RetrieverConventions, load_scoring_model
from sandarbha.models.translators import open_engine
from sandarbha.models.translators.engine import Decoding
from sandarbha.retrieval import Hit, Index, QueryError, Reading, SearchedWord
from sandarbha.retrieval.index.presenting import positions_around
from sandarbha.serving.settings import IndexModel
from sandarbha.serving.steps.calls import Host, Refusal, wait_for
from sandarbha.text.languages import get_direction
from sandarbha.workflows.search import open_translator

DEPLOYMENT_BY_KIND = {"dense": "dense-encoder", "late": "late-encoder", "rerank": "reranker"}

ModelLoader = Callable[[str, ModelRef, RetrieverConventions], object]  # its first argument is the model's kind


def load_index(settings: IndexModel, reranker: str | None, load_model: ModelLoader) -> Index:
    """Open and load an index, which calls `load_model` for each neural model that its scorers need."""
    rerankers = [reranker] if reranker else []
    open_within_cpus = partial(open_translator, threads=settings.threads)
    folder = Location.of(settings.model)
    index = Index(folder, settings.scorers, rerankers, settings.translator, open_within_cpus, load_model)
    index.load()
    return index


def translates_verses(settings: IndexModel, index: Index) -> bool:
    """Whether the index's translator goes into English. One that does not is refused, unless it is for queries."""
    config = index.manifest["config"]
    if not settings.translator or config["language"] == "en":
        return False
    try:
        open_engine(settings.translator, get_direction(f"{config['language']}-en"), Decoding())
    except DirectionError:
        if config["route"] != "query":
            raise
        return False
    return True


class _RemoteModel:
    """Stands in for one of the index's models, and forwards its calls to a `ScoringStep`."""

    def __init__(self, host: Host, kind: str) -> None:
        self._ask = partial(host.ask, DEPLOYMENT_BY_KIND[kind])

    def vectors(self, texts: Sequence[str], are_queries: bool) -> NDArray[np.float32]:
        return np.stack(wait_for(lambda: self._ask(texts)))

    def scores(self, query: str, texts: Sequence[str]) -> NDArray[np.float32]:
        return np.array(wait_for(lambda: self._ask(texts, query)))


class Found(NamedTuple):
    """What a search gives. With a `problem` it has no hits, and its words may tell the user what to try."""

    hits: list[Hit]
    words: list[SearchedWord]
    is_reference: bool = False
    problem: str = ""


class IndexResult(NamedTuple):
    """What the index gives for any call, with the names of the index and its models, and its note on glosses."""

    result: Any
    models: list[str]
    gloss_note: str


class IndexStep:
    """Holds an index without its neural scorers. `model_names` are for replies, and `max_verses` limits a passage."""

    def __init__(
        self, settings: IndexModel, reranker: str | None, model_names: list[str], max_verses: int, host: Host
    ) -> None:
        self._index, self._host = load_index(settings, reranker, lambda kind, *_: _RemoteModel(host, kind)), host
        self._names = [f"{Location.of(settings.model).name}@{self._index.manifest['version'][-8:]}", *model_names]
        self._max_verses = max_verses

    async def answer(self, task: Literal["search", "read", "books"], options: dict[str, Any]) -> IndexResult:
        """Do one of the index's tasks. `options` are the arguments of `Index.search` or `Index.read`."""
        tasks: dict[str, Callable[..., object]] = {
            "search": self._search,
            "read": self._read,
            "books": lambda: self._index.books,
        }
        result = await self._host.in_thread(partial(tasks[task], **options))
        return IndexResult(result, self._names, self._index.gloss_note if options.get("glosses") else "")

    def _search(self, query: str, **options: Any) -> Found:
        if self._index.is_reference(query):
            if len(self._index.read(query, limit=1, translate=False).focus) > self._max_verses:
                raise Refusal(413, f"That passage is over the limit of {self._max_verses:,} verses. Give fewer.")
            return Found(self._index.search(query, **options), [], is_reference=True)
        by_default = self._index.manifest["config"]["route"] != "query"
        translates = by_default if options["translate"] is None else options["translate"]
        if translates and options["top"] * options["verses"] > self._max_verses:
            raise Refusal(413, f"That could translate over {self._max_verses:,} verses. Lower `top` or `verses`.")
        try:
            return Found(self._index.search(query, **options), self._index.explain(query))
        except QueryError as error:
            words = self._index.explain(query)
            if not words or any(word.found for word in words):  # then the words are not what went wrong
                raise
            return Found([], words, problem=str(error))

    def _read(self, reference: str, context: int, **options: Any) -> tuple[Reading, bool]:
        """Return a passage, and whether the limit has cut it."""
        reading = self._index.read(reference, context=context, limit=self._max_verses, **options)
        return reading, len(positions_around(reading.focus, context, reading.length)) > len(reading.verses)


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
