"""What a reader is shown: hits, verses with their matches and glosses, and a stretch of a chapter."""

from dataclasses import dataclass, field

from sandarbha.retrieval.glosses.parts import GlossPart

Mark = tuple[int, int]  # where a word starts and ends, in characters


@dataclass(frozen=True)
class WordMatch:
    """A written word of a verse, from `start` to `end` in its text, and the query's word that it answers."""

    start: int
    end: int
    word: str


@dataclass(frozen=True)
class Gloss:
    """A written word of a verse, from `start` to `end` in its text, and the parts that it seems to be made of."""

    start: int
    end: int
    parts: list[GlossPart]


@dataclass(frozen=True)
class Verse:
    """A passage of a hit or a reading, with the words that match the query."""

    reference: str  # its number in the text, if it has one
    text: str
    marks: list[Mark]  # where the matching words start and end in `text`
    translation: str  # empty unless the index has English for it, or it was translated on request
    translation_marks: list[Mark]
    matches: list[WordMatch] = field(default_factory=list)  # in order. A written word may answer several query words
    glosses: list[Gloss] = field(default_factory=list)  # machine-made, and only on request
    position: int = 0  # among its document's passages, from 0
    locator: str = ""  # the reference by which `Index.read` opens it
    citation: str = ""
    machine_translated: bool = False  # whether `translation` is a translator's


@dataclass(frozen=True)
class Reading:
    """Consecutive verses of one document."""

    id: str
    title: str
    verses: list[Verse]
    focus: list[int]  # the positions of the verses that were asked for. Empty if that was the whole document
    previous: str | None  # the id of the document before it in reading order
    next: str | None
    length: int = 0  # how many passages the whole document has
    book: str = ""
    note: str = ""  # set if what was opened may not be what was meant, as when a verse is printed within another


@dataclass(frozen=True)
class Hit:
    """A document that a search found, with its best verses. Scores compare only within one search."""

    id: str
    title: str
    score: float
    verses: list[Verse]
    weak: bool = False  # whether too little of the query is in the document for it to be a likely answer
    unmatched: list[str] = field(default_factory=list)  # the query's words that the document lacks
    book: str = ""  # one of `Index.books`, or empty
    note: str = ""  # as a `Reading`'s, if the query was a reference


@dataclass(frozen=True)
class SearchedWord:
    """How one word of a query is searched for."""

    word: str
    found: bool  # whether the index has anything for it
    spellings: list[str]  # the text's words that it sounds like, in IAST
    related: list[str]  # the lexicon's English words that are searched for in its place, if it lacks this one
    suggestions: list[str]  # names in the text that are near it
