"""Group a page's marks (see `marks`) into lines of text.

Indic scripts hang vowel signs and subscript consonants, here all called *signs*, above and below their letters, so
often no blank row separates two lines. Lines are therefore built up from their letters, in four steps:

1. Marks that stand side by side at a like height are linked into *chains*. A chain's *band* is the box that the bodies
   of its letters fill.
2. From the largest chain down, each joins the line that it fits best, or else starts a line.
3. A line that has taken in words from the next line, or from across a gutter, is split.
4. Lines whose ends meet are merged.

A threshold in `_HEIGHTS` is a multiple of the height of the letters that it is applied to.
"""

import numpy as np

from sandarbha.documents.image.marks import BOTTOM, LABEL, LEFT, RIGHT, TOP, Marks, left_to_right
from sandarbha.documents.records import Doubles, Ints

_MIN_LETTER_PX = 8  # a shorter mark starts neither a chain nor a line
_CHAIN_GAP_HEIGHTS = 1.6  # reaches over the space between two words


def _quantile(values: Ints | Doubles, weights: Ints, share: float = 0.5) -> float:
    """The value below which `share` of the total weight lies: by default, the weighted median."""
    order = np.argsort(values)
    return float(values[order][np.searchsorted(np.cumsum(weights[order]), weights.sum() * share)])


def _find_chains(marks: Marks) -> list[Marks]:
    """Link each mark to those just after it that share at least half of their joint height with it."""
    left, top, right, bottom, _ = marks.T
    reach_ends = np.searchsorted(left, right + _CHAIN_GAP_HEIGHTS * (bottom - top))
    chain_ids, is_linked = np.arange(len(marks)), np.zeros(len(marks), bool)
    for index in np.flatnonzero(bottom - top >= _MIN_LETTER_PX):
        near = np.s_[index + 1 : reach_ends[index]]
        overlap = np.minimum(bottom[near], bottom[index]) - np.maximum(top[near], top[index])
        span = np.maximum(bottom[near], bottom[index]) - np.minimum(top[near], top[index])
        followers = index + 1 + np.flatnonzero((overlap >= 0.5 * span) & ~is_linked[near])
        chain_ids[followers], is_linked[followers] = chain_ids[index], True
    order = np.argsort(chain_ids, kind="stable")
    return np.split(marks[order], np.flatnonzero(np.diff(chain_ids[order])) + 1)


def _band(marks: Marks) -> tuple[float, float, float, float]:
    """Left, top, right and bottom. The top and bottom are medians by width, so that signs do not move them."""
    if len(marks) == 1:
        return tuple(marks[0, :LABEL])
    left, top, right, bottom, _ = marks.T
    return left.min(), _quantile(top, right - left), right.max(), _quantile(bottom, right - left)


# A chain fits a line as more of its letters, or as a sign. Each way has limits, in heights of the line's band, on how
# far the chain's middle is outside the band, how far the chain is beyond the line's ends, and how tall it is.
_LETTER_OFFSET, _LETTER_GAP, _LETTER_HEIGHT = 0.1, 1.7, 2.6
_SIGN_OFFSET, _SIGN_GAP, _SIGN_HEIGHT = 0.85, 0.7, 1.35
_ABOVE_WEIGHT = 1.25  # an offset above counts for more, as signs hang further below a line than they rise above it
_GAP_WEIGHT = 0.3  # against the offset, in choosing among the lines that fit
# A chain with this ratio of width to height is a row of letters. It can be a sign only of much taller type, and more of
# a line's letters only on the same baseline.
_ROW_ASPECT, _ROW_SIGN_HEIGHT, _ROW_BASELINE_SHIFT = 5, 0.6, 0.45
# A blob, such as a logo or a dropped capital, is a line of fewer marks than this that is so many letters tall. It must
# not swallow the small print around it, so it takes only single marks within its width and this offset.
_BLOB_MARKS, _BLOB_HEIGHTS, _BLOB_OFFSET = 3, 3, 0.3
_MAX_SIGN_MARKS = 3  # a longer chain joins a line of twice its height only if the line has more marks


