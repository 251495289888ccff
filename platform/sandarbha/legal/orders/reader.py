"""An order as sentences, each with its place in the order's text and its page."""

import os
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import regex

from sandarbha.errors import UserError
from sandarbha.files.formats import PAGE_SUFFIXES, TEXT_SUFFIXES
from sandarbha.files.location import Location
from sandarbha.files.records import TABLE_SUFFIXES, read_fields
from sandarbha.legal.orders.layout import NUMBERED, Layout, Piece, pdf_layout, text_layout
from sandarbha.text.languages import LANGUAGES, get_language
from sandarbha.text.scripts import count_letters
from sandarbha.text.sentences import sentence_spans

if TYPE_CHECKING:
    from sandarbha.documents.records import Page

MAX_ORDER_BYTES = 16 << 20
MAX_SENTENCES = 100_000
ORDER_SUFFIXES = frozenset({*PAGE_SUFFIXES, *TEXT_SUFFIXES, *TABLE_SUFFIXES})
SENTENCE_COLUMNS = ("sentence", "text", "sentences")
Kind = Literal["body", "heading", "table"]

_LONGEST_QUOTATION, _LONGEST_LAW = 4000, 12_000  # a longer quotation is a party's reply, whose sentences matter
_LAW = regex.compile(r"(?i)\W*(?:regulation|section|rule|clause|article)\b")
_ABBREVIATION = regex.compile(
    r"(?i)(?<!\w)(?:u/s|r/w|w\.e\.f|anr|ors|sr|sl|mfg|bros|ld|adv|addl|asst|cr|crl|civ|sch|para|paras|nos|ref|ann|hon)\.$"
)
_REFERENCE = regex.compile(r"\S{0,30}[\d/]")
_PROVISION = regex.compile(r"\W*\d{1,3}-?[A-Z]{1,2}\. ")
_CLAUSE = regex.compile(r"\W*(?:\(\w{1,4}\)|Explanation\b|Provided\b)")
_QUOTE = regex.compile(r"[“”]|’’")


@dataclass(frozen=True)
class Sentence:
    text: str
    start: int
    end: int
    page: int | None
    kind: Kind = "body"


@dataclass(frozen=True)
class Order:
    name: str
    text: str  # what the sentences' offsets count in
    sentences: list[Sentence]


def language_of(texts: Sequence[str]) -> str | None:
    """By its script. Orders in any language quote English, so a fifth in another script decides."""
    letters = count_letters(" ".join(texts[:: len(texts) // 200 + 1])[:100_000])
    others = (script for script, count in letters.most_common() if script != "Latin" and count > letters.total() / 5)
    script = next(others, "Latin")
    return next((code for code, language in LANGUAGES.items() if language.script == script), None)


def _quotations(layout: Layout) -> Iterator[tuple[int, int]]:
    """One that is left open ends at the order's next numbered paragraph. It counts only if it began a paragraph."""
    opened: list[int] = []
    number, starts = 0, {piece.start for piece in layout.paragraphs}
    for piece in layout.paragraphs:
        found = regex.match(r"(\d{1,3})\.\s", layout.text, pos=piece.start)
        if found and (not opened or 0 < int(found[1]) - number <= 2):  # a quotation has numbers of its own
            yield from ((own, piece.start) for own in opened if own in starts)
            opened, number = [], int(found[1])
        for mark in _QUOTE.finditer(layout.text, piece.start, piece.end):
            if mark[0] == "“":
                opened.append(mark.start())
            elif opened:
                yield opened.pop(), mark.end()


def _spans(layout: Layout) -> Iterator[Piece]:
    text, quoted = layout.text, bytearray(len(layout.text) + 1)
    for start, end in _quotations(layout):
        if end - start < (_LONGEST_LAW if _LAW.match(text, start) else _LONGEST_QUOTATION):
            quoted[start + 1 : end] = b"\1" * (end - start - 1)
    last, in_provision = None, False
    for piece in layout.paragraphs:
        goes_on = in_provision and bool(_CLAUSE.match(text, piece.start))
        in_provision = goes_on or bool(_PROVISION.match(text, piece.start))
        own = text[piece.start : piece.end]
        for start, end in [(0, len(own))] if in_provision or piece.kind != "body" else sentence_spans(own):
            now = Piece(piece.start + start, piece.start + end, piece.kind)
            before = text[max(last.start, last.end - 12) : last.end] if last else ""
            is_reference = before[-4:].lower() in (" no.", "(no.") and _REFERENCE.match(text, now.start)
            is_cut_short = start and (is_reference or _ABBREVIATION.search(before) or NUMBERED.fullmatch(f"{before} "))
            if last and (goes_on or quoted[now.start] or is_cut_short):
                last = Piece(last.start, now.end, "body")
                continue
            if last:
                yield last
            last = now
    if last:
        yield last


def _order(name: str, layout: Layout) -> Order:
    starts, sentences = [start for start, _ in layout.pages], []
    for start, end, kind in _spans(layout):
        page = layout.pages[bisect_right(starts, start) - 1][1] if starts else None
        sentences.append(Sentence(layout.text[start:end], start, end, page, kind))
    return Order(name, layout.text, sentences)


def order_of_rows(name: str, rows: Sequence[str]) -> Order:
    """Its text is the rows, one on each line."""
    sentences, start = [], 0
    for row in rows:
        sentences.append(Sentence(row, start, start + len(row), None))
        start += len(row) + 1
    return Order(name, "\n".join(rows), sentences)


def _checked(order: Order, where: object) -> Order:
    if not regex.search(r"\p{L}", order.text):
        raise UserError(f"{where}: has no text.")
    if len(order.sentences) > MAX_SENTENCES:
        raise UserError(f"{where}: is over the limit of {MAX_SENTENCES:,} sentences. Cut it into parts.")
    return order


def order_of_text(text: str, name: str = "order") -> Order:
    return _checked(_order(name, text_layout(text)), name)


def order_of_pages(file: Location, pages: "Sequence[Page]", language: str) -> Order:
    return _checked(_order(file.name, pdf_layout(file, pages, language)), file)


def read_order(file: str | os.PathLike[str], language: str = "en") -> Order:
    """`language` matters only to OCR."""
    place = Location.of(file)
    if place.suffix not in ORDER_SUFFIXES:
        raise UserError(f"{place}: is not of a kind that can be read. Use one of: {' '.join(sorted(ORDER_SUFFIXES))}")
    if place.suffix in TABLE_SUFFIXES:
        rows = read_fields(place, {"sentence": SENTENCE_COLUMNS}, ["sentence"])
        return _checked(order_of_rows(place.name, [row["sentence"] for row in rows]), place)
    if place.suffix in TEXT_SUFFIXES:
        return _checked(_order(place.name, text_layout(place.read_text(MAX_ORDER_BYTES))), place)
    from sandarbha.documents.reader import get_engine, read_pages

    return order_of_pages(place, list(read_pages(place, get_language(language), get_engine("tesseract"))), language)
