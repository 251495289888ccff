"""The fields of requests and replies. The docstrings appear in /docs.

The translation ones are LibreTranslate's, with `model` and `flags` added.
"""

from typing import Literal

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from sandarbha.files.configs import ConfigSection
from sandarbha.legal import LabelledSentence, Line, OrderFacts, Outcome
from sandarbha.legal.orders.layout import SpanKind
from sandarbha.legal.summaries.opening import Statement
from sandarbha.legal.summaries.summariser import DEFAULT_SUMMARY_WORDS
from sandarbha.retrieval import Hit, SearchedWord, Verse
from sandarbha.translation.inference.translator import MAX_ALTERNATIVES

_SOURCE = "A language's code, or `auto`."
_GLOSS_NOTE = "With `glosses`, what a reader should be told about them, or why there are none."


class DetectRequest(ConfigSection):
    """A text, or a list of texts, whose language is to be guessed."""

    model_config = ConfigDict(extra="ignore")  # LibreTranslate's clients send keys of their own

    q: str | list[str]
    api_key: str | None = None


class TranslateRequest(DetectRequest):
    """A text, or a list of texts, to translate. HTML keeps its markup."""

    source: str = Field(description=_SOURCE)
    target: str
    format: Literal["text", "html"] = "text"
    alternatives: int = Field(0, ge=0, le=MAX_ALTERNATIVES, description="How many other translations to give, at most.")


class TranslateFileRequest(ConfigSection):
    """The languages of a file that is uploaded as `file`, and of its translation."""

    model_config = DetectRequest.model_config

    source: str = Field(description=_SOURCE)
    target: str
    api_key: str | None = None


class LabelRequest(ConfigSection):
    """An order whose facts are to be found, or whose sentences are to be labelled."""

    text: str | None = Field(None, description="The order, unless it is uploaded as `file`.")
    language: str | None = Field(None, description="For OCR. By default English, or else the model's.")


class SummarizeRequest(LabelRequest):
    """An order to summarise, with the kind of reader, the method and the length."""

    persona: str | None = Field(None, description="The kind of reader. By default, each.")
    method: Literal["roles", "lexrank", "textrank", "lead", "abstractive"] = Field(
        "lexrank", description="`roles` scores best, and is what the page and the command use."
    )
    words: int = Field(DEFAULT_SUMMARY_WORDS, ge=0, le=100_000, description="The rough length, or 0 for no limit.")


class VerseOptions(ConfigSection):
    """How verses are shown."""

    iast: bool = False
    devanagari: bool = False
    glosses: bool = Field(False, description="Give machine-made English for each word.")
    translate: bool | None = Field(
        None,
        description="Have the index's translator give English to verses that lack it. "
        "By default it does, unless it is there to translate queries.",
    )


class SearchRequest(VerseOptions):
    """A query, with which documents and how many verses to return, and how to show them."""

    q: str = Field(validation_alias=AliasChoices("q", "query"))
    top: int = Field(10, ge=1, le=100)
    verses: int = Field(2, ge=0, le=20)
    offset: int = Field(0, ge=0, le=10_000, description="How many of the best documents to skip.")
    book: str | None = Field(None, max_length=300, description="Search only this one of /books.")


class ReadRequest(VerseOptions):
    """A place in the text, with how much around it to return, and how to show it."""

    reference: str = Field(description="A chapter, a verse or a range, such as `4.8`, `4.8.12` or `4.8.12-15`.")
    context: int = Field(0, ge=0, le=10**9, description="How many more verses to give on each side.")
    q: str | None = Field(None, validation_alias=AliasChoices("q", "query"), description="A query to mark.")
    glosses: bool = Field(True, description=VerseOptions.model_fields["glosses"].description)


class Error(BaseModel):
    """Why a request was refused."""

    error: str
    code: str | None = Field(
        None, description="`unsure_language` or `unsupported_language` if `auto` failed, or `no_match` from /search."
    )
    words: list[SearchedWord] | None = Field(default=None, description="With `no_match`: the words, and near names.")


class Reply(BaseModel):
    """The fields that every model's answer has."""

    model: str = Field(description="The name and revision of each model that was used, separated by commas.")
    warnings: list[str] = Field(default_factory=list, description="About the request, such as fields with no effect.")


class Detection(BaseModel):
    """A guess at a text's language."""

    language: str
    confidence: float = Field(description="From 0 to 100.")


