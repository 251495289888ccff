"""The keys of a retrieval recipe. Their order is part of stored digests, and must not change."""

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
    """The `data` section: judged pairs, as BEIR folders, tables or parallel text, and how they are read."""

    train: DataPaths = Field(min_length=1)
    dev: DataPaths | None = None  # by default, dev and test are the data's own splits, or are held out of train
    test: DataPaths | None = None
    language: LanguageCode | None = None  # by default Sanskrit, or the one Indic language of parallel text
    scheme: Scheme | None = None
    columns: dict[Column, str] = Field(default_factory=dict)  # the user's names for a table's columns
    translations: str | None = None  # the documents in English, for the document route
    query_translations: str | None = None  # the queries in the documents' language, for the query route
    span_characters: int = Field(SPAN_CHARACTERS, ge=20, le=5000)
    max_tokens: int = Field(256, ge=16, le=512)  # of a span, and of a query
    dev_spans: PositiveInt = 10_000  # about how many spans are ranked at each evaluation
    test_spans: PositiveInt | None = None  # the same for the test. By default, all


class Negatives(ConfigSection):
    """The `negatives` section: where the documents come from that a query learns to rank below its positives."""

    source: Literal["random", "bm25", "index"] = "random"
    count: int = Field(default=2, ge=0, le=100)  # for each positive
    index: str | None = None  # a folder from `index build`, for `source: index`


class Replug(ConfigSection):
    """The `replug` section, for a retriever that learns which spans help a frozen language model to answer."""

    language_model: str | None = None
    answer_model: str | None = None  # writes the answers that the data lacks
    documents: int = Field(default=20, ge=2, le=100)  # retrieved for each query
    temperature: PositiveFloat = 0.1  # of the language model's losses


class Teaching(ConfigSection):
    """The `teacher` section, for a retriever that learns from the lexical ranking of the index in `data.train`."""

    queries_per_span: int = Field(default=24, ge=1, le=1000)  # that the index's lexicon writes
    temperature: PositiveFloat = 3  # of the index's scores, which are logs of likelihoods


class RetrievalRecipe(Recipe):
    """A recipe with `task: retrieval`."""

    architecture: Architecture = "infonce"
    zero_shot: bool = False  # score and save the base model without training it
    route: Route = "direct"
    translator: str | None = None
    data: Data
    negatives: Negatives = Negatives()
    replug: Replug = Replug()
    pooling: Literal["cls", "mean"] | None = None  # by default, the model's own
    temperature: PositiveFloat = 0.05  # of cosines
    layers: PositiveInt | None = None  # keep only this many of the model's first layers
    token_learning_rate: PositiveFloat | None = None  # for the token embeddings. By default, that of the rest
    dropout: float | None = Field(None, ge=0, lt=1)
    teacher: Teaching | None = None

    @property
    def learns(self) -> bool:
        """Whether any training steps are taken."""
        return not self.zero_shot and self.architecture != "bm25"

    @property
    def translations(self) -> str | None:
        """The path of the supplied translations that this route uses, if any."""
        return {"document": self.data.translations, "query": self.data.query_translations}.get(self.route)

    def base_model(self) -> ModelRef:
        """The model to start from. BM25 has none, and gets a placeholder."""
        return ModelRef("BM25", "") if self.architecture == "bm25" else super().base_model()

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if self.route == "query" and not (self.translator or self.translations):
            raise ValueError("the query route needs `translator` or `data.query_translations`")
        if self.architecture == "bm25" and self.route == "direct" and self.data.language != "en":
            raise ValueError("BM25 needs one language on both sides. Give route=document or route=query")
        if self.teacher and (self.architecture, self.route, self.negatives.count) != ("infonce", "direct", 0):
            raise ValueError("`teacher` needs architecture=infonce, route=direct and negatives.count=0")
        if self.teacher and (len(self.data.train) > 1 or self.data.dev or self.data.test):
            raise ValueError("with `teacher`, give one index as `data.train`, and no `data.dev` or `data.test`")
        if not self.learns:
            return self
        if self.architecture == "replug" and not self.replug.language_model:
            raise ValueError("REPLUG needs `replug.language_model`, such as openai-community/gpt2")
        if self.negatives.source == "index" and not self.negatives.index:
            raise ValueError("`negatives.source: index` needs `negatives.index`, a folder from `index build`")
        if not self.negatives.count and self.architecture not in ("infonce", "replug"):
            raise ValueError(f"{self.architecture} learns nothing without negatives. Raise `negatives.count`")
        return self