def _best_line(chain: Marks, band: Doubles, lines: Doubles, letter_height: float) -> int | None:
    """The index of the line that a chain fits best, if any fits. `lines` has a row of band and mark count for each."""
    left, top, right, bottom = band
    line_left, line_top, line_right, line_bottom, mark_count = lines.T
    height, middle, line_height = bottom - top, (top + bottom) / 2, line_bottom - line_top
    gap = np.maximum(line_left - right, left - line_right) / line_height
    offset = np.maximum((line_top - middle) * _ABOVE_WEIGHT, middle - line_bottom) / line_height
    as_letters = (offset < _LETTER_OFFSET) & (gap < _LETTER_GAP) & (height < _LETTER_HEIGHT * line_height)
    as_sign = (offset < _SIGN_OFFSET) & (gap < _SIGN_GAP) & (height < _SIGN_HEIGHT * line_height)
    if right - left > _ROW_ASPECT * height:
        as_sign &= height < _ROW_SIGN_HEIGHT * line_height
        as_letters &= abs(bottom - line_bottom) < _ROW_BASELINE_SHIFT * line_height
    is_blob = (mark_count < _BLOB_MARKS) & (line_height > _BLOB_HEIGHTS * letter_height)
    fits = (as_letters | as_sign) & (~is_blob | ((gap < 0) & (offset < _BLOB_OFFSET) & (len(chain) == 1)))
    if len(chain) > _MAX_SIGN_MARKS:
        fits &= (mark_count > len(chain)) | (line_height < 2 * height)
    cost = np.maximum(offset, 0) + _GAP_WEIGHT * np.maximum(gap, 0) + is_blob  # a blob costs 1 more, so it comes last
    return int(np.where(fits, cost, np.inf).argmin()) if fits.any() else None


_HEIGHT_POWER = 1.5  # a chain's size is width times height to this power, so letters come before a long row of signs
_MIN_USUAL_LETTER_PX = 20  # so that on a page of specks, ordinary letters are not blobs


def _gather_lines(chains: list[Marks]) -> list[Marks]:
    """From the largest chain down, add each to the line that it fits best, or start a line with it."""
    bands = np.array([_band(chain) for chain in chains], float)
    widths, heights = bands[:, RIGHT] - bands[:, LEFT], bands[:, BOTTOM] - bands[:, TOP]
    letter_height = max(_quantile(heights, np.array([len(chain) ** 2 for chain in chains])), _MIN_USUAL_LETTER_PX)
    lines: list[list[Marks]] = []
    outlines = np.zeros((len(chains), 5))  # a row for each line so far: its band, and last its mark count

    def join_line(index: int) -> bool:
        chain, band = chains[index], bands[index]
        if (line := _best_line(chain, band, outlines[: len(lines)], letter_height)) is not None:
            lines[line].append(chain)
            left, top, right, bottom, mark_count = outlines[line]
            outlines[line] = min(left, band[LEFT]), top, max(right, band[RIGHT]), bottom, mark_count + len(chain)
        return line is not None

    specks = []
    for index in np.argsort(-widths * heights**_HEIGHT_POWER, kind="stable"):
        if join_line(index):
            continue
        if heights[index] < _MIN_LETTER_PX:
            specks.append(index)
        else:
            outlines[len(lines)] = *bands[index], len(chains[index])
            lines.append([chains[index]])
    for index in specks:  # they may fit now that every line has its full length
        join_line(index)
    return [np.concatenate(line) for line in lines]


_PLAIN_LETTER_QUANTILE = 0.25  # low, because signs only add to a letter's height


def _plain_height(marks: Marks) -> float:
    """The height of the letters that carry no sign. Wide marks count for most, so that dots do not."""
    return _quantile(marks[:, BOTTOM] - marks[:, TOP], (marks[:, RIGHT] - marks[:, LEFT]) ** 2, _PLAIN_LETTER_QUANTILE)


