"""Retrieval, as a task of the training loop."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from sandarbha.files.location import Location
from sandarbha.models.hub import ModelRef
from sandarbha.models.language_model import LanguageModel
from sandarbha.retrieval.training.answers import prompt
from sandarbha.retrieval.training.model_card import usage
from sandarbha.retrieval.training.prepare import Prepared
from sandarbha.retrieval.training.ranking import METRICS, Pool, bm25_rankings, mean_metrics
from sandarbha.retrieval.training.recipe import RetrievalRecipe
from sandarbha.retrieval.training.spans import SpanTable
from sandarbha.training.state import DevScores, RunFolder
from sandarbha.training.task import Row, Shards

GROUP = "queries"

_language_model = lru_cache(maxsize=1)(LanguageModel)


@dataclass
class _Retrieval:
    recipe: RetrievalRecipe
    base: ModelRef
    prepared: Prepared

    metric = METRICS[0]

    @cached_property
    def _spans(self) -> SpanTable:
        return SpanTable.read(self.prepared.spans)

    @cached_property
    def _summary(self) -> dict[str, Any]:
        return dict(self.prepared.summary.read_json())

    def metrics(self, network: Any, split: str) -> dict[str, float]:
        """With no network, by BM25."""
        rows, documents = self.prepared.rows(split), self._summary["pools"][split]
        if network is None:
            return mean_metrics(rows, bm25_rankings(rows, self._spans, documents, self._summary["language"]))
        return mean_metrics(rows, Pool(network, self._spans, documents).rankings(network, rows))

    def finish(self, folder: Location) -> tuple[dict[str, Any], str]:
        (self.prepared.folder / "test").copy_folder_to(RunFolder(folder) / "test")
        summary, recipe = self._summary, self.recipe
        part = {
            "languages": list(dict.fromkeys(["en", summary["language"]])),
            "library": "sentence-transformers",
            "retriever": {
                "architecture": recipe.architecture,
                "route": recipe.route,
                "data": self.prepared.folder.name,
            },
            "counts": summary["counts"],
            "left_out": summary["left_out"],
        }
        return part, usage(recipe, summary["language"])


class UntrainedRetrieval(_Retrieval):
    """A zero-shot model, which is saved with its pooling and similarity, or BM25."""

    def open(self, model: ModelRef, device: Any) -> Any:
        from sandarbha.retrieval.training.networks import load_network

        return None if self.recipe.architecture == "bm25" else load_network(model, self.recipe).to(device).eval()

    def fit(self, folder: Path, device: Any) -> DevScores:
        network = self.open(self.base, device)
        scores = {GROUP: {self.metric: self.metrics(network, "dev")[self.metric]}}
        if network is not None:
            network.save(folder)
        return scores


@dataclass
class RetrievalTask(_Retrieval):
    judge: ModelRef | None = None  # REPLUG's language model
    _pools: dict[str, Pool] = field(default_factory=dict)
    _answer_losses: dict[tuple[str, int], float] = field(default_factory=dict)

    @property
    def train(self) -> Shards:
        return {GROUP: [self.prepared.file("train")]}

    @property
    def dev(self) -> Shards:
        return {GROUP: [self.prepared.file("dev")]}

    @property
    def shares_batch(self) -> bool:
        return self.recipe.architecture == "infonce"

    def load_model(self) -> Any:
        from sandarbha.retrieval.training.networks import load_network

        return load_network(self.base, self.recipe, self._summary["tokens"])

    def refresh(self, model: Any, will_predict: bool) -> None:
        documents = self._summary["pools"]["dev"]
        if self.judge:
            self._pools["dev"] = self._pools["all"] = Pool(model, self._spans, range(self._spans.documents))
        if will_predict and not (self.judge and len(documents) == self._spans.documents):
            self._pools["dev"] = Pool(model, self._spans, documents)

    def _judged(self, device: Any, row: Row, spans: list[int]) -> list[float]:
        """The language model is frozen, so it reads a span for a query only once."""
        known, query = self._answer_losses, row["query"]
        if new := [own for own in spans if (query, own) not in known]:
            prompts = [prompt(self._spans.texts[own], query) for own in new]
            found = _language_model(self.judge, device).losses(prompts, row["answer"])
            known.update(zip([(query, own) for own in new], found, strict=True))
        return [known[query, own] for own in spans]

    def loss(self, model: Any, rows: Sequence[Row], device: Any) -> Any:
        from sandarbha.retrieval.training.objectives import guided_loss, judged_loss

        if not self.judge:
            return model(partial(judged_loss, rows, self._spans, self.recipe))
        judged = partial(self._judged, device)
        return model(partial(guided_loss, rows, self._spans, self.recipe, self._pools["all"], judged))

    def predict(self, model: Any, rows: Sequence[Row], device: Any) -> list[list[int]]:
        return self._pools["dev"].rankings(model, rows)

    def score(self, rows: Sequence[Row], predictions: Sequence[list[int]]) -> float:
        return mean_metrics(rows, predictions)[self.metric]

    def save(self, model: Any, folder: Path) -> None:
        model.save(folder)
