"""The keys that every recipe has."""

from os.path import abspath, exists
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from sandarbha.errors import UserError
from sandarbha.files.configs import ConfigSection, OneOrMore
from sandarbha.models.hub import ModelRef, find_model
from sandarbha.text.languages import get_language

# These change how a run is carried out but not its result, so a run may be resumed with other values.
RESUMABLE_KEYS = {"micro_batch_tokens", "gradient_checkpointing", "cpus_per_worker", "keep_checkpoints", "max_restarts"}


def split_list(given: Any) -> Any:
    return given.replace(",", " ").replace("+", " ").split() if isinstance(given, str) else given


def resolved_by(find: Any) -> AfterValidator:
    def spelt(given: str) -> str:
        try:
            return str(find(given))
        except UserError as error:
            raise ValueError(str(error)) from None

    return AfterValidator(spelt)


LanguageCode = Annotated[str, resolved_by(lambda given: get_language(given).code)]
# The same data by another path is the same data. A name that is no path is a data set's.
DataPaths = Annotated[OneOrMore, AfterValidator(lambda given: [abspath(own) if exists(own) else own for own in given])]


class Lora(ConfigSection):
    rank: PositiveInt = 16
    alpha: PositiveFloat = 32
    dropout: float = Field(0.05, ge=0, lt=1)
    modules: OneOrMore | None = None  # by default, every linear layer but the head

    def check_modules(self, layers: list[str]) -> None:
        for name in self.modules or ():
            if not any(f".{layer}".endswith(f".{name}") for layer in layers):
                known = ", ".join(sorted({layer.rpartition(".")[2] for layer in layers}))
                raise UserError(f"training.lora.modules: the model has no layer {name!r}. Use some of: {known}.")


class TrainingSettings(ConfigSection):
    seed: NonNegativeInt = 0
    epochs: PositiveInt = 3
    max_steps: PositiveInt | None = None  # in place of `epochs`
    max_epochs: PositiveInt | None = None  # a bound on `max_steps`, for small data
    batch_tokens: PositiveInt = 4096  # for one step, over all workers
    micro_batch_tokens: PositiveInt | None = None  # for one pass on one worker; a step accumulates its passes

    learning_rate: PositiveFloat = 1e-4
    warmup_steps: NonNegativeInt = 0
    schedule: Literal["linear", "constant"] = "linear"
    weight_decay: NonNegativeFloat = 0
    max_gradient_norm: NonNegativeFloat = 1  # 0 for no clipping
    lora: Lora | None = None

    evaluate_every_steps: PositiveInt | None = None
    max_dev_rows: PositiveInt = 1000  # of each group
    patience_evaluations: PositiveInt | None = None
    best_per_group: bool = False
    keep_checkpoints: PositiveInt = 2

    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "fastest", "float32", "float16", "bfloat16"] = "auto"
    workers: PositiveInt | None = None
    cpus_per_worker: PositiveInt | None = None
    zero_stage: int = Field(default=1, ge=1, le=3)
    offload: Literal["none", "optimizer", "all"] = "none"
    gradient_checkpointing: bool = False
    max_restarts: NonNegativeInt = 3

    @model_validator(mode="after")
    def _offload_suits_stage(self) -> Self:
        if self.offload == "all" and self.zero_stage != 3:
            raise ValueError("`offload: all` needs `zero_stage: 3`")
        return self


class Recipe(ConfigSection):
    task: str
    model: str = Field(min_length=1)
    output: str = Field(min_length=1)
    training: TrainingSettings = TrainingSettings()

    def base_model(self) -> ModelRef:
        return find_model(self.model)