class NamedLanguage(BaseModel):
    """A language's code, and its name in English."""

    code: str
    name: str


class LanguageEntry(NamedLanguage):
    """A language that is served, and the codes of those that it can be translated into."""

    targets: list[str]


class LanguagePair(BaseModel):
    """The languages to translate from and into."""

    source: NamedLanguage
    target: NamedLanguage


class FrontendSettings(BaseModel):
    """What a client needs to know to draw its form."""

    charLimit: int = Field(description="Characters in one request to /translate.")
    frontendTimeout: int = Field(description="Milliseconds to wait after a key is typed, before translating.")
    apiKeys: bool
    keyRequired: bool
    suggestions: bool
    filesTranslation: bool
    supportedFilesFormat: list[str]
    language: LanguagePair


class Flag(BaseModel):
    """A line of a translation that may be wrong. Lines count from 1."""

    text: int = Field(description="Its index in `q`, from 0.")
    line: int
    reason: str


class TranslateReply(Reply):
    """The translation: a text or a list, as `q` was. `detectedLanguage` is given if `source` was `auto`."""

    translatedText: str | list[str]
    alternatives: list[str] | list[list[str]] | None = Field(None, description="For each text, if asked for.")
    detectedLanguage: Detection | list[Detection] | None = None
    flags: list[Flag] = Field(description="Lines that a person should check.")


class FileFlag(BaseModel):
    """A part of a translated file that may be wrong."""

    line: int = Field(description="A line of the source, or in a file without lines a paragraph's number, from 1.")
    reason: str


class TranslateFileReply(Reply):
    """Where to fetch a translated file. `detectedLanguage` is given if `source` was `auto`."""

    translatedFileUrl: str
    name: str = Field(description="The translated file's name.")
    detectedLanguage: Detection | None = None
    flags: list[FileFlag] = Field(description="Parts that a person should check.")


class FactsReply(BaseModel):
    """What an order says of itself. No model is used."""

    facts: OrderFacts
    opening: list[Statement] = Field(description="The main facts in a reader's words, as a summary opens with them.")
    warnings: list[str] = Field(default_factory=list, description="About the request, such as fields with no effect.")


class LabelReply(Reply):
    """An order's sentences, each with its role."""

    language: str
    labels: list[str] = Field(description="All the roles that the model knows.")
    sentences: list[LabelledSentence]
    kinds: list[SpanKind] = Field(description="Whether each sentence is body text, a heading or a table row.")


class SummaryEntry(BaseModel):
    """The summary for one kind of reader, as separate lines and as one text."""

    persona: str
    method: str
    opening: list[Statement]
    outcome: Outcome
    lines: list[Line]
    text: str


class SummarizeReply(LabelReply):
    """An order's labelled sentences, its facts and its summaries."""

    facts: OrderFacts
    summaries: list[SummaryEntry] = Field(description="Their `sources` are indexes into `sentences`, from 0.")


class SearchReply(Reply):
    """The documents that match a query, best first."""

    hits: list[Hit]
    words: list[SearchedWord] = Field(description="How each word of the query was searched for.")
    is_reference: bool = Field(description="Whether the query named a place, which is then the one hit.")
    gloss_note: str = Field(description=_GLOSS_NOTE)


class ReadReply(Reply):
    """Consecutive verses of one document."""

    id: str
    title: str
    verses: list[Verse]
    focus: list[int] = Field(description="The positions of the verses that were asked for. Empty for a whole document.")
    previous: str | None = Field(description="The id of the document before it in reading order.")
    next: str | None
    length: int = Field(description="How many passages the whole document has.")
    book: str
    note: str = Field(description="Set if no verse has the number that was asked for, and it may be within another.")
    is_cut: bool = Field(description="Whether the server's limit on verses has left some out.")
    gloss_note: str = Field(description=_GLOSS_NOTE)


class BooksReply(Reply):
    """The books that a search can keep to, in reading order."""

    books: list[str]


class Info(BaseModel):
    """What a server offers: its graphs, whether it labels orders and rewords them, and its limit on uploads."""

    version: str
    graphs: list[Literal["translate", "legal", "search"]]
    needs_key: bool
    labeller: bool
    abstractive: bool
    translates_verses: bool = Field(description="Whether the index has a translator into English.")
    upload_mib: int
    right_to_left: list[str] = Field(description="The codes of the languages that are written from right to left.")
