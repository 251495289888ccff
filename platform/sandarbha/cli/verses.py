"""Print hits and verses on a terminal, for a reader who may know no Sanskrit."""

import re
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from typer import style

if TYPE_CHECKING:
    from sandarbha.retrieval import Hit, Reading, SearchedWord, Verse

_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # in a document, these could drive the terminal
_INDENT, _LABEL_COLUMNS = " " * 5, 9
_MIN_COLUMNS, _DEFAULT_COLUMNS = 40, 120
_GAP = "  "  # between the columns of a gloss
_CONTEXT_OFFERED = 3


def plain(text: str) -> str:
    """Blank a text's control characters."""
    return _CONTROL_CHARACTER.sub(" ", text)


def _marked(text: str, marks: Sequence[tuple[int, int]]) -> str:
    """Blank a text's control characters, and highlight its marked spans: in colour on a terminal, else with `**`."""
    text = plain(text)
    for start, end in reversed(marks):
        word = style(text[start:end], fg="yellow", bold=True) if sys.stdout.isatty() else f"**{text[start:end]}**"
        text = text[:start] + word + text[end:]
    return text


def _columns() -> int:
    """The room that a line has after its label."""
    return max(shutil.get_terminal_size((_DEFAULT_COLUMNS, 0)).columns, _MIN_COLUMNS) - len(_INDENT) - _LABEL_COLUMNS


def _labelled(label: str, text: str) -> str:
    return f"{_INDENT}{label:<{_LABEL_COLUMNS}}{text}".rstrip()


def _matched(verse: "Verse") -> str:
    """Each query word with the written words that answer it, or with the very parts if the gloss shows them."""
    from sandarbha.text.english import stem

    parts_by_start = {gloss.start: gloss.parts for gloss in verse.glosses}
    written: dict[str, dict[str, None]] = {}
    for match in verse.matches:
        parts = parts_by_start.get(match.start, [])
        parts = [part for part in parts if stem(part.english) == stem(match.word)] or parts
        word = "-".join(part.text for part in parts) or verse.text[match.start : match.end]
        if word.casefold() != match.word.casefold():
            written.setdefault(match.word, {})[word] = None
    return plain("; ".join(f"{query_word} = {', '.join(words)}" for query_word, words in written.items()))


def _gloss_lines(verse: "Verse") -> Iterator[str]:
    """The verse's parts in rows, each above its English. A hyphen joins the parts of one written word."""
    rows = [["", ""]]
    for gloss in verse.glosses:
        for count, part in enumerate(gloss.parts, 1):
            cells = part.text + "-" * (count < len(gloss.parts)), plain(part.english) or "?"
            width = max(map(len, cells))
            if rows[-1][0] and len(rows[-1][0]) + width > _columns():
                rows.append(["", ""])
            rows[-1] = [row + cell.ljust(width) + _GAP for row, cell in zip(rows[-1], cells, strict=True)]
    for words, english in rows if verse.glosses else ():
        yield _labelled("Words", words)
        yield _labelled("Gloss", style(english.rstrip(), fg="cyan") if sys.stdout.isatty() else english)


def _print_verse(verse: "Verse", is_focus: bool = False) -> None:
    print(f"{' > ' if is_focus else '   '}[{plain(verse.locator)}] {_marked(verse.text, verse.marks)}")
    if verse.translation:
        note = " (machine-translated)" if verse.machine_translated else ""
        print(_labelled("English", _marked(verse.translation, verse.translation_marks) + note))
    for number, line in enumerate(textwrap.wrap(_matched(verse), _columns())):
        print(_labelled("" if number else "Matched", line))
    for line in _gloss_lines(verse):
        print(line)


def _read_command(index: str, reference: str) -> str:
    return plain(f"sandarbha read {shlex.quote(index)} {shlex.quote(reference)}")


def word_notes(words: Sequence["SearchedWord"]) -> Iterator[str]:
    """Say how a query's words were searched for, where that is not as they were typed."""
    for word in words:
        others = [other for other in (*word.spellings, *word.related) if other.casefold() != word.word.casefold()]
        offer = f" Did you mean {' or '.join(word.suggestions)}?" if word.suggestions else ""
        if not word.found:
            yield plain(f"{word.word}: not found.{offer}")
        elif others:
            yield plain(f"{word.word}: searched as {', '.join(others)}.{offer}")
        elif offer:
            yield plain(f"{word.word}:{offer}")


def print_hits(hits: Sequence["Hit"], first_rank: int, index: str, notes: Sequence[str]) -> None:
    """Print hits, and then the notes and how to read on, since a terminal is left showing the end."""
    for rank, hit in enumerate(hits, first_rank):
        score = f"  (score {hit.score:.2f}{', weak' if hit.weak else ''})" if hit.score or hit.weak else ""
        print(plain(f"{rank}. {hit.id}  {hit.title}".strip()) + score)
        if hit.unmatched:
            print(plain(f"   Not matched: {', '.join(hit.unmatched)}"))
        for verse in hit.verses:
            _print_verse(verse)
        print(f"   {plain(hit.note)}\n" if hit.note else "")
    if not hits:
        print("No more documents match." if first_rank > 1 else "No document matches.")
    elif first_rank == 1 and hits[0].weak:
        print("Even the best hit is weak, so these texts may not answer the question.")
    for note in notes:
        print(note)
    if hits and hits[0].verses:
        print(f"Read on: {_read_command(index, hits[0].verses[0].locator)} --context {_CONTEXT_OFFERED}")
    elif hits:
        print(f"Read on: {_read_command(index, hits[0].id)}")


def print_reading(reading: "Reading", index: str, notes: Sequence[str]) -> None:
    """Print verses, and then how to cite them and to read on. An arrow marks those that were asked for."""
    print(plain(f"{reading.id}  {reading.title}".strip()), end="\n\n")
    focus = set(reading.focus)
    asked = [verse for verse in reading.verses if verse.position in focus]
    for verse in reading.verses:
        _print_verse(verse, verse.position in focus and len(asked) < len(reading.verses))
        if verse.glosses or verse.translation or verse is reading.verses[-1]:
            print()
    for note in filter(None, (plain(reading.note), *notes)):
        print(note)
    if asked:
        citations = dict.fromkeys(verse.citation for verse in (asked[0], asked[-1]))
        print(f"Cite as: {plain(' to '.join(citations))}")
    whole = reading.id if len(reading.verses) < reading.length else None
    for label, reference in (("Whole chapter", whole), ("Previous", reading.previous), ("Next", reading.next)):
        if reference:
            print(f"{label}: {_read_command(index, reference)}")
