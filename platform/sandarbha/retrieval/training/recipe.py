"""The keys of a retrieval recipe."""

from typing import Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from sandarbha.files.configs import ConfigSection
from sandarbha.models.hub import ModelRef
from sandarbha.retrieval.index.settings import SPAN_CHARACTERS, Route
from sandarbha.text.romanisation import Scheme
from sandarbha.training.settings import DataPaths, LanguageCode, Recipe

Architecture = Literal["dot", "infonce", "concat", "colbert", "replug", "bm25"]
Column = Literal["query", "query-id", "document", "id", "label", "answer", "translation"]


class Data(ConfigSection):
    train: DataPaths = Field(min_length=1)
    dev: DataPaths | None = None
    test: DataPaths | None = None
    language: LanguageCode | None = None  # by default Sanskrit, or the one Indic language of parallel text
    scheme: Scheme | None = None
    columns: dict[Column, str] = Field(default_factory=dict)
    translations: str | None = None
    query_translations: str | None = None
    span_characters: int = Field(SPAN_CHARACTERS, ge=20, le=5000)
    max_tokens: int = Field(256, ge=16, le=512)  # of a span, and of a query
    dev_spans: PositiveInt = 10_000
    test_spans: PositiveInt | None = None


class Negatives(ConfigSection):
    source: Literal["random", "bm25", "index"] = "random"
    count: int = Field(default=2, ge=0, le=100)  # for each positive
    index: str | None = None


class Replug(ConfigSection):
    language_model: str | None = None
    answer_model: str | None = None
    documents: int = Field(default=20, ge=2, le=100)
    temperature: PositiveFloat = 0.1  # of the language model's losses


class RetrievalRecipe(Recipe):
    architecture: Architecture = "infonce"
    zero_shot: bool = False
    route: Route = "direct"
    translator: str | None = None
    data: Data
    negatives: Negatives = Negatives()
    replug: Replug = Replug()
    pooling: Literal["cls", "mean"] | None = None  # by default, the model's own
    temperature: PositiveFloat = 0.05  # of cosines
    layers: PositiveInt | None = None
    token_learning_rate: PositiveFloat | None = None
    dropout: float | None = Field(None, ge=0, lt=1)

    @property
    def learns(self) -> bool:
        return not self.zero_shot and self.architecture != "bm25"

    @property
    def translations(self) -> str | None:
        return {"document": self.data.translations, "query": self.data.query_translations}.get(self.route)

    def base_model(self) -> ModelRef:
        return ModelRef("BM25", "") if self.architecture == "bm25" else super().base_model()

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        if self.route == "query" and not (self.translator or self.translations):
            raise ValueError("the query route needs `translator` or `data.query_translations`")
        if self.architecture == "bm25" and self.route == "direct" and self.data.language != "en":
            raise ValueError("BM25 needs one language on both sides. Give route=document or route=query")
        if not self.learns:
            return self
        if self.architecture == "replug" and not self.replug.language_model:
            raise ValueError("REPLUG needs `replug.language_model`, such as openai-community/gpt2")
        if self.negatives.source == "index" and not self.negatives.index:
            raise ValueError("`negatives.source: index` needs `negatives.index`, a folder from `index build`")
        if not self.negatives.count and self.architecture not in ("infonce", "replug"):
            raise ValueError(f"{self.architecture} learns nothing without negatives. Raise `negatives.count`")
        return self
