"""Cutting a text into verses by its own marks."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import regex

from sandarbha.files.digest import record_text
from sandarbha.text.sentences import split_sentences

MAX_PASSAGE_CHARACTERS = 600

_NUMBER = r"\d{1,4}(?:[.,]\d{1,4}){0,4}"
_LEVELS = r"\d{1,4}(?:[.,]\d{1,4}){1,4}"
_WORK = r"(?P<work>\p{Lu}\p{Latin}{0,15})\.? ?"
_CITED = rf"(?<![\p{{L}}\d])(?P<work>\p{{Latin}}[\p{{Latin}}\d]{{0,15}})_(?P<number>{_NUMBER})[a-h*]{{0,2}}(?:/\d\b)?"
_BARS = r"(?:॥|[।|/] ?[।|/]|\.\.(?= ?\d))"
_BAR = r"[।॥|/.—]"
_VERSE_END = regex.compile(
    rf"(?:{_BAR}{{1,3}} ?)?[(\[]?{_CITED}[)\]]?(?: ?{_BAR}{{1,3}})?"
    rf"|(?:{_BARS}|[।|—(\[]) ?(?P<number>{_NUMBER})(?:-\d{{1,4}})? ?(?:{_BAR}{{1,3}}|[)\]]|$)"
    rf"|{_BARS} ?{_WORK}(?P<number>{_LEVELS}) ?(?:{_BAR}{{1,3}}|$)"
    rf"|{_BARS}"
)
_OPENING = rf"(?:{_CITED}|(?:(?:{_WORK})?(?P<number>{_LEVELS})|(?P<number>\d{{8}}))[a-hA-H]{{0,2}})[:/]?"
_VERSE_START = regex.compile(rf"{_OPENING} +(?=\S*\p{{L}})")
_DOUBLE_BAR = regex.compile(rf"{_BARS}|_\d|[।|—] ?{_NUMBER} ?[।|—]")
_LETTER = regex.compile(r"\p{L}")
_MARK_ALONE = regex.compile(rf"{_OPENING}$")
_NUMBERED = regex.compile(rf"(?<={_BARS} ?)\d{{1,4}}(?P<more>\\?-\d{{1,4}}){{0,3}}")
COLOPHON = regex.compile(r"(?i)\W*(?:iti|इति) .*(?:dhy[āa]a?ya|ध्याय|sarga|सर्ग)[ḥh:ः][\W\d]*")


@dataclass(frozen=True)
class Passage:
    text: str
    reference: str = ""  # as the text gives it, in ASCII digits
    translation: str = ""

    def key_text(self) -> str:
        """Spell this record for `digest`."""
        return record_text("Passage", text=self.text, reference=self.reference, translation=self.translation)


def ascii_digits(text: str) -> str:
    return "".join(str(unicodedata.digit(own)) if own.isdigit() else own for own in text)


def _reference(mark: regex.Match[str]) -> str:
    number = regex.sub(r"^(\d\d)(\d{3})(\d{3})$", r"\1.\2.\3", ascii_digits(mark["number"] or ""))  # as BORI's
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
        if mark := _VERSE_START.match(line) or _MARK_ALONE.match(line):
            reference, line = _reference(mark), line[mark.end() :]
        parts.append((reference, line))
    return [
        Passage(" ".join(line for _, line in own).strip(), mark) for mark, own in groupby(parts, lambda part: part[0])
    ]


def _marked_at_end(lines: list[str]) -> list[Passage]:
    passages: list[Passage] = []
    text, start = " ".join(f"{line} ॥" if COLOPHON.fullmatch(line) else line for line in lines), 0
    # A dash parts chapter from verse if most numbers have one. Otherwise it gives a range of verses.
    if 2 * sum(dashed := [bool(own["more"]) for own in _NUMBERED.finditer(text)]) > max(len(dashed), 2):
        text = _NUMBERED.sub(lambda own: regex.sub(r"\\?-", ".", own[0]), text)
    for mark in _VERSE_END.finditer(text):
        verse, start = text[start : mark.start()].lstrip(" ।|/"), mark.end()
        if _LETTER.search(verse):
            passages.append(Passage(verse.strip(), _reference(mark)))
        elif passages and len(_reference(mark)) > len(passages[-1].reference):
            passages[-1] = replace(passages[-1], reference=_reference(mark))
    return [*passages, Passage(text[start:].strip())]


def lines_of(text: str) -> list[str]:
    return list(filter(None, (" ".join(line.split()) for line in unicodedata.normalize("NFC", text).splitlines())))


def has_verse_mark(line: str) -> bool:
    return bool(_DOUBLE_BAR.search(line) or _VERSE_START.match(line))


def split_verses(lines: list[str]) -> list[Passage]:
    """A text with no verse marks has a passage on each line."""
    alone = [_MARK_ALONE.match(line) is not None for line in lines]
    are_above = sum(alone) > len(lines) / 10 and not alone[-1]
    if are_above or sum(_VERSE_START.match(line) is not None for line in lines) > len(lines) / 3:
        return fitted(_marked_at_start(lines))
    if sum(len(_DOUBLE_BAR.findall(line)) for line in lines if "://" not in line) > len(lines) / 10:
        return fitted(_marked_at_end(lines))
    return fitted([Passage(line) for line in lines])
