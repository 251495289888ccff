"""Split a text into verses by the marks that it has.

Editions put a verse's reference either before it (`1.1a rāmo rājā`) or after it, among the bars (dandas) that end it
(`rāmo rājā // 1.1 //`). The style is chosen for the whole text, by how many lines have each kind of mark.
"""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import regex

from sandarbha.files.digest import record_text
from sandarbha.text.sentences import split_sentences

MAX_PASSAGE_CHARACTERS = 600  # a longer passage is split into pieces of about half this length
# A style of marking needs more than one mark in this many lines. Prose may open with a number, so that needs more.
_LINES_PER_MARK, _LINES_PER_OPENING_MARK = 10, 3

# Parts of patterns, with examples: a number (3, 1.2.3), one of several levels (1.2), a work's abbreviation (BhG),
# a citation (Ram_1.2.3a), a double bar (॥, ||, //) and a single bar or dash.
_NUMBER = r"\d{1,4}(?:[.,]\d{1,4}){0,4}"
_LEVELS = r"\d{1,4}(?:[.,]\d{1,4}){1,4}"
_WORK = r"(?P<work>\p{Lu}\p{Latin}{0,15})\.? ?"
_CITED = rf"(?<![\p{{L}}\d])(?P<work>\p{{Latin}}[\p{{Latin}}\d]{{0,15}})_(?P<number>{_NUMBER})[a-h*]{{0,2}}(?:/\d\b)?"
_BARS = r"(?:॥|[।|/] ?[।|/]|\.\.(?= ?\d))"
_BAR = r"[।॥|/.—]"
# The mark after a verse: `// Ram_1.2.3 //`, `॥ 12 ॥`, `|| BhG 1.1 ||`, or a bare `॥`.
_VERSE_END = regex.compile(
    rf"(?:{_BAR}{{1,3}} ?)?[(\[]?{_CITED}[)\]]?(?: ?{_BAR}{{1,3}})?"
    rf"|(?:{_BARS}|[।|—(\[]) ?(?P<number>{_NUMBER})(?:-\d{{1,4}})? ?(?:{_BAR}{{1,3}}|[)\]]|$)"
    rf"|{_BARS} ?{_WORK}(?P<number>{_LEVELS}) ?(?:{_BAR}{{1,3}}|$)"
    rf"|{_BARS}"
)
# The reference before a verse: `BhP_1.1.1`, `Manu1.1a/` or `01002001a`.
_OPENING = rf"(?:{_CITED}|(?:(?:{_WORK})?(?P<number>{_LEVELS})|(?P<number>\d{{8}}))[a-hA-H]{{0,2}})[:/]?"
_VERSE_START = regex.compile(rf"{_OPENING} +(?=\S*\p{{L}})")
_END_MARK_HINT = regex.compile(rf"{_BARS}|_\d|[।|—] ?{_NUMBER} ?[।|—]")
_LETTER = regex.compile(r"\p{L}")
_MARK_ALONE = regex.compile(rf"{_OPENING}$")
# A number after a double bar. `more` is set if it has a dash, as in `॥ 2-1 ॥`.
_NUMBER_AFTER_BARS = regex.compile(rf"(?<={_BARS} ?)\d{{1,4}}(?P<more>\\?-\d{{1,4}}){{0,3}}")
# The line that closes a chapter: "iti ... adhyāyaḥ", "thus ends the ... chapter".
COLOPHON = regex.compile(r"(?i)\W*(?:iti|इति) .*(?:dhy[āa]a?ya|ध्याय|sarga|सर्ग)[ḥh:ः][\W\d]*")


@dataclass(frozen=True)
class Passage:
    """A verse, a line, or a piece of a long one: the unit that a search shows."""

    text: str
    reference: str = ""  # the verse's number as the text gives it, in ASCII digits
    translation: str = ""  # in English

    def key_text(self) -> str:
        """Spell this record for `digest`."""
        return record_text("Passage", text=self.text, reference=self.reference, translation=self.translation)


def ascii_digits(text: str) -> str:
    """Replace the digits of any script with 0-9."""
    return "".join(str(unicodedata.digit(character)) if character.isdigit() else character for character in text)


