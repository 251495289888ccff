"""Reading order from the positions of words: bands from top to bottom, and their columns from left to right."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import median

import numpy as np

from sandarbha.documents.image.preprocess import Pixels
from sandarbha.documents.records import Box, ParagraphKind, Word

_MAX_NESTING = 40


@dataclass(frozen=True)
class Line:
    words: list[Word]

    @cached_property
    def box(self) -> Box:
        return Box.around(word.box for word in self.words)

    @cached_property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @cached_property
    def typical(self) -> Word:
        """The word whose type stands for the line's."""
        return typical(self.words)


@dataclass(frozen=True)
class Column:
    lines: list[Line]
    kind: ParagraphKind = "body"
    is_tabular: bool = False  # each line is a row


@dataclass(frozen=True)
class _Inset:
    """A panel or a table, already in order. The text around it treats it as one large word."""

    box: Box
    columns: list[Column]


_Item = Word | _Inset


def typical(words: Sequence[Word]) -> Word:
    """The median word by prominence, counting letters."""
    ranked = sorted(words, key=lambda word: word.size * word.stroke)
    letters = np.cumsum([len(word.text) for word in ranked])
    return ranked[int(np.searchsorted(letters, letters[-1] / 2))]


def _lines(words: Sequence[Word]) -> list[Line]:
    rows: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.baseline):
        if rows and word.baseline - rows[-1][0].baseline < 0.55 * min(word.size, max(w.size for w in rows[-1])):
            rows[-1].append(word)
        else:
            rows.append([word])
    return [Line(sorted(row, key=lambda word: word.left)) for row in rows]


def _words(items: Sequence[_Item]) -> list[Word]:
    return [item for item in items if isinstance(item, Word)]


def _rows(items: Sequence[_Item]) -> list[list[_Item]]:
    """The items between each two horizontal cuts that meet nothing."""
    rows: list[list[_Item]] = []
    bottom = -np.inf
    for item in sorted(items, key=lambda item: item.box.top):
        if item.box.top > bottom:
            rows.append([])
        rows[-1].append(item)
        bottom = max(bottom, item.box.bottom)
    return rows


def _channels(white: Pixels) -> list[tuple[int, int, int]]:
    """The first row, end row and slot of each upright run of white that has ink on its right, as a gutter has."""
    slots, edges = np.nonzero(np.diff(white[:, :-1].T, prepend=False, append=False))
    slots, starts, ends = slots[::2], edges[::2], edges[1::2]
    inked = np.pad(~white, ((1, 0), (0, 0))).cumsum(axis=0)
    is_edge = inked[ends, slots + 1] > inked[starts, slots + 1]
    return list(zip(starts[is_edge].tolist(), ends[is_edge].tolist(), slots[is_edge].tolist(), strict=True))


def _sides(rows: Sequence[Sequence[_Item]], x: float) -> tuple[list[_Item], list[_Item]]:
    items = [item for row in rows for item in row]
    return [item for item in items if item.box.left < x], [item for item in items if item.box.left >= x]


def _extent(items: Sequence[_Item]) -> Box:
    return Box.around(item.box for item in items)


def _are_alike(one: Word, other: Word) -> bool:
    return 0.75 < one.size * one.stroke / (other.size * other.stroke) < 1.33


def _runs_on(above: list[_Item], below: list[_Item]) -> bool:
    """Whether two rows are as close and as alike as the lines of a paragraph."""
    if not (_words(above) and _words(below)):
        return False
    before, after = typical(_words(above)), typical(_words(below))
    return _are_alike(before, after) and _extent(below).top - _extent(above).bottom < 1.6 * after.size


