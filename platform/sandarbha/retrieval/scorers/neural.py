"""Scoring spans with models: dense vectors in FAISS, ColBERT's late interaction, and a cross-encoder."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandarbha.errors import UserError
from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.models.cached_map import CachedMap, LazyCluster, TextFunction, text_batches
from sandarbha.models.convert import prepare_encoder
from sandarbha.models.hub import ModelRef
from sandarbha.models.retrievers import CrossEncoderModel, DenseModel, LateInteractionModel, RetrieverConventions
from sandarbha.retrieval.array_store import open_arrays, save_arrays
from sandarbha.retrieval.scorers.fusion import Scores, best_first

MAX_EXACT_SPANS = 100_000
MAX_LATE_CHARACTERS = 50_000_000
MAX_CROSSED_SPANS = 20_000
RERANKED_DOCUMENTS, RERANKED_SPANS = 20, 3
_NEAREST_SPANS = 2048  # the most that FAISS finds on a GPU
_BATCH = (40_000, 256)  # characters and texts
_BLOCK_SPANS = 2048
_FAISS_FILE = "vectors.faiss"


class Spans:
    """Where the spans start among the passages, and which belong to each document."""

    def __init__(self, starts: NDArray[Any], document_starts: NDArray[Any]) -> None:
        self.starts, self.count = starts, len(starts) - 1
        self.firsts = np.searchsorted(starts, document_starts)

    def of(self, document: int) -> slice:
        return slice(self.firsts[document], self.firsts[document + 1])

    def scores(self, of_spans: NDArray[Any]) -> Scores:
        """A document scores as its best span."""
        return Scores(
            np.maximum.reduceat(of_spans, self.firsts[:-1]),
            lambda document: np.repeat(of_spans[self.of(document)], np.diff(self.starts)[self.of(document)]),
        )


def _embedder(model: ModelRef, own: RetrieverConventions, gpu: bool) -> TextFunction:
    """Its values are a width, and then the vectors."""
    network = DenseModel(model, own, gpu, 1) if own.kind == "dense" else LateInteractionModel(model, gpu, 1)
    kind = np.float32 if own.kind == "dense" else np.float16
    return lambda texts: [
        np.append(each.shape[-1], each).astype(kind).tobytes() for each in network.vectors(texts, False)
    ]


def embedded(
    texts: Sequence[str], model: ModelRef, own: RetrieverConventions, kept: Location, on: LazyCluster
) -> list[NDArray[Any]]:
    store = CachedMap(kept / digest(model.name, model.revision, own))
    if missing := store.missing(texts):
        if own.kind == "dense":
            prepare_encoder(model)
        load = partial(_embedder, model, own, on.stages.gpus > 0)
        store.make("Embedding", on.stages, model.source, load, list(text_batches(missing, *_BATCH)))
    values = (np.frombuffer(value, np.float32 if own.kind == "dense" else np.float16) for value in store.read(texts))
    return [value[1:].reshape(-1, int(value[0])) for value in values]


def write_dense(folder: Path, vectors: Sequence[NDArray[Any]], approximate: bool | None) -> None:
    import faiss

    matrix = np.concatenate(vectors)
    approximate = len(matrix) > MAX_EXACT_SPANS if approximate is None else approximate
    lists = max(1, min(4 * math.isqrt(len(matrix)), len(matrix) // 40))
    kind = f"IVF{lists},SQ8" if approximate else "Flat"
    index: Any = faiss.index_factory(matrix.shape[1], kind, faiss.METRIC_INNER_PRODUCT)
    if approximate:
        index.cp.min_points_per_centroid = 1
        index.train(matrix)
        index.nprobe = max(32, lists // 8)
    index.add(matrix)
    folder.mkdir()
    faiss.write_index(index, str(folder / _FAISS_FILE))


def write_late(folder: Path, vectors: Sequence[NDArray[Any]]) -> None:
    save_arrays(folder, vectors=np.concatenate(vectors), starts=np.cumsum([0, *map(len, vectors)]))


class Dense:
    def __init__(self, folder: Path, spans: Spans, model: DenseModel) -> None:
        import faiss

        try:
            index = faiss.read_index(str(folder / _FAISS_FILE))
        except RuntimeError as error:
            raise UserError(f"{folder}: is damaged. Build it again.") from error
        self._index = faiss.index_cpu_to_all_gpus(index) if faiss.get_num_gpus() else index
        self._spans, self._model = spans, model

    def scores(self, query: str) -> Scores:
        count = min(_NEAREST_SPANS, self._spans.count)
        (found,), (places,) = self._index.search(self._model.vectors([query], True), count)
        of_spans = np.full(self._spans.count, -np.inf, np.float32)
        of_spans[places[places >= 0]] = found[places >= 0]
        return self._spans.scores(of_spans)


class Late:
    """MaxSim (Khattab and Zaharia, 2020), over every span."""

    def __init__(self, folder: Path, spans: Spans, model: LateInteractionModel) -> None:
        self._vectors, self._starts = open_arrays(folder, "vectors", "starts")
        self._spans, self._model = spans, model

    def scores(self, query: str) -> Scores:
        import torch

        asked, of_spans = torch.from_numpy(self._model.vectors([query], True)[0]), []
        for first in range(0, self._spans.count, _BLOCK_SPANS):
            starts = self._starts[first : first + _BLOCK_SPANS + 1]
            likeness = (asked @ torch.tensor(self._vectors[starts[0] : starts[-1]]).float().T).numpy()
            of_spans.append(np.maximum.reduceat(likeness, starts[:-1] - starts[0], axis=1).sum(axis=0))
        return self._spans.scores(np.concatenate(of_spans))


class Reranker:
    """`text` gives a span's."""

    def __init__(self, spans: Spans, model: CrossEncoderModel, text: Callable[[int], str]) -> None:
        self._spans, self._model, self._text = spans, model, text

    def _crossed(self, query: str, chosen: NDArray[Any]) -> Scores:
        of_spans = np.full(self._spans.count, -np.inf, np.float32)
        of_spans[chosen] = self._model.scores(query, [self._text(span) for span in chosen])
        return self._spans.scores(of_spans)

    def scores(self, query: str) -> Scores:
        """With no first scorer, the model reads every span."""
        if self._spans.count > MAX_CROSSED_SPANS:
            raise UserError(f"A cross-encoder alone reads up to {MAX_CROSSED_SPANS:,} spans. Name a first --scorer.")
        return self._crossed(query, np.arange(self._spans.count))

    def reranked(self, query: str, first: Scores) -> Scores:
        """The best spans of the best documents are read. The other documents follow, in their order."""
        if not len(top := best_first(first.documents, RERANKED_DOCUMENTS)):
            return first
        chosen = []
        for document in top:
            own = self._spans.of(document)
            starts = self._spans.starts[own]
            of_spans = np.maximum.reduceat(first.passages(document), starts - starts[0])
            chosen.append(own.start + best_first(of_spans, RERANKED_SPANS))
        crossed = self._crossed(query, np.concatenate(chosen))
        below = first.documents - first.documents[top[-1]] + crossed.documents[top].min() - 1
        is_read = np.isfinite(crossed.documents)
        documents = np.where(is_read, crossed.documents, below)
        return Scores(documents, lambda document: (crossed if is_read[document] else first).passages(document))
