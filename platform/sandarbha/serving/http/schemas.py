"""Requests and replies. The translation ones are LibreTranslate's, with `model` and `flags` added."""

from typing import Annotated, Literal

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from sandarbha.files.configs import ConfigSection
from sandarbha.legal import LabelledSentence, Line, Outcome
from sandarbha.legal.summaries.summariser import DEFAULT_SUMMARY_WORDS
from sandarbha.retrieval import Hit


class DetectRequest(ConfigSection):
    model_config = ConfigDict(extra="ignore")  # LibreTranslate's clients send keys of their own

    q: str | list[str] = Field(examples=["ನಮಸ್ಕಾರ"])
    api_key: str | None = None


class TranslateRequest(DetectRequest):
    q: str | list[str] = Field(examples=["The river is full."])
    source: str = Field(description="A language's code, or `auto`.", examples=["auto"])
    target: str = Field(examples=["kn"])
    format: Literal["text", "html"] = "text"


class LabelRequest(ConfigSection):
    text: str | None = Field(None, description="The order, unless it is uploaded as `file`.")
    language: str | None = Field(None, description="For OCR. By default English, or else the model's.")


class SummarizeRequest(LabelRequest):
    persona: str | None = Field(None, description="By default, each.", examples=["investor"])
    method: Literal["lexrank", "textrank", "lead", "abstractive"] = "lexrank"
    words: int = Field(
        DEFAULT_SUMMARY_WORDS, ge=0, le=100_000, description="About how many. 0 keeps every wanted sentence."
    )


class SearchRequest(ConfigSection):
    q: str = Field(validation_alias=AliasChoices("q", "query"), examples=["Why did Dhruva leave the palace?"])
    top: int = Field(10, ge=1, le=100)
    verses: int = Field(2, ge=0, le=20)
    iast: bool = False
    devanagari: bool = False


class Error(BaseModel):
    error: str


class Reply(BaseModel):
    model: Annotated[str, Field(description="The name and revision of each model that was used, parted by commas.")]


class Detection(BaseModel):
    language: str
    confidence: float = Field(description="From 0 to 100.")


class LanguageEntry(BaseModel):
    code: str
    name: str
    targets: list[str]


class Flag(BaseModel):
    text: int = Field(description="Its place in `q`, from 0.")
    line: int
    reason: str


class TranslateReply(Reply):
    translatedText: str | list[str]
    detectedLanguage: Detection | list[Detection] | None = None
    flags: list[Flag] = Field(description="Lines that a person should check.")


class LabelReply(Reply):
    language: str
    labels: list[str] = Field(description="All that the model knows.")
    sentences: list[LabelledSentence]


class SummaryEntry(BaseModel):
    persona: str
    method: str
    outcome: Outcome
    lines: list[Line]
    text: str


class SummarizeReply(LabelReply):
    summaries: list[SummaryEntry] = Field(description="Their `sources` are places in `sentences`, from 0.")


class SearchReply(Reply):
    hits: list[Hit]


class Info(BaseModel):
    version: str
    graphs: list[Literal["translate", "legal", "search"]]
    needs_key: bool
    abstractive: bool
    upload_mib: int
