"""Cutting a text into verses by its own marks, and a whole work into chapters."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import regex

from sandarbha.errors import UserError
from sandarbha.text.english import is_english
from sandarbha.text.roman import is_roman
from sandarbha.text.sentences import split_sentences

MAX_PASSAGE_CHARACTERS = 600
_PATTERN_SECONDS = 1
_HEADER_LINES = 300

_NUMBER = r"\d{1,4}(?:[.,]\d{1,4}){0,4}"
_CITED = rf"(?<![\p{{L}}\d])(?P<work>\p{{Latin}}[\p{{Latin}}\d]{{0,15}})_(?P<number>{_NUMBER})[a-h*]{{0,2}}(?:/\d\b)?"
_BARS = r"(?:॥|[।|/] ?[।|/]|\.\.(?= ?\d))"
_BAR = r"[।॥|/.—]"
_VERSE_END = regex.compile(
    rf"(?:{_BAR}{{1,3}} ?)?[(\[]?{_CITED}[)\]]?(?: ?{_BAR}{{1,3}})?"
    rf"|(?:{_BARS}|[।|—(\[]) ?(?P<number>{_NUMBER})(?:-\d{{1,4}})? ?(?:{_BAR}{{1,3}}|[)\]]|$)"
    rf"|{_BARS}"
)
_VERSE_START = regex.compile(
    rf"(?:{_CITED}|(?P<number>\d{{1,4}}(?:[.,]\d{{1,4}}){{1,4}})[a-h]{{0,2}}):? +(?=\S*\p{{L}})"
)
_DOUBLE_BAR = regex.compile(rf"{_BARS}|_\d|[।|—] ?{_NUMBER} ?[।|—]")
_LETTER = regex.compile(r"\p{L}")
_SECTION = r"(?:adhy[āa]a?ya|sarga|अध्याय|सर्ग|chapter|canto)"
_HEADING = regex.compile(
    rf"(?i)#+ +\S.*|\W*(?:(?:atha|अथ) )?(?:{_SECTION}[ḥh:ः]? ?[-:.]? ?(?:\d+|[ivxlc]+\b).{{0,80}}"
    r"|\S{2,30}(?: ?['ऽ.]a?| a| अ)?(?:dhy[āa]a?ya|ध्याय|sarga|सर्ग)[ḥh:ः][\W\d]*|\S{2,30} (?:sarga|सर्ग)[ḥh:ः][\W\d]*)"
)


@dataclass(frozen=True)
class Passage:
    text: str
    reference: str = ""  # as the text gives it, in ASCII digits
    translation: str = ""


@dataclass(frozen=True)
class Chapter:
    name: str  # empty for a file that is one chapter
    title: str
    passages: list[Passage]


def _reference(mark: regex.Match[str]) -> str:
    number = "".join(str(unicodedata.digit(own)) if own.isdigit() else own for own in mark["number"] or "")
    return f"{mark['work']}_{number}" if mark["work"] else number


def _pieces(text: str) -> Iterator[str]:
    """Of a passage that is too long to be one: whole sentences, where they fit."""
    piece = ""
    for sentence in split_sentences(text) if len(text) > MAX_PASSAGE_CHARACTERS else [text]:
        for part in regex.findall(rf"(?s)\S.{{0,{MAX_PASSAGE_CHARACTERS - 1}}}(?!\S)|\S{{1,300}}", sentence):
            if piece and len(piece) + len(part) > MAX_PASSAGE_CHARACTERS / 2:
                yield piece
                piece = ""
            piece = f"{piece} {part}".strip()
    yield piece


def fitted(passages: list[Passage]) -> list[Passage]:
    return [replace(own, text=piece) for own in passages for piece in _pieces(own.text) if _LETTER.search(piece)]


def _marked_at_start(lines: list[str]) -> list[Passage]:
    """Each line opens with its verse's reference, or goes on from the line before."""
    parts, reference = [], ""
    for line in lines:
        if mark := _VERSE_START.match(line):
            reference, line = _reference(mark), line[mark.end() :]
        parts.append((reference, line))
    return [Passage(" ".join(line for _, line in own), mark) for mark, own in groupby(parts, lambda part: part[0])]


