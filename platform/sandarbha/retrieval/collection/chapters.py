"""Cutting a whole work into chapters."""

from dataclasses import dataclass, replace

import regex

from sandarbha.errors import UserError
from sandarbha.retrieval.collection.verses import COLOPHON, Passage, ascii_digits, has_verse_mark, split_verses
from sandarbha.text.english import is_english
from sandarbha.text.romanisation import is_roman

_PATTERN_SECONDS = 1
_HEADER_LINES = 300
_TITLE_CHARACTERS = 120
_PREAMBLE = "0"

_FIRST_VERSE = regex.compile(r"\w_\d+[.,]\d|\w ?(?://|\|\||॥)$")
_SECTION = r"(?:adhy[āa]a?ya|sarga|अध्याय|सर्ग|chapter|canto)"
_HEADING = regex.compile(
    rf"(?i)#+ +\S.*|\W*(?:(?:atha|अथ) )?(?:{_SECTION}[ḥh:ः]? ?[-:.]? ?(?:\d+|[ivxlc]+\b).{{0,80}}"
    r"|\S{2,30}(?: ?['ऽ.]a?| a| अ)?(?:dhy[āa]a?ya|ध्याय|sarga|सर्ग)[ḥh:ः][\W\d]*|\S{2,30} (?:sarga|सर्ग)[ḥh:ः][\W\d]*)"
)


@dataclass(frozen=True)
class Chapter:
    name: str  # empty for a file that is one chapter
    title: str
    passages: list[Passage]


def without_header(lines: list[str]) -> list[str]:
    """GRETIL's files open with notes in English, which end before the first verse."""
    opening = lines[:_HEADER_LINES]
    if {"# Header", "# Text"} <= set(opening):
        return lines[opening.index("# Text") + 1 :]
    first = next((place for place, line in enumerate(opening) if _FIRST_VERSE.search(line)), 0)
    notes = [n for n, line in enumerate(lines[:first]) if "://" in line or (is_roman(line) and is_english(line))]
    return lines[notes[-1] + 1 :] if notes else lines


def _by_reference(passages: list[Passage]) -> list[Chapter]:
    """A colophon goes with the verse before it, and any other passage with no reference with the one after."""
    names = [regex.sub(r"(?:^|[.,_])[^.,_]*$", "", own.reference) for own in passages]
    names = [name if name[-1:].isdigit() else "" for name in names]
    for place in range(1, len(names)):
        if not names[place] and COLOPHON.fullmatch(passages[place].text):
            names[place] = names[place - 1]
    chapters: dict[str, list[Passage]] = {}
    current = next(filter(None, reversed(names)), "")
    for place in reversed(range(len(names))):
        names[place] = current = names[place] or current
    for name, passage in zip(names, passages, strict=True):
        chapters.setdefault(name, []).append(passage)
    return [Chapter(name, "", own) for name, own in chapters.items()]


def _numbered(chapters: list[Chapter]) -> list[Chapter]:
    """By their own numbers, if all have one. Where those start again, a book's number goes in front."""
    if not all(own.name for own in chapters):
        first = int(chapters[0].name != _PREAMBLE)
        return [replace(own, name=str(number)) for number, own in enumerate(chapters, first)]
    books: list[dict[str, Chapter]] = [{}]
    for own in chapters:
        if own.name in books[-1]:
            books.append({})
        books[-1][own.name] = own
    in_books = [replace(own, name=f"{n}.{own.name}") for n, book in enumerate(books, 1) for own in book.values()]
    return in_books if len(books) > 1 else chapters


def _by_heading(lines: list[str], pattern: str | None) -> list[Chapter]:
    try:
        own = regex.compile(pattern) if pattern else None
        marks = [own.search(line, timeout=_PATTERN_SECONDS) if own else _HEADING.fullmatch(line) for line in lines]
    except (regex.error, TimeoutError) as error:
        raise UserError(f"--split {pattern!r}: is not a pattern that can be used ({error}).") from None
    parts: list[tuple[str, str, list[str]]] = [(_PREAMBLE, "", [])]
    for line, mark in zip(lines, marks, strict=True):
        # A user's pattern may match every verse of a chapter.
        is_title = bool(mark) and len(line) <= _TITLE_CHARACTERS and not (pattern and has_verse_mark(line))
        number = mark and (mark if mark.re.groups else regex.search(r"(\d+(?:\.\d+)*)", line))
        name = ascii_digits(number[1] or "") if number else ""
        if mark and (is_title or not name or name != parts[-1][0]):
            above = "" if parts[-1][2] else parts[-1][1]  # such as a book's heading
            parts.append((name, ", ".join(filter(None, (above, line.strip("# ") * is_title))), []))
        if not is_title:
            parts[-1][2].append(line)
    chapters = (Chapter(name, title, split_verses(own)) for name, title, own in parts)
    return _numbered([chapter for chapter in chapters if chapter.passages])


def split_chapters(lines: list[str], pattern: str | None) -> list[Chapter]:
    """By the user's pattern, else by verse references, else by headings."""
    passages = split_verses(lines)
    chapters = [] if pattern else _by_reference(passages)
    if len(chapters) < 2:
        chapters = _by_heading(lines, pattern)
        is_invocation = len(chapters) == 2 and chapters[0].name == _PREAMBLE and len(chapters[0].passages) < 4
        if len(chapters) < 2 or (is_invocation and not pattern):
            return [Chapter("", "", passages)]
    return chapters