# Two rows are lines if the shorter has this share of the taller's height, and the space between them this share of its.
_STACKED_SHARE, _STACKED_GAP_SHARE = 0.45, 0.15


def _are_stacked(above: Marks, below: Marks, plain_height: float) -> bool:
    """Whether white space separates two rows of marks that are both too tall to be the other's signs."""
    if not (len(above) and len(below)):
        return False
    shorter, taller = sorted(row[:, BOTTOM].max() - row[:, TOP].min() for row in (above, below))
    gap = below[:, TOP].min() - above[:, BOTTOM].max()
    return bool(shorter > max(_STACKED_SHARE * taller, plain_height) and gap > _STACKED_GAP_SHARE * shorter)


# A mark this far from a line's middle, and too tall for a sign, is a letter of another line.
_STRAY_OFFSET_HEIGHTS, _STRAY_HEIGHTS = 1.7, 0.75
# Both cuts between two lines lie below halfway, because signs hang further below a line than they rise above it.
_STACKED_CUT_HEIGHTS, _STRAY_CUT_SHARE = 0.25, 0.58
_MAX_SPACE_HEIGHTS = 2  # a wider gap may be a gutter


def _split_line(marks: Marks, plain_height: float) -> list[Marks]:
    """Separate the words that a tall conjunct has drawn in from the next line, or from across a gutter."""
    if len(marks) < 2:
        return [marks]
    marks = left_to_right(marks)
    left, top, right, bottom, _ = marks.T
    height = max(_plain_height(marks), plain_height)
    middles = (top + bottom) / 2
    middle = _quantile(middles, right - left)
    is_stray = (abs(middles - middle) > _STRAY_OFFSET_HEIGHTS * height) & (bottom - top > _STRAY_HEIGHTS * height)
    gaps = left[1:] - np.maximum.accumulate(right)[:-1]
    is_above = bottom < (top.min() + bottom.max()) / 2 + _STACKED_CUT_HEIGHTS * height
    if _are_stacked(marks[is_above], marks[~is_above], plain_height):
        is_first = is_above
    elif is_stray.any():
        upper, lower = sorted((middle, _quantile(middles[is_stray], (right - left)[is_stray])))
        is_first = middles < upper + _STRAY_CUT_SHARE * (lower - upper)
    elif gaps.max() > _MAX_SPACE_HEIGHTS * height:
        is_first = np.arange(len(marks)) <= gaps.argmax()
    else:
        return [marks]
    return _split_line(marks[is_first], plain_height) + _split_line(marks[~is_first], plain_height)


_MERGE_GAP_HEIGHTS, _MERGE_OVERLAP_HEIGHTS = 0.9, 0.7  # two bands are one line if they are this near, and this level


def _merge_lines(lines: list[Marks]) -> list[Marks]:
    """Merge the parts of one line that grew separately until they met, unless one is twice as tall as the other."""
    left, top, right, bottom = np.array([_band(line) for line in lines], float).reshape(-1, 4).T
    merged, heights = {index: [line] for index, line in enumerate(lines)}, bottom - top
    for index in np.argsort(-left, kind="stable"):
        shorter, taller = np.minimum(heights, heights[index]), np.maximum(heights, heights[index])
        overlap = np.minimum(bottom, bottom[index]) - np.maximum(top, top[index])
        meets = (left < left[index]) & (left[index] - right < _MERGE_GAP_HEIGHTS * shorter)
        meets &= (overlap > _MERGE_OVERLAP_HEIGHTS * shorter) & (taller < 2 * shorter)
        if meets.any():
            merged[int(meets.argmax())] += merged.pop(int(index))
    return [np.concatenate(parts) for parts in merged.values()]


def group_into_lines(marks: Marks) -> list[Marks]:
    """The marks of each line. `marks` must run from left to right, and not be empty."""
    chains = _find_chains(marks)
    plain_height = _plain_height(np.concatenate(chains))
    return _merge_lines([part for line in _gather_lines(chains) for part in _split_line(line, plain_height)])
