"""The keys of a translation recipe."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PositiveInt

from sandarbha import DEFAULT_ENCODER
from sandarbha.files.configs import ConfigSection
from sandarbha.models.translators.engine import MAX_BEAM
from sandarbha.text.languages import get_direction
from sandarbha.training.settings import DataPaths, LanguageCode, Recipe, resolved_by, split_list
from sandarbha.translation.evaluation.metrics import Metrics

DirectionCode = Annotated[str, resolved_by(get_direction)]


class TranslationData(ConfigSection):
    train: DataPaths = Field(min_length=1)
    dev: DataPaths | None = None
    test: DataPaths | None = None
    table: Literal["paragraphs", "sentences", "articles"] = "paragraphs"  # of a built corpus
    rows_per_paragraph: PositiveInt = 1
    max_tokens: int = Field(512, ge=16)
    over_long: Literal["split", "drop"] = "split"
    near_duplicates: Literal["report", "remove", "ignore"] = "report"
    similarity_model: str = DEFAULT_ENCODER


class TranslationRecipe(Recipe):
    directions: Annotated[list[DirectionCode], BeforeValidator(split_list), Field(min_length=1)]
    strategy: Literal["bi", "fs", "multi"] = "multi"
    families: list[list[LanguageCode]] = Field([["kn", "te"], ["ml", "ta"]])
    data: TranslationData
    unify_scripts: bool | None = None  # by default, as the checkpoint wants
    dropout: float | None = Field(None, ge=0, lt=1)  # by default, the checkpoint's
    label_smoothing: float = Field(0, ge=0, lt=1)
    dev_metric: Literal["bleu", "chrf", "loss"] = "bleu"
    dev_beam: int = Field(1, ge=1, le=MAX_BEAM)
    test: Metrics = Metrics()  # for a sweep's table

    def parts(self) -> dict[str, list[str]]:
        """The directions of each model that the strategy trains, by the model's name."""

        def family(direction: str) -> frozenset[str]:
            return frozenset(next((own[0] for own in self.families if end in own), end) for end in direction.split("-"))

        grouped: dict[object, list[str]] = {}
        for direction in dict.fromkeys(self.directions):
            key = {"bi": direction, "fs": family(direction), "multi": None}[self.strategy]
            grouped.setdefault(key, []).append(direction)
        return {"+".join(directions): directions for directions in grouped.values()}
