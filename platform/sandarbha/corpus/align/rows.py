"""What aligning an issue gives, before splits and duplicates are settled across issues."""

from dataclasses import dataclass

from sandarbha.corpus.align.units import Source


@dataclass(frozen=True)
class SentencePair:
    texts: dict[str, str]
    tokens: dict[str, int]
    score: float


@dataclass(frozen=True)
class Row:
    anchors: list[str]  # the first names the row
    article: str
    kind: str
    texts: dict[str, str]
    tokens: dict[str, int]
    scores: dict[str, float]  # by pair of languages, as "en-kn"
    sources: list[Source]
    corrected: bool
    sentence_pairs: list[SentencePair]


@dataclass(frozen=True)
class Rejection:
    anchor: str
    table: str  # the one it would have been in
    reason: str
    texts: dict[str, str]
    sources: list[Source]
    score: float | None = None


@dataclass(frozen=True)
class AlignedIssue:
    rows: list[Row]
    rejections: list[Rejection]
    corrections_used: list[str]
