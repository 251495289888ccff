"""The server's settings: what is served, with how much of the cluster, and within which limits."""

import math
import re
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from sandarbha.files.configs import ConfigSection
from sandarbha.models.translators.engine import MAX_BEAM, Precision
from sandarbha.training.settings import DirectionCode, split_list

_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://(?:[a-z0-9_.-]+|\[[0-9a-f:]+\])(?::\d+)?")


def _as_origin(address: str) -> str:
    """Write a site's address as a browser does in its Origin header, which must match letter for letter."""
    if not _ORIGIN.fullmatch(origin := address.strip().lower().removesuffix("/")):
        raise ValueError(f"{address!r} is not an origin. Write it as https://example.org, with no path and no `*`")
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80")


class Capacity(ConfigSection):
    """The resources, replica counts, queue lengths and batching of one deployment."""

    cpus: NonNegativeFloat | None = None  # for each replica. By default it reserves next to none, and shares all
    gpus: NonNegativeFloat | None = None  # by default a small share, if the cluster has any
    min_replicas: NonNegativeInt = 1
    max_replicas: PositiveInt = 1  # raised to `min_replicas` if it is lower
    concurrency: PositiveInt = 32  # requests that each replica works on at once
    queue: PositiveInt = 32  # requests that wait for a replica, in each gateway. The next gets a 503
    batch_size: PositiveInt = 16  # texts in one call to the model
    batch_wait_ms: NonNegativeFloat = 5  # how long a batch that is not full waits for more texts

    @property
    def threads(self) -> int | None:
        """How many threads a replica's model may use. None leaves that to the model."""
        return math.ceil(self.cpus) if self.cpus else None


class Model(Capacity):
    """A deployment that holds a model. In YAML, the model's name alone stands for `{model: NAME}`."""

    model: str = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _expand_name(cls, section: object) -> object:
        return {"model": section} if isinstance(section, str) else section


class TranslatorModel(Model):
    """A translator's deployment, with the directions that it serves and how it decodes."""

    # Such as `kn-en`. By default, all that the model has.
    directions: Annotated[list[DirectionCode], BeforeValidator(split_list)] = Field([])
    beam: int = Field(4, ge=1, le=MAX_BEAM)
    precision: Precision = "auto"
    glossary: str | None = None  # a CSV file of terms with their fixed translations. By default, the server's


class LabellerModel(Model):
    """The deployment that labels legal orders and makes their extractive summaries."""

    personas: str | None = None  # a YAML file of the labels that each kind of reader wants


class IndexModel(Model):
    """The deployment that searches an index. `model` is the index's folder."""

    scorers: dict[str, float] = Field({})  # weights by scorer name. By default, the index's
    translator: str | None = None  # for the verses that have no English, and on the query route for queries


class Limits(ConfigSection):
    """The most that one request may ask of the server, and the most that the server keeps."""

    body_mib: PositiveInt = 2
    upload_mib: PositiveInt = 32
    pages: PositiveInt = 500  # in an uploaded file
    texts: PositiveInt = 256  # in one `q`
    characters: PositiveInt = 100_000  # to translate, in one request
    file_characters: PositiveInt = 1_000_000  # to translate, in one file
    verses: PositiveInt = 500  # of one passage that is read
    seconds: PositiveInt = 900  # for one deployment's part of a request
    # Translated files wait to be downloaded for this long. Past either of the next two, the oldest go sooner.
    download_minutes: PositiveFloat = 30
    downloads: PositiveInt = 1000
    downloads_mib: PositiveInt = 256


class Settings(ConfigSection):
    """Everything in a server's config file. Only the graphs whose models are named are started."""

    translators: list[TranslatorModel] = Field([])  # each direction goes to the first that has it
    glossary: str | None = None  # for the translators that name none
    documents: Capacity = Capacity(concurrency=8, queue=16)  # reads files to translate, and writes their translations
    labeller: LabellerModel | None = None
    facts: bool = False  # serve the facts of orders even with no labeller. With one, they are always served
    reader: Capacity = Capacity(concurrency=8, queue=16)  # reads uploaded orders, and finds their facts
    summariser: Model | None = None  # for abstractive summaries
    index: IndexModel | None = None
    encoder: Capacity = Capacity()  # embeds the index's queries
    reranker: Model | None = None
    gateways: PositiveInt = 1  # replicas of the gateway
    api_key: Literal["auto", "required", "none"] = "auto"  # `auto` needs keys on any address but loopback
    cors_origins: list[Annotated[str, AfterValidator(_as_origin)]] = Field([])  # sites whose pages may call
    limits: Limits = Limits()

    @model_validator(mode="after")
    def _serves_something(self) -> Self:
        if not (self.translators or self.labeller or self.facts or self.index):
            raise ValueError("there is nothing to serve. Give a translator, a labeller or an index, or ask for facts")
        if self.glossary and not self.translators:
            raise ValueError("a glossary needs a translator")
        if (self.summariser and not self.labeller) or (self.reranker and not self.index):
            raise ValueError("a summariser needs a labeller, and a reranker needs an index")
        return self
