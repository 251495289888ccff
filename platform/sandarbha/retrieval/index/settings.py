"""The options of `index build`."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from sandarbha.files.configs import ConfigSection, OneOrMore
from sandarbha.text.languages import get_language
from sandarbha.text.romanisation import Scheme

Route = Literal["direct", "document", "query"]  # what is translated: nothing, the documents or the queries
SPAN_CHARACTERS = 300  # how much text a neural model reads at once, by default


class IndexSettings(ConfigSection):
    """How to build an index. When adding to one, what is not set here stays as the index has it."""

    lexicon: str | None = None  # a folder from `train_lexicon`
    models: OneOrMore = Field(default_factory=list)  # at most one dense, one ColBERT and one cross-encoder
    route: Route | None = None
    translator: str | None = None
    language: Annotated[str, AfterValidator(lambda name: get_language(name).code)] | None = None
    pooling: Literal["cls", "mean"] | None = None  # overrides how a dense model combines its token vectors
    span_characters: int | None = Field(default=None, ge=20, le=5000)
    approximate: bool | None = None  # whether dense search is. By default, it depends on the collection's size

    # These are about the files given now. The last three are remembered for each of them.
    translations: str | None = None  # the same documents in English, under the same ids
    scheme: Scheme | None = None
    split: str | None = None  # a pattern for the lines that open a chapter
    columns: dict[str, str] = Field(default_factory=dict)  # the user's names for the fields of a table

    fresh: bool = False  # drop the documents and settings that the index has
    cpus: int | None = Field(default=None, ge=1)
    gpus: int | None = Field(default=None, ge=0)
