"""What the steps of reading hand to each other."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

ParagraphKind = Literal["body", "heading", "box", "table"]
Method = Literal["layer", "ocr", "layer+ocr", "failed"]
UNREADABLE = "OCR could not read it"  # a reason in `Document.set_aside`


class PageError(Exception):
    """One page could not be read. The others may be."""


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    def holds_centre_of(self, other: "Box") -> bool:
        x, y = (other.left + other.right) / 2, (other.top + other.bottom) / 2
        return self.left <= x <= self.right and self.top <= y <= self.bottom


@dataclass(frozen=True)
class Word:
    """A word on the upright page, in pixels. `size` is its em, and `stroke` the thickness of its pen."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    stroke: float
    font: str = ""

    @cached_property
    def box(self) -> Box:
        """The band that small letters fill. Vowel signs reach into the next line, so they are left out."""
        return Box(self.left, self.baseline - 0.55 * self.size, self.right, self.baseline)


@dataclass(frozen=True)
class Block:
    """A paragraph, or the part of one that lies in one column."""

    lines: list[str]
    box: Box  # fractions of the page as the file shows it
    kind: ParagraphKind
    size: float
    stroke: float
    height_on_page: float  # of its middle, on the upright page: 0 at the top, 1 at the bottom
    opens_column: bool = False
    closes_column: bool = False
    indented: bool = False
    is_item: bool = False
    first_word_width: float = 0
    room_left: float = 0  # after its last line


@dataclass(frozen=True)
class Page:
    number: int  # from 1
    method: Method
    reason: str = ""  # why the text layer was not used, or why the page failed
    blocks: list[Block] = field(default_factory=list)
    unreadable: list[Block] = field(default_factory=list)
    confidence: float | None = None  # OCR's, from 0 to 100, where it read a good deal


@dataclass(frozen=True)
class Place:
    """Where text stands in its file: a page and a box on it, or a line of a text file."""

    page: int | None = None
    box: Box | None = None
    line: int | None = None


@dataclass(frozen=True)
class Paragraph:
    text: str
    kind: ParagraphKind
    places: list[Place]
    opens_article: bool = False
    seams: list[int] = field(default_factory=list)  # where each later place starts; none if one splits a word


@dataclass(frozen=True)
class Document:
    """Paragraphs in reading order, and what was set aside, each with the reason."""

    paragraphs: list[Paragraph]
    set_aside: list[tuple[Paragraph, str]] = field(default_factory=list)