def _marked_at_end(lines: list[str]) -> list[Passage]:
    passages: list[Passage] = []
    text, start = " ".join(lines), 0
    for mark in _VERSE_END.finditer(text):
        verse, start = text[start : mark.start()].lstrip(" ।|/"), mark.end()
        if _LETTER.search(verse):
            passages.append(Passage(verse.strip(), _reference(mark)))
        elif passages and len(_reference(mark)) > len(passages[-1].reference):
            passages[-1] = replace(passages[-1], reference=_reference(mark))
    return [*passages, Passage(text[start:].strip())]


def lines_of(text: str) -> list[str]:
    return list(filter(None, (" ".join(line.split()) for line in unicodedata.normalize("NFC", text).splitlines())))


def split_verses(lines: list[str]) -> list[Passage]:
    """A text with no verse marks has a passage on each line."""
    if sum(_VERSE_START.match(line) is not None for line in lines) > len(lines) / 3:
        return fitted(_marked_at_start(lines))
    if sum(len(_DOUBLE_BAR.findall(line)) for line in lines if "://" not in line) > len(lines) / 10:
        return fitted(_marked_at_end(lines))
    return fitted([Passage(line) for line in lines])


def without_header(lines: list[str]) -> list[str]:
    """GRETIL's files open with notes in English, which end before the first verse reference."""
    first = next((place for place, line in enumerate(lines[:_HEADER_LINES]) if regex.search(r"\w_\d+[.,]\d", line)), 0)
    notes = [
        place
        for place, line in enumerate(lines[:first])
        if line.lower() == "# text" or "://" in line or (is_roman(line) and is_english(line))
    ]
    return lines[notes[-1] + 1 :] if notes else lines


def _by_reference(passages: list[Passage]) -> list[Chapter]:
    """A passage with no reference, such as a heading, goes with the verse after it."""
    names = [regex.sub(r"(?:^|[.,_])[^.,_]*$", "", own.reference) for own in passages]
    names = [name if name[-1:].isdigit() else "" for name in names]
    chapters: dict[str, list[Passage]] = {}
    current = next(filter(None, reversed(names)), "")
    for place in reversed(range(len(names))):
        names[place] = current = names[place] or current
    for name, passage in zip(names, passages, strict=True):
        chapters.setdefault(name, []).append(passage)
    return [Chapter(name, "", own) for name, own in chapters.items()]


def _by_heading(lines: list[str], pattern: str | None) -> list[Chapter]:
    try:
        own = regex.compile(pattern) if pattern else None
        marks = [own.search(line, timeout=_PATTERN_SECONDS) if own else _HEADING.fullmatch(line) for line in lines]
    except (regex.error, TimeoutError) as error:
        raise UserError(f"--split {pattern!r}: is not a pattern that can be used ({error}).") from None
    parts: list[tuple[str, str, list[str]]] = [("0", "", [])]
    for line, mark in zip(lines, marks, strict=True):
        name = (mark[1] if mark.re.groups else None) or str(len(parts)) if mark else ""
        if mark and name != parts[-1][0]:
            parts.append((name, "", []))
        if mark and not parts[-1][1] and not parts[-1][2] and len(line) <= 120 and not _is_verse(line, pattern):
            parts[-1] = (name, line.strip("# "), [])
        else:
            parts[-1][2].append(line)
    chapters = (Chapter(name, title, split_verses(own)) for name, title, own in parts)
    return [chapter for chapter in chapters if chapter.passages]


def _is_verse(line: str, pattern: str | None) -> bool:
    """A user's pattern may match a line of the text itself."""
    return bool(pattern and (_DOUBLE_BAR.search(line) or _VERSE_START.match(line)))


def split_chapters(lines: list[str], pattern: str | None) -> list[Chapter]:
    """By the user's pattern, else by verse references, else by headings."""
    passages = split_verses(lines)
    chapters = [] if pattern else _by_reference(passages)
    if len(chapters) < 2:
        chapters = _by_heading(lines, pattern)
        if len(chapters) < 2 or (not pattern and len(chapters) == 2 and chapters[0].name == "0"):
            return [Chapter("", "", passages)]
    return chapters
