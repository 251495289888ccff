"""An order's paragraphs, headings and tables, without its running heads."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, NamedTuple

import regex

from sandarbha.errors import UserError
from sandarbha.files.location import Location
from sandarbha.text.languages import get_language
from sandarbha.text.normalisation import match_key
from sandarbha.text.sentences import split_sentences

if TYPE_CHECKING:
    from sandarbha.documents.records import Page

log = logging.getLogger(__name__)

NUMBERED = regex.compile(r"\W?(?:\d{1,3}(?:\.\d{1,2})*|[a-zA-Z]|[ivxIVX]{1,5})[.)]\s")
_PAGE_NUMBER = regex.compile(r"(?i)\W*page \d+(?: of \d+)?\W*")
_CLOSED = regex.compile(r"""[.!?।॥…:;][\s\-–—"'”’)\]]*$""")
_MARGIN = 0.18  # of the page's height
_MARGIN_LINES = 3
_FULL_LINE = 55  # characters. A shorter line with no stop was ended on purpose
_WIDEST_WRAP = 130
_LONGEST_HEADING = 200
_STRAY_CELLS = 3
_JOINING_WORDS = frozenset("a an the of to in on and that was is by for with has".split())


class Piece(NamedTuple):
    start: int
    end: int
    kind: Literal["body", "heading", "table"]


class Layout(NamedTuple):
    text: str
    paragraphs: list[Piece]
    pages: list[tuple[int, int]]  # where each starts in the text, and its number


def _key(text: str) -> str:
    """Without a page number. Other figures stay, so that two penalties are never taken for one running head."""
    return match_key(regex.sub(r"(?i)\bpage \d+|\b\d{1,4} of \d{1,3}\b|^\W*\d{1,4}\b|(?<![\d,.])\d{1,4}\s*$", "", text))


def _running(margins: Sequence[Iterable[str]]) -> set[str]:
    """The keys of what comes again in the margins of many pages."""
    pages: dict[str, int] = defaultdict(int)
    for texts in margins:
        for key in set(map(_key, texts)):
            pages[key] += 1
    return {key for key, count in pages.items() if len(key) > 8 and count >= max(2, 0.4 * len(margins))}


def _is_capitals(text: str) -> bool:
    return text.isupper() and sum(map(str.isalpha, text)) > 3


def _runs_on(before: str, after: str, is_wrapped: bool) -> bool:
    """Whether a line or block goes on from the one before."""
    if NUMBERED.match(after):
        return False
    if _CLOSED.search(before[-12:]):  # the stop may be an initial's
        return after[0].islower() if before[-1] != "." else len(split_sentences(f"{before[-60:]} {after[:20]}")) == 1
    is_full = is_wrapped and len(before) > _FULL_LINE and _is_capitals(before) == _is_capitals(after)
    return after[0].islower() or is_full


def _joined(text: str, pieces: Iterable[Piece], is_wrapped: bool) -> list[Piece]:
    paragraphs: list[Piece] = []
    line = ""
    for piece in pieces:
        last, own = paragraphs[-1] if paragraphs else None, text[piece.start : piece.end]
        is_apart = last is not None and text.count("\n", last.end, piece.start) > 1 and not own[0].islower()
        may_join = last is not None and "table" not in (last.kind, piece.kind) and not (is_apart and _is_capitals(own))
        if last and may_join and _runs_on(line, own, is_wrapped and not is_apart):
            paragraphs[-1] = Piece(last.start, piece.end, "body")
        else:
            paragraphs.append(piece)
        line = own

    def kind(piece: Piece) -> Literal["body", "heading", "table"]:
        own = text[piece.start : piece.end]
        is_open = not _CLOSED.search(own[-12:]) and not NUMBERED.match(own)
        is_short = len(own) < (_LONGEST_HEADING if piece.kind == "heading" else _FULL_LINE)
        is_heading = _is_capitals(own) or (is_open and is_short) or (len(own) < 20 and own.endswith(":"))
        return "table" if piece.kind == "table" else "heading" if is_heading else "body"

    return [piece._replace(kind=kind(piece)) for piece in paragraphs]


