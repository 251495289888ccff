"""How an index is built."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from sandarbha.files.configs import ConfigSection, OneOrMore
from sandarbha.text.languages import get_language
from sandarbha.text.romanisation import Scheme

Route = Literal["direct", "document", "query"]
SPAN_CHARACTERS = 300


class IndexSettings(ConfigSection):
    """What is not set stays as the index has it."""

    lexicon: str | None = None
    models: OneOrMore = Field(default_factory=list)  # at most one dense, one ColBERT and one cross-encoder
    route: Route | None = None
    translator: str | None = None
    language: Annotated[str, AfterValidator(lambda given: get_language(given).code)] | None = None
    pooling: Literal["cls", "mean"] | None = None
    span_characters: int | None = Field(default=None, ge=20, le=5000)
    approximate: bool | None = None

    # These are about the files given now. The last three are remembered for each of them.
    translations: str | None = None
    scheme: Scheme | None = None
    split: str | None = None
    columns: dict[str, str] = Field(default_factory=dict)

    fresh: bool = False
    cpus: int | None = Field(default=None, ge=1)
    gpus: int | None = Field(default=None, ge=0)
