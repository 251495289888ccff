"""Finding the strips of ink that are lines of text, so that the OCR engine has only to recognise them."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from sandarbha.documents.image.preprocess import Pixels, Surface
from sandarbha.documents.records import Box, PageError, Word

MAX_MARKS = 150_000
_PALEST_INK = 215


@dataclass(frozen=True)
class Strip:
    """A line, or the part of one between wide gaps, without its neighbours' ink."""

    box: Box
    pixels: Pixels
    baseline: float
    size: float
    stroke: float
    marks: int
    is_bullet: bool

    def word(self, text: str, left: float, right: float) -> Word:
        return Word(text, left, right, self.baseline, self.size, self.stroke)

    def between(self, left: float, right: float) -> "Strip":
        box = self.box._replace(left=max(left, self.box.left), right=min(right, self.box.right))
        return replace(
            self, box=box, pixels=self.pixels[:, int(box.left - self.box.left) : int(box.right - self.box.left)]
        )


def _quantile(values: Pixels, weights: Pixels, share: float = 0.5) -> float:
    order = np.argsort(values)
    return float(values[order][np.searchsorted(np.cumsum(weights[order]), weights.sum() * share)])


def _extents(owners: Pixels, places: Pixels, count: int) -> tuple[Pixels, Pixels]:
    """The first place of each owner, and how far it reaches."""
    first, last = np.full(count, places.max(initial=0), places.dtype), np.zeros(count, places.dtype)
    np.minimum.at(first, owners, places)
    np.maximum.at(last, owners, places)
    return first, last - first + 1


def _marks(paper: Pixels) -> tuple[Pixels, Pixels]:
    """Labelled pixels, and a row of left, top, right, bottom and label for each mark that could be type."""
    threshold = cv2.threshold(paper[::2, ::2], 0, 1, cv2.THRESH_OTSU)[0]
    ink = paper < int(np.clip(threshold + 25, 150, _PALEST_INK))
    # Most of a page is blank. So each run of blank rows is labelled as one, and OpenCV's statistics are not used.
    is_inked, labels = np.asarray(ink.any(axis=1)), np.zeros(paper.shape, np.int32)
    rows = is_inked | np.r_[True, is_inked[:-1]]
    count, labels[rows] = cv2.connectedComponents(ink[rows].view(np.uint8))
    inked = np.flatnonzero(ink).astype(np.int32)
    owners, (ys, xs) = labels.ravel()[inked], np.divmod(inked, paper.shape[1])
    (left, width), (top, height) = (_extents(owners, places, count) for places in (xs, ys))
    area = np.bincount(owners, minlength=count)
    is_rule = ((width > 150) & (width > 14 * height)) | ((height > 90) & (height > 12 * width))
    is_frame = (np.maximum(width, height) > 100) & (area < 0.09 * width * height)
    # The edge of a tinted box leaves a pale, broken hairline.
    is_pale = np.bincount(owners[paper[ys, xs] < threshold - 10], minlength=count) < 0.1 * area
    is_edge = is_pale & (np.maximum(width, height) > 24) & (area < 3.5 * np.maximum(width, height))
    is_edge &= np.maximum(width, height) > 5 * np.minimum(width, height)
    keep = (area >= 5) & (height < 400) & ~is_rule & ~is_frame & ~is_edge
    keep[0] = False
    if keep.sum() > MAX_MARKS:
        raise PageError(f"it has over {MAX_MARKS:,} specks of ink; scan it again in grey, without dithering")
    marks = np.stack([left, top, left + width, top + height, np.arange(count)], axis=1)[keep]
    return labels, _without_leaders(marks[np.argsort(marks[:, 0], kind="stable")])


