"""Split a whole work, given as one file, into chapters. Each chapter becomes a document."""

from dataclasses import dataclass, replace

import regex

from sandarbha.errors import UserError
from sandarbha.retrieval.collection.verses import COLOPHON, Passage, ascii_digits, has_verse_mark, split_verses
from sandarbha.text.language_detection import is_english
from sandarbha.text.romanisation import is_roman

_PATTERN_TIMEOUT_SECONDS = 1  # for each line, since a user's pattern may backtrack without end
_MAX_HEADER_LINES = 300  # how far into a file the first verse is looked for
_MAX_TITLE_CHARACTERS = 120  # a longer line that opens a chapter is part of its text
_MAX_INVOCATION_PASSAGES = 3  # so few before a file's only heading are an opening prayer, not another chapter
_PREAMBLE = "0"  # the name of the chapter that holds what comes before the first heading

_FIRST_VERSE = regex.compile(r"\w_\d+[.,]\d|\w ?(?://|\|\||॥)$")
_SECTION = r"(?:adhy[āa]a?ya|sarga|अध्याय|सर्ग|chapter|canto)"
# A Markdown heading, "Chapter 3", or a Sanskrit one such as "atha prathamo 'dhyāyaḥ".
_HEADING = regex.compile(
    rf"(?i)#+ +\S.*|\W*(?:(?:atha|अथ) )?(?:{_SECTION}[ḥh:ः]? ?[-:.]? ?(?:\d+|[ivxlc]+\b).{{0,80}}"
    r"|\S{2,30}(?: ?['ऽ.]a?| a| अ)?(?:dhy[āa]a?ya|ध्याय|sarga|सर्ग)[ḥh:ः][\W\d]*|\S{2,30} (?:sarga|सर्ग)[ḥh:ः][\W\d]*)"
)


@dataclass(frozen=True)
class Chapter:
    """One chapter of a work, before it is given a document's id."""

    name: str  # such as `4.8` or `BhP_04.08`. Empty for a file that is one chapter
    title: str
    passages: list[Passage]


def without_header(lines: list[str]) -> list[str]:
    """Drop the English notes that come before the first verse in files from the GRETIL archive."""
    opening = lines[:_MAX_HEADER_LINES]
    if {"# Header", "# Text"} <= set(opening):
        return lines[opening.index("# Text") + 1 :]
    header = lines[: next((index for index, line in enumerate(opening) if _FIRST_VERSE.search(line)), 0)]
    notes = [index for index, line in enumerate(header) if "://" in line or (is_roman(line) and is_english(line))]
    return lines[notes[-1] + 1 :] if notes else lines


def _split_by_reference(passages: list[Passage]) -> list[Chapter]:
    """Group verses by their reference without its last number, so that 4.8.1 is in chapter 4.8.

    A colophon goes with the verse before it, and any other passage that has no reference with the verse after it.
    """
    names = [regex.sub(r"(?:^|[.,_])[^.,_]*$", "", passage.reference) for passage in passages]
    names = [name if name[-1:].isdigit() else "" for name in names]
    for index in range(1, len(names)):
        if not names[index] and COLOPHON.fullmatch(passages[index].text):
            names[index] = names[index - 1]
    next_name = next(filter(None, reversed(names)), "")
    for index in reversed(range(len(names))):
        names[index] = next_name = names[index] or next_name
    chapters = {name: Chapter(name, "", []) for name in dict.fromkeys(names)}
    for name, passage in zip(names, passages, strict=True):
        chapters[name].passages.append(passage)
    return list(chapters.values())


def _with_unique_names(chapters: list[Chapter]) -> list[Chapter]:
    """Number the chapters in order, unless all have numbers. Where those start again, put a book's number in front."""
    if not all(chapter.name for chapter in chapters):
        first_number = 0 if chapters[0].name == _PREAMBLE else 1
        return [replace(chapter, name=str(number)) for number, chapter in enumerate(chapters, first_number)]
    book, names_in_book, renamed = 1, set[str](), []
    for chapter in chapters:
        if chapter.name in names_in_book:
            book, names_in_book = book + 1, set()
        names_in_book.add(chapter.name)
        renamed.append(replace(chapter, name=f"{book}.{chapter.name}"))
    return renamed if book > 1 else chapters


def _split_by_heading(lines: list[str], pattern: str | None) -> list[Chapter]:
    """Start a chapter at each line that matches the user's `pattern` or, with none, looks like a heading.

    The chapter is named by the pattern's first group, or else by the first number in the line.
    """
    try:
        match = regex.compile(pattern).search if pattern else None
        marks = [match(line, timeout=_PATTERN_TIMEOUT_SECONDS) if match else _HEADING.fullmatch(line) for line in lines]
    except (regex.error, TimeoutError) as error:
        raise UserError(f"--split {pattern!r}: is not a pattern that can be used ({error}).") from None
    sections: list[tuple[str, str, list[str]]] = [(_PREAMBLE, "", [])]  # each has a name, a title and its lines
    for line, mark in zip(lines, marks, strict=True):
        last_name, last_title, last_lines = sections[-1]
        # A user's pattern may match every verse of a chapter. Such lines are text, and open a chapter only once.
        is_title = bool(mark) and len(line) <= _MAX_TITLE_CHARACTERS and not (pattern and has_verse_mark(line))
        number = mark and (mark if mark.re.groups else regex.search(r"(\d+(?:\.\d+)*)", line))
        name = ascii_digits(number[1] or "") if number else ""
        if mark and (is_title or not name or name != last_name):
            # A heading with no text under it, such as a book's, becomes part of the next title.
            titles = ("" if last_lines else last_title, line.strip("# ") if is_title else "")
            sections.append((name, ", ".join(filter(None, titles)), [] if is_title else [line]))
        else:
            last_lines.append(line)
    chapters = (Chapter(name, title, split_verses(body)) for name, title, body in sections)
    return _with_unique_names([chapter for chapter in chapters if chapter.passages])


def split_chapters(lines: list[str], pattern: str | None) -> list[Chapter]:
    """Split by the user's `pattern`, else by verse references, else by headings. Failing all, give one chapter."""
    passages = split_verses(lines)
    if not pattern and len(chapters := _split_by_reference(passages)) > 1:
        return chapters
    chapters = _split_by_heading(lines, pattern)
    has_one_heading = not pattern and len(chapters) == 2 and chapters[0].name == _PREAMBLE
    if len(chapters) < 2 or (has_one_heading and len(chapters[0].passages) <= _MAX_INVOCATION_PASSAGES):
        return [Chapter("", "", passages)]
    return chapters
