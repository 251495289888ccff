"""Recognise tables, which are read row by row rather than column by column.

A ruled or tinted table shows as panels that touch. A table without rules shows only in how its text lines up.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sandarbha.documents.layout.geometry import Inset, Row, boxes_touch, extent, split_at, words_in

# The lines of two columns of prose need not be level with each other. Nearly all the rows of a table are.
_MIN_ROWS, _MIN_LEVEL_SHARE = 3, 0.8
_MAX_LABEL_EMS, _MIN_DIGIT_SHARE = 7, 0.4  # one side must be too narrow for prose, or largely figures
_MAX_RULE_PX = 24  # the gap that a ruled line leaves between two cells
_SAME_ROW_PX = 15  # between the tops of two cells of one row
_MIN_CELLS = 3  # two panels that touch may be a box and its title


def is_unruled_table(rows: Sequence[Row], x: float, em: float) -> bool:
    """Whether these are rows of figures or short labels, level with each other across the gutter at `x`."""
    left, right = split_at(rows, x)
    if len(rows) < _MIN_ROWS or any(isinstance(element, Inset) for element in left + right):
        return False
    if sum(all(split_at([row], x)) and extent(row).height < em for row in rows) < _MIN_LEVEL_SHARE * len(rows):
        return False
    texts = ("".join(word.text for word in words_in(side)) for side in (left, right))
    has_figures = any(sum(map(str.isdigit, text)) > _MIN_DIGIT_SHARE * len(text) for text in texts)
    return has_figures or min(extent(left).width, extent(right).width) < _MAX_LABEL_EMS * em


def merge_cells(panels: list[Inset]) -> Iterator[Inset]:
    """Merge each group of panels that touch into one inset, read row by row. This uses up the list."""
    while panels:
        cells = [panels.pop()]
        for cell in cells:  # which grows as neighbours are found
            cells += [panel for panel in panels if boxes_touch(cell.box, panel.box, _MAX_RULE_PX)]
            panels = [panel for panel in panels if not boxes_touch(cell.box, panel.box, _MAX_RULE_PX)]
        tops = sorted(cell.box.top for cell in cells)
        cells.sort(key=lambda cell: (next(top for top in tops if cell.box.top - top < _SAME_ROW_PX), cell.box.left))
        columns = [column for cell in cells for column in cell.columns]
        is_table = len(cells) >= _MIN_CELLS
        yield Inset(extent(cells), [replace(column, kind="table") for column in columns] if is_table else columns)
