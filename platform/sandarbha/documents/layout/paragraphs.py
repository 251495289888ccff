"""Cutting a page's columns into paragraphs, by spacing, type, indents, list marks and short lines."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
import regex

from sandarbha.documents.layout.columns import Column, Line, typical
from sandarbha.documents.records import Block, Box, Word
from sandarbha.text.sentences import ends_sentence

BULLET = regex.compile(r"[•●○◦▪■□◆◇►▶➢➤✓✔❖∙·*\p{Co}]+\s*|[-–]\s+")
_NUMBERED = regex.compile(r"(?:\(?(?:\d{1,2}(?:\.\d{1,2})*|[a-z]|[ivx]{1,4})[.)]|\(\p{L}\p{M}*\))\s")


def _prominence(line: Line) -> float:
    return line.typical.size * line.typical.stroke


def _pitch(above: Line, below: Line) -> float:
    return below.typical.baseline - above.typical.baseline


def _usual_pitch(columns: Sequence[Column], em: float) -> float | None:
    """The distance between the lines of a paragraph. A low quantile, since gaps only add to it."""
    pairs = [pair for column in columns for pair in pairwise(column.lines)]
    pitches = [_pitch(*pair) for pair in pairs if all(0.75 < line.typical.size / em < 1.25 for line in pair)]
    return float(np.quantile(pitches, 0.3, method="lower")) if len(pitches) > 2 else None


class _Measures:
    """A column's margins and spacing, and what they say of each line."""

    def __init__(self, column: Column, body: Word, page_pitch: float) -> None:
        self.lines, self.em, self.stroke = column.lines, body.size, body.stroke
        self.pitch = min(_usual_pitch([column], self.em) or page_pitch, 1.1 * page_pitch)

    def _near(self, index: int) -> list[Line]:
        """Margins are local, because text flows round pictures, and headings may be wider than their text."""
        own = _prominence(self.lines[index])
        return [line for line in self.lines[max(0, index - 4) : index + 5] if _prominence(line) < 1.55 * own]

    def room_after(self, index: int) -> float:
        return max(line.box.right for line in self._near(index)) - self.lines[index].box.right

    def is_indented(self, index: int) -> bool:
        """Set in from the lines on both sides, as a paragraph's first line is."""
        line, near = self.lines[index], self._near(index)
        inset = line.box.left - min(other.box.left for other in near)
        at_margin = sum(line.box.left - other.box.left > 0.55 * self.em for other in near)
        return 0.55 * self.em < inset < 6 * self.em and at_margin >= len(near) / 2

    def is_item(self, index: int) -> bool:
        text = self.lines[index].text
        if BULLET.match(text) and text[0] not in "-–":
            return True
        follows_a_stop = index == 0 or ends_sentence(self.lines[index - 1].text) or self._stops_short(index)
        hangs = any(0.6 * self.em < line.box.left - self.lines[index].box.left for line in self._near(index))
        follows_an_item = index > 0 and _NUMBERED.match(self.lines[index - 1].text) is not None
        return bool(BULLET.match(text) or _NUMBERED.match(text)) and (follows_a_stop or follows_an_item or hangs)

    def _stops_short(self, index: int, slack: float = 1.2) -> bool:
        """The line before had room for this line's first word."""
        return self.room_after(index - 1) > self.lines[index].words[0].box.width + slack * self.em

    def starts_block(self, index: int, start: int) -> bool:
        above, line = self.lines[index - 1], self.lines[index]
        ended = ends_sentence(above.text)
        larger, smaller = sorted((_prominence(above), _prominence(line)), reverse=True)
        # The type of a word or two is hard to measure in a scan.
        is_measurable = min(above.box.width, line.box.width) > 4 * self.em
        if larger > (1.55 if is_measurable else 1.9) * smaller and (ended or _prominence(above) == larger):
            return True
        # Large type has a thick pen too. Size alone may be that of a line rich in conjuncts.
        scale = min(min(own.size / self.em, 1.1 * own.stroke / self.stroke) for own in (above.typical, line.typical))
        if _pitch(above, line) > self.pitch * (1.15 * scale if scale > 1.2 else 1) * (1.13 if ended else 1.3):
            return True
        if self.is_item(index):
            return True
        if scale > 1.2:
            return False
        step = (line.box.left - above.box.left) / self.em
        if step > 0.55 and self.is_indented(index) and (ended or not (start == index - 1 or self.is_item(start))):
            return True
        if step < -0.55 and ended and index - start > 1:  # a hanging indent ends
            return True
        return self._stops_short(index) if ended else self._stops_short(index, 6) and not line.text[0].islower()


def _spans(column: Column, measures: _Measures) -> Iterator[tuple[int, int]]:
    start = 0
    for index in range(1, len(column.lines)):
        if column.is_tabular or measures.starts_block(index, start):
            yield start, index
            start = index
    yield start, len(column.lines)


def find_blocks(columns: Sequence[Column], page_height: float, on_page: Callable[[Box], Box]) -> list[Block]:
    if not columns:
        return []
    blocks, body = [], typical([word for column in columns for line in column.lines for word in line.words])
    page_pitch = _usual_pitch(columns, body.size) or 1.7 * body.size
    for column in columns:
        measures = _Measures(column, body, page_pitch)
        for start, end in _spans(column, measures):
            lines = column.lines[start:end]
            usual = typical([word for line in lines for word in line.words])
            band = Box.around(line.box for line in lines)
            blocks.append(
                Block(
                    lines=[line.text for line in lines],
                    box=on_page(band._replace(top=band.top - 0.35 * usual.size, bottom=band.bottom + 0.3 * usual.size)),
                    kind=column.kind,
                    size=round(usual.size, 2),
                    stroke=round(usual.stroke, 2),
                    height_on_page=round((band.top + band.bottom) / 2 / page_height, 3),
                    opens_column=start == 0,
                    closes_column=end == len(column.lines),
                    indented=measures.is_indented(start),
                    is_item=measures.is_item(start),
                    first_word_width=round(lines[0].words[0].box.width),
                    room_left=round(measures.room_after(end - 1)),
                )
            )
    return blocks