def _is_row(line: str) -> bool:
    """Justified prose has wide gaps too, but its cells would be small words."""
    mark = NUMBERED.match(line)
    cells = regex.split(r"\t\s*| {3,}| \| ", line[mark.end() if mark else 0 :].strip())
    return len(cells) > 2 and not _JOINING_WORDS.intersection(cells)


def text_layout(text: str) -> Layout:
    """A form feed ends a page. Running heads become spaces, so that offsets hold for the text as it was given."""
    pages = [
        list(regex.finditer(r"\S[^\r\n\f]*", text, pos=own.start(), endpos=own.end()))
        for own in regex.finditer(r"[^\f]*\f?", text)
        if own[0]
    ]
    margins = [lines[:_MARGIN_LINES] + lines[-_MARGIN_LINES:] for lines in pages]
    running, characters, pieces = _running([[line[0] for line in own] for own in margins]), list(text), []
    for number, (lines, margin) in enumerate(zip(pages, margins, strict=True), 1):
        for line in lines:
            is_head = len(pages) > 1 and line in margin and (_key(line[0]) in running or line[0].strip() == str(number))
            if is_head or _PAGE_NUMBER.fullmatch(line[0]):
                characters[line.start() : line.end()] = " " * len(line[0])
            else:
                kind: Literal["body", "table"] = "table" if _is_row(line[0]) else "body"
                pieces.append(Piece(line.start(), line.start() + len(line[0].rstrip()), kind))
    starts = [0, *(found.end() for found in regex.finditer("\f", text))]
    is_wrapped = sum(piece.end - piece.start > _WIDEST_WRAP for piece in pieces) <= len(pieces) / 20
    paragraphs = _whole_tables(text := "".join(characters), _joined(text, pieces, is_wrapped))
    return Layout(text, paragraphs, [(start, n) for n, start in enumerate(starts, 1)] if len(starts) > 1 else [])


def _whole_tables(text: str, pieces: Sequence[Piece]) -> list[Piece]:
    """Cells make one table, with the few stray lines between them."""
    whole: list[Piece] = []
    for piece in pieces:
        tables = [n for n in range(max(0, len(whole) - _STRAY_CELLS - 1), len(whole)) if whole[n].kind == "table"]
        between = [text[own.start : own.end] for own in whole[tables[-1] + 1 :]] if tables else []
        if piece.kind == "table" and tables and not any(len(own) > 100 or NUMBERED.match(own) for own in between):
            whole[tables[-1] :] = [Piece(whole[tables[-1]].start, piece.end, "table")]
        else:
            whole.append(piece)
    return whole


def _without_running_heads(pages: "Sequence[Page]") -> "list[Page]":
    """The page reader looks only at a page's outermost line, and orders often have a foot above the page number."""
    margins = [[own for own in page.blocks if not _MARGIN < own.height_on_page < 1 - _MARGIN] for page in pages]
    running = _running([[" ".join(block.lines) for block in own] for own in margins])
    return [
        replace(page, blocks=[b for b in page.blocks if b not in margin or _key(" ".join(b.lines)) not in running])
        for page, margin in zip(pages, margins, strict=True)
    ]


def pdf_layout(file: Location, pages: "Sequence[Page]", language: str) -> Layout:
    """Its text has a block of the page on each line."""
    from sandarbha.documents.layout.assemble import assemble
    from sandarbha.documents.reader import language_problem
    from sandarbha.documents.records import UNREADABLE

    document = assemble(pages := _without_running_heads(pages))
    if doubt := language_problem(document, pages, get_language(language)):
        raise UserError(f"{file}: {doubt}. Give its --language, and a model that was trained on it.")
    if unread := sorted({own.places[0].page or 0 for own, why in document.set_aside if why == UNREADABLE}):
        log.warning("%s: OCR could not read some lines, on pages %s.", file, ", ".join(map(str, unread)))
    pieces, starts, start = [], [], 0
    for own in document.paragraphs:
        pieces.append(Piece(start, start + len(own.text), "body" if own.kind == "box" else own.kind))
        starts += [(start + seam, place.page or 1) for seam, place in zip([0, *own.seams], own.places, strict=False)]
        start += len(own.text) + 1
    text = "\n".join(own.text for own in document.paragraphs)
    return Layout(text, _whole_tables(text, _joined(text, pieces, is_wrapped=True)), starts)