def _gutter_support(
    rows: list[list[_Item]], start: int, end: int, x: float, em: float, known: Sequence[float]
) -> float:
    """How many lines stand beside this white channel, if it parts columns; 0 if it is chance, or parts a list."""
    left, right = _sides(rows[start:end], x)
    if not left or not right:
        return 0
    before, after = _extent(left), _extent(right)
    gap = (after.left - before.right) / em
    is_known = gap > 0.7 and any(-0.3 * em < after.left - edge < 0.3 * em for edge in known)
    if min(before.bottom, after.bottom) < max(before.top, after.top) and not is_known:
        return 0
    if before.width < 3.5 * em or (after.width < 3.5 * em and not is_known):
        return 0
    if any(isinstance(item, _Inset) for item in left + right):
        return min(before.height, after.height) / em
    first, second = _lines(_words(left)), _lines(_words(right))
    flush = sum(line.box.left - after.left < 0.3 * em for line in second)
    fewest = min(len(first), len(second))
    is_straight = gap > 0.45 and flush > 3 and fewest > 3
    # The wide spaces of justified text line up into rivers, which lines of the same paragraph close off.
    if any(_runs_on(rows[edge - 1], rows[edge]) for edge in (start, end) if 0 < edge < len(rows)):
        is_gutter = (is_straight and flush > 0.6 * len(second)) or (is_known and flush > 1)
    else:
        needed = (
            0.8 if len(first) > 5 and flush > 1 else 1.2 if len(first) > 1 and flush >= min(len(second), 2) else 2.5
        )
        is_wide = gap > needed
        is_gutter = is_straight or is_known or (is_wide and (flush > 1 or after.right - before.left > 28 * em))
    return fewest + min(gap, 5) / 10 if is_gutter else 0


def _is_table(rows: Sequence[Sequence[_Item]], x: float, em: float) -> bool:
    """Rows of figures or short labels, level with each other across the channel."""
    left, right = _sides(rows, x)
    if len(rows) < 3 or any(isinstance(item, _Inset) for item in left + right):
        return False
    if sum(all(_sides([row], x)) and _extent(row).height < em for row in rows) < 0.8 * len(rows):
        return False
    for side in (left, right):
        text = "".join(word.text for word in _words(side))
        if _extent(side).width < 7 * em or sum(map(str.isdigit, text)) > 0.4 * len(text):
            return True
    return False


def _is_last_line(above: list[_Item], row: list[_Item], below: list[_Item]) -> bool:
    """Whether a short row ends the wide text above it, rather than opening a column."""
    rise, drop = _extent(row).top - _extent(above).bottom, _extent(below).top - _extent(row).bottom
    return _runs_on(above, row) and (rise < drop or typical(_words(row)).size > 1.25 * min(map(_height, below)))


def _height(item: _Item) -> float:
    return item.size if isinstance(item, Word) else 0


def _space_above(rows: list[list[_Item]], index: int) -> float:
    return _extent(rows[index]).top - _extent(rows[index - 1]).bottom


def _is_left_alone(rows: list[list[_Item]], x: float) -> bool:
    """Whether these are the rest of a long left column, under its picture. A page number may stand on the right."""
    left, right = _sides(rows, x)
    return len(rows) > 1 and len(right) < 2 < len(left)


def _bands(rows: list[list[_Item]], start: int, end: int, x: float, em: float) -> Iterator[tuple[int, int]]:
    """Cut a channel where a heading, or much white space, has the full width to itself."""
    body = typical(words) if (words := _words([item for row in rows[start:end] for item in row])) else None
    if 0 < start < end - 1 and not all(_sides([rows[start]], x)) and _is_last_line(*rows[start - 1 : start + 2]):
        start += 1
    spaces = [index for index in range(start + 1, end) if _space_above(rows, index) > 3.5 * em]
    cuts = {top for top, bottom in pairwise([*spaces, end]) if not _is_left_alone(rows[top:bottom], x)}
    for index in range(start + 1, end):
        left, right = _sides([rows[index]], x)
        lead = typical(words) if (words := _words(rows[index])) else None
        is_heading = lead and body and lead.size * lead.stroke > 1.5 * body.size * body.stroke and not (left and right)
        if (is_heading or index in cuts) and _sides(rows[start:index], x)[1]:
            yield start, index
            start = index
    yield start, end


def _best_gutter(rows: list[list[_Item]], em: float, known: Sequence[float]) -> tuple[int, int, float] | None:
    """The rows that the best supported gutter runs through, and where it is."""
    whole, step = _extent([item for row in rows for item in row]), em / 8
    white = np.ones((len(rows), int(whole.width / step) + 2), bool)
    for index, row in enumerate(rows):
        for item in row:  # widened, so that spaces between words close
            space = 0.2 * max(em, 1.8 * item.size if isinstance(item, Word) and item.size > 1.2 * em else 0)
            start, end = item.box.left - whole.left - space, item.box.right - whole.left + space
            white[index, max(0, round(start / step)) : max(0, round(end / step))] = False
    heights = np.cumsum([0] + [max(_extent(row).height / (1.5 * em), 1) for row in rows])
    channels = {
        (start, end, whole.left + (slot + 0.5) * step): heights[end] - heights[start]
        for start, end, slot in _channels(white)
    }
    best, found = 0.0, None
    for (first, last, x), most in sorted(channels.items(), key=lambda channel: -channel[1]):
        if 2 * most + 1 < best:
            break
        for start, end in _bands(rows, first, last, x, em):
            if (support := _gutter_support(rows, start, end, x, em, known)) > best:
                best, found = support, (start, end, x)
    return found


