"""What is served, with how much of the cluster, and within which limits."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeFloat, NonNegativeInt, PositiveInt, model_validator

from sandarbha.files.configs import ConfigSection
from sandarbha.models.translators.engine import MAX_BEAM, Precision
from sandarbha.text.languages import get_direction
from sandarbha.training.settings import resolved_by, split_list


class Capacity(ConfigSection):
    """Of one deployment."""

    cpus: NonNegativeFloat | None = None  # for each replica. By default it reserves next to none, and shares all
    gpus: NonNegativeFloat | None = None  # by default a small share, if the cluster has any
    min_replicas: NonNegativeInt = 1
    max_replicas: PositiveInt = 1
    concurrency: PositiveInt = 32  # requests in each replica
    queue: PositiveInt = 32  # requests that wait for a replica, in each gateway. The next gets a 503
    batch_size: PositiveInt = 16
    batch_wait_ms: NonNegativeFloat = 5

    @property
    def threads(self) -> int | None:
        return math.ceil(self.cpus) if self.cpus else None

    @property
    def most_replicas(self) -> int:
        return max(self.min_replicas, self.max_replicas)


class Model(Capacity):
    model: str = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _by_name_alone(cls, given: Any) -> Any:
        return {"model": given} if isinstance(given, str) else given


class TranslatorModel(Model):
    # By default, all that the model has.
    directions: Annotated[list[Annotated[str, resolved_by(get_direction)]], BeforeValidator(split_list)] = Field([])
    beam: int = Field(4, ge=1, le=MAX_BEAM)
    precision: Precision = "auto"


class LabellerModel(Model):
    personas: str | None = None


class IndexModel(Model):
    scorers: dict[str, float] = Field({})


class Limits(ConfigSection):
    body_mib: PositiveInt = 2
    upload_mib: PositiveInt = 32
    pages: PositiveInt = 500
    texts: PositiveInt = 256  # in one `q`
    characters: PositiveInt = 100_000  # to translate, in one request
    seconds: PositiveInt = 900  # for one model's part of a request


class Settings(ConfigSection):
    translators: list[TranslatorModel] = Field([])  # for each direction, the first that has it
    labeller: LabellerModel | None = None
    reader: Capacity = Capacity(concurrency=8, queue=16)
    summariser: Model | None = None
    index: IndexModel | None = None
    encoder: Capacity = Capacity()  # of the index's queries
    reranker: Model | None = None
    gateways: PositiveInt = 1
    api_key: Literal["auto", "required", "none"] = "auto"
    limits: Limits = Limits()

    @model_validator(mode="after")
    def _serves_something(self) -> Self:
        if not (self.translators or self.labeller or self.index):
            raise ValueError("there is nothing to serve. Give a translator, a labeller or an index")
        if (self.summariser and not self.labeller) or (self.reranker and not self.index):
            raise ValueError("a summariser needs a labeller, and a reranker needs an index")
        return self
