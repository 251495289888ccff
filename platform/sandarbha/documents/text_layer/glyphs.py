"""The words of a PDF's text layer, put together from the positions of its glyphs."""

import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import playa
import regex
from playa.pdftypes import PDFObject
from playa.utils import decode_text

from sandarbha.documents.records import Word

MAX_GLYPHS = 200_000
_BOLD = regex.compile("bold|black|heavy|demi", regex.IGNORECASE)
_MARK = regex.compile(r"[\p{M}\u200c\u200d]")
_INVISIBLE_MODES = (3, 7)

logging.getLogger("playa").setLevel(logging.ERROR)


class Layer(NamedTuple):
    words: list[Word]
    fault: str = ""  # why there are none


@dataclass(slots=True)
class _Run:
    """A glyph, the glyphs of one syllable, or a word in the making."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    font: str
    is_bold: bool
    is_usable: bool


def _actual_text(value: PDFObject) -> str:
    text = playa.resolve(value)
    return decode_text(text) if isinstance(text, bytes) else "\ufffd"


def _syllables(page: playa.Page) -> Iterator[_Run]:
    """Glyphs, except that those under one ActualText mark, which gives their logical order, come as one."""
    current, open_mark = None, None
    for text in page.texts:
        mark = next((mark for mark in reversed(text.mcstack) if "ActualText" in mark.props), None)
        mode = text.gstate.render_mode
        for glyph in text:
            a, b, c, d, x, y = glyph.matrix
            right = x + glyph.displacement[0]
            if current and mark is not None and mark is open_mark and abs(y - current.baseline) < current.size:
                current.left, current.right = min(current.left, x), max(current.right, right)
                continue
            if current:
                yield current
            if mark is None:
                letters = glyph.text or "\ufffd"
            else:
                letters = "" if mark is open_mark else _actual_text(mark.props["ActualText"])
            is_level = a > 0 and abs(b) < 0.05 * a
            is_bold = mode == 2 or _BOLD.search(glyph.fontname) is not None
            size = glyph.size if glyph.font.__class__.__name__ == "Type3Font" else math.hypot(c, d)
            usable = is_level and mode not in _INVISIBLE_MODES and size > 0
            current, open_mark = _Run(letters, x, right, y, size, glyph.fontname, is_bold, usable), mark
    if current:
        yield current


def _printed_once(runs: list[_Run]) -> Iterator[_Run]:
    """Some programs make bold by printing the text again, slightly moved."""
    seen: dict[tuple[str, int, int], list[_Run]] = {}
    for run in runs:
        column, row = int(run.left // 4), int(run.baseline // 4)
        near = (twin for x in (-1, 0, 1) for y in (-1, 0, 1) for twin in seen.get((run.text, column + x, row + y), ()))
        reach = 0.11 * run.size
        twin = next((t for t in near if abs(t.left - run.left) < reach > abs(t.baseline - run.baseline)), None)
        if twin:
            twin.is_bold = True
        else:
            seen.setdefault((run.text, column, row), []).append(run)
            yield run


def _spelt_words(runs: list[_Run]) -> Iterator[_Run]:
    """Within a word the file's order is kept, because Indic vowel signs are not drawn where they are spelt."""
    word: _Run | None = None
    for run in runs:
        if word:
            is_sign = _MARK.match(run.text) is not None
            gap, rise = (run.left - word.right) / word.size, abs(run.baseline - word.baseline) / word.size
            behind = (word.left - run.left) / word.size
            if rise < 0.6 and gap < (0.8 if is_sign else 0.17) and behind < (1.2 if is_sign else 0.05) and gap > -3:
                word.text += run.text
                word.left, word.right = min(word.left, run.left), max(word.right, run.right)
                if run.text.isspace():
                    word.right = max(word.left, run.left)
                    yield word
                    word = None
                continue
            yield word
        word = None if run.text.isspace() else run
    if word:
        yield word


def _mended(pieces: list[_Run]) -> Iterator[_Run]:
    """Join the pieces of a word that the file holds far apart."""
    word: _Run | None = None
    for piece in sorted(pieces, key=lambda piece: (round(piece.baseline), piece.left)):
        touches = word and abs(piece.baseline - word.baseline) < 1 and abs(piece.left - word.right) < 0.08 * word.size
        if word and touches and not word.text.endswith(" "):
            word.text, word.right = word.text + piece.text, piece.right
            continue
        if word:
            yield word
        word = piece
    if word:
        yield word


class TextLayer:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._pdf: playa.Document | None = None

    def _runs(self, number: int) -> tuple[list[_Run], float]:
        if self._pdf is None:
            self._pdf = playa.parse(self._data)
        page = self._pdf.pages[number - 1]
        media, crop = page.mediabox, page.cropbox
        page.mediabox = (max(media[0], crop[0]), max(media[1], crop[1]), min(media[2], crop[2]), min(media[3], crop[3]))
        page.set_initial_ctm("screen", page.rotate)
        runs = [run for _, run in zip(range(MAX_GLYPHS), _syllables(page), strict=False)]
        return runs, page.height if page.rotate % 180 else page.width

    def read(self, number: int, drawn_width: int) -> Layer:
        """The visible, level words, measured in the pixels of the page as it was drawn."""
        try:
            runs, width = self._runs(number)
        except Exception as error:  # a malformed file can raise anything, and its picture may still be good
            return Layer([], f"its text layer cannot be parsed ({type(error).__name__})")
        usable = [run for run in runs if run.is_usable]
        if not runs:
            return Layer([], "it has no text layer")
        if len(runs) == MAX_GLYPHS:
            return Layer([], f"its text layer has over {MAX_GLYPHS:,} glyphs")
        if len(usable) < len(runs) / 2:
            return Layer([], "its text layer is hidden or sideways")
        scale = drawn_width / width
        return Layer(
            [
                Word(
                    " ".join(run.text.split()),
                    left=scale * run.left,
                    right=scale * run.right,
                    baseline=scale * run.baseline,
                    size=scale * run.size,
                    stroke=scale * run.size * (0.14 if run.is_bold else 0.085),
                    font=run.font,
                )
                for run in _mended(list(_spelt_words(list(_printed_once(usable)))))
                if run.text.strip()
            ]
        )
