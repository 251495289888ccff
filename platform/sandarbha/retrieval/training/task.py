"""Retrieval as a task of the shared training loop. `sandarbha.training.task` says when each method is called.

The driver imports this module too, so the modules that need torch are imported only inside methods.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from pathlib import Path

from sandarbha.files.cache import Cache
from sandarbha.files.location import Location
from sandarbha.files.result_folders import read_parquet
from sandarbha.models.hub import ModelRef
from sandarbha.models.language_model import LanguageModel
from sandarbha.models.torch_types import Device, Module, Tensor
from sandarbha.retrieval.training import answers, model_card, prepare
from sandarbha.retrieval.training.ranking import METRICS, EncodedDocuments, bm25_rankings, mean_metrics
from sandarbha.retrieval.training.recipe import RetrievalRecipe
from sandarbha.retrieval.training.spans import SpanTable
from sandarbha.retrieval.training.teacher import Teacher
from sandarbha.retrieval.versions import Manifest
from sandarbha.training.state import DevScores, RunFolder
from sandarbha.training.task import Row, Shards, Task

GROUP = "queries"  # the loop scores rows by group, and retrieval has only this one

_load_language_model = lru_cache(maxsize=1)(LanguageModel)


@dataclass
class _RetrievalBase:
    """What trained and untrained retrievers share. Data is read only once the task is on a worker."""

    recipe: RetrievalRecipe
    base: ModelRef
    prepared: Cache  # that `prepare` filled

    metric = METRICS[0]

    @cached_property
    def _spans(self) -> SpanTable:
        return SpanTable(self.prepared.file(prepare.SPANS))

    @cached_property
    def _summary(self) -> Manifest:
        return dict(self.prepared.file(prepare.SUMMARY).read_json())

    def finish(self, folder: Location) -> tuple[Manifest, str]:
        """Copy the test queries into the result. Returns this task's part of the manifest, and of the model card."""
        (self.prepared.folder / "test").copy_folder_to(RunFolder(folder) / "test")
        recipe, language = self.recipe, self._summary["language"]
        retriever = {"architecture": recipe.architecture, "route": recipe.route, "data": self.prepared.folder.name}
        counts = {key: self._summary[key] for key in ("counts", "left_out")}
        manifest = {"languages": list(dict.fromkeys(["en", language])), "library": "sentence-transformers"}
        return {**manifest, "retriever": retriever, **counts}, model_card.usage_section(recipe, language)


class UntrainedRetrieval(_RetrievalBase):
    """Scores BM25, or a model as it is: a zero-shot baseline, or a trained model on the test split."""

    def load_network(self, device: Device | str) -> Module | None:
        """The base model, ready to score. For BM25 it is None."""
        from sandarbha.retrieval.training.networks import load_network

        return None if self.recipe.architecture == "bm25" else load_network(self.base, self.recipe).to(device).eval()

    def metrics(self, network: Module | None, split: str) -> dict[str, float]:
        """Rank a split's pool of documents for each of its queries, and average the metrics."""
        rows = read_parquet(self.prepared.file(f"{split}.parquet")).to_pylist()
        pool = self._summary["pools"][split]
        if network is None:
            return mean_metrics(rows, bm25_rankings(rows, self._spans, pool, self._summary["language"]))
        return mean_metrics(rows, EncodedDocuments(network, self._spans, pool).rankings(network, rows))

    def fit(self, folder: Path, device: Device) -> DevScores:
        """Score the dev split, and save the model with the recipe's pooling and similarity."""
        network = self.load_network(device)
        scores = {GROUP: {self.metric: self.metrics(network, "dev")[self.metric]}}
        if network is not None:
            network.save(folder)
        return scores


@dataclass
class RetrievalTask(_RetrievalBase, Task):
    """Trains a retriever. Every `model` below is a `networks.RetrieverNetwork`."""

    language_model: ModelRef | None = None  # set only for REPLUG
    open_teacher: Callable[[], Teacher] | None = None  # set only if the recipe has a `teacher`
    _encoded: dict[str, EncodedDocuments] = field(default_factory=dict)  # the `dev` pool and, for REPLUG, `all`
    _answer_losses: dict[tuple[str, int], float] = field(default_factory=dict)  # by query and span

    def __post_init__(self) -> None:
        self.train: Shards = {GROUP: [self.prepared.file("train.parquet")]}
        self.dev: Shards = {GROUP: [self.prepared.file("dev.parquet")]}  # a row for each scored query
        self.shares_batch = self.recipe.architecture == "infonce"  # whose negatives are the rest of the batch

    @cached_property
    def _teacher(self) -> Teacher | None:
        return self.open_teacher() if self.open_teacher else None

    def load_model(self) -> Module:
        """The base model, of whose token embeddings only those that the data uses will be trained."""
        from sandarbha.retrieval.training.networks import load_network

        return load_network(self.base, self.recipe, self._summary["tokens"])

    def refresh(self, model: Module, will_predict: bool) -> None:
        """Encode documents with the current weights: all of them for REPLUG, and the dev pool if it will be ranked."""
        pool, everything = self._summary["pools"]["dev"], range(len(self._spans.documents))
        if self.language_model:
            self._encoded["dev"] = self._encoded["all"] = EncodedDocuments(model, self._spans, everything)
        if will_predict and not (self.language_model and len(pool) == len(everything)):
            self._encoded["dev"] = EncodedDocuments(model, self._spans, pool)

    def _score_answer(self, device: Device, row: Row, spans: list[int]) -> list[float]:
        """The language model's loss on a row's answer after each span. The model is frozen, so losses are cached."""
        if new := [(row["query"], span) for span in spans if (row["query"], span) not in self._answer_losses]:
            prompts = [answers.prompt(self._spans.texts[span], query) for query, span in new]
            losses = _load_language_model(self.language_model, device).losses(prompts, row["answer"])
            self._answer_losses.update(zip(new, losses, strict=True))
        return [self._answer_losses[row["query"], span] for span in spans]

    def loss(self, model: Module, rows: Sequence[Row], device: Device) -> Tensor:
        """The loss of a batch, summed over its terms."""
        from sandarbha.retrieval.training.objectives import guided_loss, judged_loss, taught_loss

        if self._teacher:
            return model(partial(taught_loss, rows, self._spans, self.recipe, self._teacher))
        if not self.language_model:
            return model(partial(judged_loss, rows, self._spans, self.recipe))
        return model(partial(guided_loss, rows, self._encoded["all"], self.recipe, partial(self._score_answer, device)))

    def predict(self, model: Module, rows: Sequence[Row], device: Device) -> list[list[int]]:
        """Rank the dev pool for each row's query."""
        return self._encoded["dev"].rankings(model, rows)

    def score(self, rows: Sequence[Row], predictions: Sequence[list[int]]) -> float:
        """The mean nDCG@10 of the rankings, out of 100."""
        return mean_metrics(rows, predictions)[self.metric]

    def save(self, model: Module, folder: Path) -> None:
        """Write the model in sentence-transformers' format."""
        model.save(folder)