def _stack(rows: list[list[_Item]], em: float) -> Iterator[Column]:
    """One column. An inset cuts it in two, and so does the white space of a picture or a margin."""
    words: list[Word] = []
    for index, row in enumerate(rows):
        above, own = _extent(rows[index - 1]), _extent(row)
        is_aside = own.left > above.right + em / 2 and own.left - above.left > 8 * em
        if words and (own.top - above.bottom > 3.5 * em or is_aside):
            yield Column(_lines(words))
            words = []
        words += _words(row)
        for inset in (item for item in row if isinstance(item, _Inset)):
            if words:
                yield Column(_lines(words))
                words = []
            yield from inset.columns
    if words:
        yield Column(_lines(words))


def _order(items: Sequence[_Item], known: list[float], depth: int = 0) -> list[Column]:
    """`known` gathers where tall columns start. A band of a line or two is cut at the same places."""
    rows, words = _rows(items), _words(items)
    em = median(word.size for word in words) if words else 40
    if len(items) < 2 or depth > _MAX_NESTING or not (gutter := _best_gutter(rows, em, known)):
        return list(_stack(rows, em))
    start, end, x = gutter
    left, right = _sides(rows[start:end], x)
    if _is_table(rows[start:end], x, em):
        middle = [Column(_lines(_words(left + right)), "table", is_tabular=True)]
    else:
        middle = []
        known += [_extent(right).left] if _extent(right).height > 6 * em else []
        for side, other in ((left, right), (right, left)):
            is_marginal = _extent(side).width < 0.45 * _extent(other).width and len(side) < 0.12 * len(other)
            middle += [
                replace(column, kind="box") if is_marginal else column for column in _order(side, known, depth + 1)
            ]
    above, below = ([item for row in part for item in row] for part in (rows[:start], rows[end:]))
    return _order(above, known, depth + 1) + middle + _order(below, known, depth + 1)


def _touch(one: Box, other: Box, reach: float) -> bool:
    across = min(one.right, other.right) - max(one.left, other.left)
    down = min(one.bottom, other.bottom) - max(one.top, other.top)
    return min(across, down) > -reach and max(across, down) > reach


def _tables(insets: list[_Inset]) -> Iterator[_Inset]:
    """Panels that touch are the cells of a table, read row by row."""
    while insets:
        cells = [insets.pop()]
        for cell in cells:
            touching = [inset for inset in insets if _touch(cell.box, inset.box, 24)]
            insets = [inset for inset in insets if not any(inset is other for other in touching)]
            cells += touching
        tops = sorted(cell.box.top for cell in cells)
        cells.sort(key=lambda cell: (next(top for top in tops if cell.box.top - top < 15), cell.box.left))
        columns = [column for cell in cells for column in cell.columns]
        yield _Inset(_extent(cells), [replace(column, kind="table") for column in columns] if cells[2:] else columns)


def find_columns(words: Sequence[Word], panels: Sequence[Box]) -> list[Column]:
    loose, insets = list(words), list[_Inset]()
    for panel in sorted(panels, key=lambda panel: panel.area):
        own = [word for word in loose if panel.holds_centre_of(word.box)]
        inner = [inset for inset in insets if panel.holds_centre_of(inset.box)]
        # A frame round most of the page is no box, and nor is a highlight within a line.
        if not own or len(own) > 0.75 * len(words) or _is_highlight(panel, own, loose):
            continue
        loose = [word for word in loose if not panel.holds_centre_of(word.box)]
        insets = [inset for inset in insets if not panel.holds_centre_of(inset.box)]
        columns = [replace(c, kind="box") if c.kind == "body" else c for c in _order([*own, *_tables(inner)], [])]
        insets.append(_Inset(panel, columns))
    return _order([*loose, *_tables(insets)], [])


def _is_highlight(panel: Box, own: list[Word], words: list[Word]) -> bool:
    em = own[0].size
    around = Box(panel.left - em, panel.top, panel.right + em, panel.bottom)
    beside = (word for word in words if _touch(around, word.box, 0) and not panel.holds_centre_of(word.box))
    return panel.height < 1.6 * em and any(beside)