def _without_leaders(marks: Pixels) -> Pixels:
    """A row of dots leads the eye to a page number, and leads OCR astray."""
    left, top, right, bottom, _ = marks.T
    dots = np.flatnonzero((right - left < 14) & (bottom - top < 14))
    is_leader = np.zeros(len(marks), bool)
    for shift in (0, 4):  # so that a row on the edge of one band is whole in another
        row = dots[np.argsort((bottom[dots] + shift) // 8, kind="stable")]
        follows = (abs(np.diff(bottom[row])) < 3) & (np.diff(left[row]) > 0) & (np.diff(left[row]) < 24)
        for run in np.split(row, np.flatnonzero(~follows) + 1):
            is_leader[run] |= len(run) > 9
    return np.asarray(marks[~is_leader])


def _chains(marks: Pixels) -> list[Pixels]:
    """Marks that stand side by side at a like height: the bodies of a line's letters."""
    left, top, right, bottom, _ = marks.T
    ends = np.searchsorted(left, right + 1.6 * (bottom - top))
    chain = np.arange(len(marks))
    has_leader = np.zeros(len(marks), bool)
    for index in np.flatnonzero(bottom - top >= 8):
        near = np.s_[index + 1 : ends[index]]
        shared = np.minimum(bottom[near], bottom[index]) - np.maximum(top[near], top[index])
        spanned = np.maximum(bottom[near], bottom[index]) - np.minimum(top[near], top[index])
        followers = index + 1 + np.flatnonzero((shared >= 0.5 * spanned) & ~has_leader[near])
        chain[followers], has_leader[followers] = chain[index], True
    order = np.argsort(chain, kind="stable")
    return np.split(marks[order], np.flatnonzero(np.diff(chain[order])) + 1)


def _band(marks: Pixels) -> tuple[float, float, float, float]:
    if len(marks) == 1:
        return tuple(marks[0, :4])
    width = marks[:, 2] - marks[:, 0]
    return (
        marks[:, 0].min(),
        _quantile(marks[:, 1], width),
        marks[:, 2].max(),
        _quantile(marks[:, 3], width),
    )


def _lines(chains: list[Pixels]) -> list[Pixels]:
    """Long chains take in their vowel signs, subscripts and punctuation."""
    bands = np.array([_band(chain) for chain in chains], float)
    order = np.argsort(-(bands[:, 2] - bands[:, 0]) * (bands[:, 3] - bands[:, 1]) ** 1.5, kind="stable")
    hosts, host_marks = np.zeros((len(chains), 4)), np.zeros(len(chains))
    letter_height = max(_quantile(bands[:, 3] - bands[:, 1], np.array([len(c) ** 2 for c in chains])), 20)
    members: list[list[Pixels]] = []
    strays = []

    def adopt(index: int) -> bool:
        left, top, right, bottom = bands[index]
        known = hosts[: len(members)]
        height = known[:, 3] - known[:, 1]
        beside = np.maximum(known[:, 0] - right, left - known[:, 2]) / height
        # Signs hang further below a line than they rise above it.
        off = np.maximum((known[:, 1] - (top + bottom) / 2) * 1.25, (top + bottom) / 2 - known[:, 3]) / height
        in_line = (off < 0.1) & (beside < 1.7) & (bottom - top < 2.6 * height)
        is_sign = (off < 0.85) & (beside < 0.7) & (bottom - top < 1.35 * height)
        if right - left > 5 * (bottom - top):  # a row of letters: no sign, unless it is much the smaller
            is_sign &= bottom - top < 0.6 * height
            in_line &= abs(bottom - known[:, 3]) < 0.45 * height
        fits = in_line | is_sign
        # A logo or a dropped capital must not swallow the small print around it.
        is_blob = (host_marks[: len(members)] < 3) & (height > 3 * letter_height)
        fits &= ~is_blob | ((beside < 0) & (off < 0.3) & (len(chains[index]) == 1))
        if len(chains[index]) > 3:
            fits &= (host_marks[: len(members)] > len(chains[index])) | (height < 2 * (bottom - top))
        if not fits.any():
            return False
        host = int(np.where(fits, np.maximum(off, 0) + 0.3 * np.maximum(beside, 0) + is_blob, np.inf).argmin())
        members[host].append(chains[index])
        host_marks[host] += len(chains[index])
        hosts[host, 0], hosts[host, 2] = min(hosts[host, 0], left), max(hosts[host, 2], right)
        return True

    for index in order:
        if not adopt(index):
            if bands[index, 3] - bands[index, 1] < 8:
                strays.append(index)
            else:
                hosts[len(members)], host_marks[len(members)] = bands[index], len(chains[index])
                members.append([chains[index]])
    for index in strays:
        adopt(index)
    lines = [np.concatenate(parts) for parts in members]
    small_height = _small_height(np.concatenate(chains))
    return _rejoined([part for line in lines for part in _parted(line, small_height)])


def _small_height(marks: Pixels) -> float:
    """The height of letters that carry no sign."""
    return _quantile(marks[:, 3] - marks[:, 1], (marks[:, 2] - marks[:, 0]) ** 2, 0.25)


def _are_stacked(above: Pixels, below: Pixels, small_height: float) -> bool:
    """Whether white space parts two rows that are both too tall to be the other's signs."""
    if not (len(above) and len(below)):
        return False
    lesser, greater = sorted(part[:, 3].max() - part[:, 1].min() for part in (above, below))
    return bool(lesser > max(0.45 * greater, small_height) and below[:, 1].min() - above[:, 3].max() > 0.15 * lesser)


def _parted(marks: Pixels, small_height: float) -> list[Pixels]:
    """A tall conjunct reaches too far, and may have drawn in words from the next line or from across a gutter."""
    if len(marks) < 2:
        return [marks]
    marks = marks[np.argsort(marks[:, 0], kind="stable")]
    left, top, right, bottom, _ = marks.T
    height = max(_small_height(marks), small_height)
    middles = (top + bottom) / 2
    middle = _quantile(middles, right - left)
    is_far = (abs(middles - middle) > 1.7 * height) & (bottom - top > 0.75 * height)
    gaps = left[1:] - np.maximum.accumulate(right)[:-1]
    is_above = bottom < (top.min() + bottom.max()) / 2 + height / 4
    if _are_stacked(marks[is_above], marks[~is_above], small_height):
        is_first = is_above
    elif is_far.any():
        upper, lower = sorted((middle, _quantile(middles[is_far], (right - left)[is_far])))
        is_first = middles < upper + 0.58 * (lower - upper)
    elif gaps.max() > 2 * height:
        is_first = np.arange(len(marks)) <= gaps.argmax()
    else:
        return [marks]
    return _parted(marks[is_first], small_height) + _parted(marks[~is_first], small_height)


def _rejoined(lines: list[Pixels]) -> list[Pixels]:
    """Two ends of one line may each have grown until they meet."""
    left, top, right, bottom = np.array([_band(line) for line in lines], float).reshape(-1, 4).T
    parts = {index: [line] for index, line in enumerate(lines)}
    for index in np.argsort(-left, kind="stable"):
        height = np.minimum(bottom - top, bottom[index] - top[index])
        shared = np.minimum(bottom, bottom[index]) - np.maximum(top, top[index])
        meets = (left < left[index]) & (left[index] - right < 0.9 * height) & (shared > 0.7 * height)
        meets &= np.maximum(bottom - top, bottom[index] - top[index]) < 2 * height
        if meets.any():
            parts[int(meets.argmax())] += parts.pop(int(index))
    return [np.concatenate(own) for own in parts.values()]


def _baseline_and_size(pixels: Pixels) -> tuple[float, float]:
    """From where the ink steps up and down, because the tallest marks of a line say little about its type."""
    ink = np.r_[0, (255 - pixels).sum(axis=1).cumsum()]
    ink, rows = ink / max(ink[-1], 1), np.arange(len(ink))
    upper, above_middle, below_middle, lower = np.interp([0.12, 0.4, 0.6, 0.88], ink, rows)
    reach = max(0.15 * (lower - upper), 1.5)
    fall = 2 * ink - np.interp(rows - reach, rows, ink) - np.interp(rows + reach, rows, ink)
    baseline, top = np.where(rows >= below_middle, fall, -1).argmax(), np.where(rows <= above_middle, fall, 1).argmin()
    # Telugu has a second step, above its letters. The spread of the ink bounds that error.
    return float(baseline), max(
        float(np.clip(1.82 * (baseline - top), 1.5 * (lower - upper), 2.15 * (lower - upper))), 8.0
    )


def _is_solid(core: Pixels) -> bool:
    rows, columns = np.nonzero(core)
    return bool(len(rows) and len(rows) > 0.68 * (np.ptp(rows) + 1) * (np.ptp(columns) + 1))


def _strip(paper: Pixels, labels: Pixels, marks: Pixels) -> Strip:
    left, top = np.maximum(marks[:, :2].min(axis=0) - 2, 0)
    right, bottom = marks[:, 2:4].max(axis=0) + 2
    is_own = np.zeros(marks[:, 4].max() + 2, np.uint8)
    is_own[marks[:, 4]] = 1
    own = is_own.take(labels[top:bottom, left:right], mode="clip")
    pixels = np.where(cv2.dilate(own, np.ones((3, 3), np.uint8)), paper[top:bottom, left:right], np.uint8(255))
    darkest = np.percentile(pixels[own > 0], 5)
    stretched = np.clip((np.arange(256) - darkest) * (255 / max(250 - darkest, 1)), 0, 255)
    pixels = cv2.LUT(pixels, stretched.astype(np.uint8))
    core = (pixels < 128).view(np.uint8)
    baseline, size = _baseline_and_size(pixels)
    outline = np.count_nonzero(np.diff(core, axis=0)) + np.count_nonzero(np.diff(core, axis=1))
    box = Box(float(left), float(top), float(left + own.shape[1]), float(top + own.shape[0]))
    is_bullet = len(marks) == 1 and 0.7 < box.width / box.height < 1.4 and _is_solid(core)
    stroke = 2.5 * float(core.sum()) / max(int(outline), 1)
    return Strip(box, pixels, box.top + baseline, size, stroke, len(marks), bool(is_bullet))


def _with_bullet_apart(paper: Pixels, labels: Pixels, marks: Pixels) -> list[Strip]:
    """An engine would read a bullet as a letter or a digit."""
    marks = marks[np.argsort(marks[:, 0], kind="stable")]
    left, top, right, bottom, _ = marks[0]
    stands_apart = (
        len(marks) > 2 and marks[1, 0] - right > 0.5 * (right - left) > 4 and right - left < 1.4 * (bottom - top)
    )
    if stands_apart and (bullet := _strip(paper, labels, marks[:1])).is_bullet:
        return [bullet, _strip(paper, labels, marks[1:])]
    return [_strip(paper, labels, marks)]


def find_strips(surface: Surface) -> list[Strip]:
    labels, marks = _marks(surface.paper)
    pictured = surface.are_on_picture((marks[:, 0] + marks[:, 2]) // 2, (marks[:, 1] + marks[:, 3]) // 2)
    lines = [line for part in (marks[pictured], marks[~pictured]) if len(part) for line in _lines(_chains(part))]
    strips = [strip for line in lines for strip in _with_bullet_apart(surface.paper, labels, line)]
    return sorted(strips, key=lambda strip: (strip.baseline, strip.box.left))
