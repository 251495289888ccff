"""The keys of a labeller's recipe. The defaults are those of configs/legal/sebi-cpu.yaml."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, model_validator

from sandarbha.files.configs import ConfigSection
from sandarbha.legal.labelling.labeller import NEURAL
from sandarbha.models.hub import ModelRef
from sandarbha.training.settings import DataPaths, LanguageCode, Recipe, split_list


class Data(ConfigSection):
    train: DataPaths = Field(min_length=1)
    dev: DataPaths | None = None
    test: DataPaths | None = None
    split: Literal["none", "documents", "sentences"] = "none"
    fold: NonNegativeInt = 0  # the documents that are held out, or the seed of a split by sentence
    folds: int = Field(5, ge=2)
    max_tokens: int = Field(128, ge=16, le=512)  # a longer sentence is read in windows


class LegalRecipe(Recipe):
    model: str = Field("intfloat/e5-small-v2", min_length=1)
    classifier: Literal["crf", "logistic", "forest", "svm", "xgboost", "transformer", "cnn", "bilstm"] = "crf"
    features: Annotated[list[Literal["tfidf", "vectors", "encoder", "position"]], BeforeValidator(split_list)] = Field(
        ["tfidf", "encoder", "position"], min_length=1
    )
    word_vectors: str | None = None
    context: Literal["none", "sides", "window", "document"] = "document"
    window: PositiveInt = 5  # sentences on each side
    languages: Annotated[list[LanguageCode], BeforeValidator(split_list)] = Field(
        default_factory=list
    )  # by default, all
    transfer_to: Annotated[list[LanguageCode], BeforeValidator(split_list)] = Field(default_factory=list)  # untrained
    dropout: float | None = Field(None, ge=0, lt=1)
    data: Data

    @property
    def is_neural(self) -> bool:
        return self.classifier in NEURAL

    def base_model(self) -> ModelRef:
        uses_model = self.classifier == "transformer" or (not self.is_neural and "encoder" in self.features)
        return super().base_model() if uses_model else ModelRef(self.classifier, "")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if "vectors" in self.features and not (self.is_neural or self.word_vectors):
            raise ValueError("the feature `vectors` needs `word_vectors`, a word2vec or GloVe text file")
        if self.data.split == "documents" and self.data.fold >= self.data.folds:
            raise ValueError("`data.fold` counts from 0, and must be under `data.folds`")
        if self.classifier != "transformer" and (self.training.lora or self.training.gradient_checkpointing):
            raise ValueError("LoRA and gradient checkpointing need `classifier: transformer`")
        return self