def _reference(mark: regex.Match[str]) -> str:
    """The reference in a verse mark. Eight digits are book, chapter and verse, as in the BORI Mahabharata."""
    number = regex.sub(r"^(\d\d)(\d{3})(\d{3})$", r"\1.\2.\3", ascii_digits(mark["number"] or ""))
    return f"{mark['work']}_{number}" if mark["work"] else number


def _pieces(text: str) -> Iterator[str]:
    """Split a text that is too long for one passage: between sentences if possible, else between words."""
    piece, half = "", MAX_PASSAGE_CHARACTERS // 2
    for sentence in split_sentences(text) if len(text) > MAX_PASSAGE_CHARACTERS else [text]:
        for part in regex.findall(rf"(?s)\S.{{0,{MAX_PASSAGE_CHARACTERS - 1}}}(?!\S)|\S{{1,{half}}}", sentence):
            if piece and len(piece) + len(part) > half:
                yield piece
                piece = ""
            piece = f"{piece} {part}".strip()
    yield piece


def split_long_passages(passages: list[Passage]) -> list[Passage]:
    """Split the passages that are over the length limit, and drop those that have no letters."""
    return [replace(whole, text=piece) for whole in passages for piece in _pieces(whole.text) if _LETTER.search(piece)]


def _split_at_opening_marks(lines: list[str]) -> list[Passage]:
    """Group lines into verses, where each line opens with its verse's reference or continues the line before."""
    labelled_lines, reference = [], ""
    for line in lines:
        if mark := _VERSE_START.match(line) or _MARK_ALONE.match(line):
            reference, line = _reference(mark), line[mark.end() :]
        labelled_lines.append((reference, line))
    verses = groupby(labelled_lines, lambda labelled: labelled[0])
    return [Passage(" ".join(line for _, line in verse).strip(), reference) for reference, verse in verses]


def _split_at_end_marks(lines: list[str]) -> list[Passage]:
    """Cut the text after each end mark. Of several marks in a row, the longest reference is the verse's."""
    passages: list[Passage] = []
    text = " ".join(f"{line} ॥" if COLOPHON.fullmatch(line) else line for line in lines)
    # A dash separates chapter from verse if most numbers have one. Otherwise it gives a range of verses.
    have_dashes = [bool(number["more"]) for number in _NUMBER_AFTER_BARS.finditer(text)]
    if sum(have_dashes) > max(len(have_dashes) / 2, 1):
        text = _NUMBER_AFTER_BARS.sub(lambda number: regex.sub(r"\\?-", ".", number[0]), text)
    start = 0
    for mark in _VERSE_END.finditer(text):
        verse, start = text[start : mark.start()].lstrip(" ।|/"), mark.end()
        if _LETTER.search(verse):
            passages.append(Passage(verse.strip(), _reference(mark)))
        elif passages and len(_reference(mark)) > len(passages[-1].reference):
            passages[-1] = replace(passages[-1], reference=_reference(mark))
    return [*passages, Passage(text[start:].strip())]


def clean_lines(text: str) -> list[str]:
    """The lines of a text that are not blank, in NFC and with single spaces."""
    return list(filter(None, (" ".join(line.split()) for line in unicodedata.normalize("NFC", text).splitlines())))


def has_verse_mark(line: str) -> bool:
    """Whether a line opens with a reference or has a mark that ends a verse."""
    return bool(_END_MARK_HINT.search(line) or _VERSE_START.match(line))


def split_verses(lines: list[str]) -> list[Passage]:
    """Turn lines into passages, one for each verse. A text with no verse marks has a passage for each line."""
    are_marks = [_MARK_ALONE.match(line) is not None for line in lines]
    has_marks_above = sum(are_marks) > len(lines) / _LINES_PER_MARK and not are_marks[-1]
    if has_marks_above or sum(bool(_VERSE_START.match(line)) for line in lines) > len(lines) / _LINES_PER_OPENING_MARK:
        return split_long_passages(_split_at_opening_marks(lines))
    if sum(len(_END_MARK_HINT.findall(line)) for line in lines if "://" not in line) > len(lines) / _LINES_PER_MARK:
        return split_long_passages(_split_at_end_marks(lines))
    return split_long_passages([Passage(line) for line in lines])
