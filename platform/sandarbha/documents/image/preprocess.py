"""From a picture of a page to level, dark ink on white, and the panels that the ink stands on."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from sandarbha.documents.records import Box

Pixels = NDArray[Any]

# Backgrounds are found at a third of the size, about 100 dpi. Lengths below are in those pixels.
_SHRINK = 3
_THICKEST_STROKE = 19
_EDGE_CONTRAST = 9
_MAX_SKEW_DEGREES = 12


@dataclass(frozen=True)
class Surface:
    paper: Pixels  # grey, with every background made white
    panels: list[Box]  # tinted or framed boxes and table cells
    pictures: Pixels  # shrunk; true on pictures

    def is_on_picture(self, box: Box) -> bool:
        return _share(self.pictures, box) > 0.5

    def are_on_picture(self, xs: Pixels, ys: Pixels) -> Pixels:
        height, width = self.pictures.shape
        return np.asarray(self.pictures[np.minimum(ys // _SHRINK, height - 1), np.minimum(xs // _SHRINK, width - 1)])


def _share(shrunk: Pixels, box: Box) -> float:
    left, top, right, bottom = (int(edge / _SHRINK) for edge in box)
    window = shrunk[top : bottom + 1, left : right + 1]
    return float(window.mean()) if window.size else 0


def _shrink(image: Pixels) -> Pixels:
    height, width = (side // _SHRINK for side in image.shape)
    return cv2.resize(image[: height * _SHRINK, : width * _SHRINK], (width, height), interpolation=cv2.INTER_AREA)


def _square(side: int) -> Pixels:
    return np.ones((side, side), np.uint8)


def find_turn(image: Pixels) -> float:
    """The anticlockwise turn, in degrees, that makes the lines level. They may still be upside down."""
    small = _shrink(image)
    marks = (cv2.absdiff(small, cv2.medianBlur(small, 21)) > 35).astype(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(marks)
    is_letter = (stats[:, 2:4].max(axis=1) < 90) & (stats[:, 2:4].min(axis=1) > 2)
    is_letter[0] = False
    points = np.argwhere(is_letter[labels])
    if len(points) < 300:
        return 0.0
    # Jitter takes away the advantage that the pixel grid gives to an angle of zero.
    random = np.random.default_rng(0)
    chosen = points[random.permutation(len(points))[:40_000]]
    ys, xs = (chosen + random.random(chosen.shape)).T.copy()

    def sliced(along: Pixels, across: Pixels) -> tuple[Pixels, Pixels]:
        """Upright slices laid end to end, because neighbouring columns need not share baselines."""
        return along % 200, along // 200 * (across.max() + 120) + across + 60

    def sharpness(along: Pixels, across: Pixels, degrees: float) -> float:
        counts = np.bincount((across - along * np.tan(np.radians(degrees))).astype(np.int64))
        return float(np.square(counts[3:] - counts[:-3]).sum())

    coarse = np.arange(-_MAX_SKEW_DEGREES, _MAX_SKEW_DEGREES + 0.1, 0.75)
    views = {0: sliced(xs, ys), 90: sliced(ys, xs.max() - xs)}
    _, quarter, rough = max(
        (sharpness(*view, degrees) / (1.3 if quarter else 1), quarter, degrees)
        for quarter, view in views.items()
        for degrees in coarse
    )
    fine = rough + np.linspace(-0.9, 0.9, 19)
    bend, slope, _ = np.polyfit(fine, [sharpness(*views[quarter], degrees) for degrees in fine], 2)
    skew = float(np.clip(-slope / (2 * bend), fine[0], fine[-1])) if bend < 0 else float(rough)
    return quarter + (skew if abs(skew) > 0.12 else 0.0)


def turn(image: Pixels, degrees: float) -> tuple[Pixels, Pixels]:
    """The turned image, and the matrix that takes its points back to the original."""
    height, width = image.shape
    matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), degrees, 1)
    if degrees:
        size = np.rint(np.abs(matrix[:, :2]) @ (width, height)).astype(int)
        matrix[:, 2] += (size - (width, height)) / 2
        image = cv2.warpAffine(image, matrix, tuple(size), borderValue=(float(np.median(image[::16, ::16])),))
    return image, cv2.invertAffineTransform(matrix)


def _flat_zones(small: Pixels) -> list[tuple[Box, Pixels, Pixels]]:
    """Large areas of one tone, largest first: the box, the area, and the area with its holes filled."""
    smooth = cv2.GaussianBlur(small, (3, 3), 0.6)
    flat = (cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, _square(3)) < _EDGE_CONTRAST).astype(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(flat, connectivity=4)
    zones = []
    for label in np.flatnonzero((stats[:, 2] >= 18) & (stats[:, 3] >= 12) & (stats[:, 4] >= 150)):
        left, top, width, height, _ = stats[label]
        if label:
            area = (labels[top : top + height, left : left + width] == label).astype(np.uint8)
            outline = max(cv2.findContours(area, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=len)
            filled = cv2.fillConvexPoly(np.zeros_like(area), cv2.convexHull(outline), (1,))
            if filled.mean() > 0.75 and area.sum() > 0.25 * filled.sum():
                zones.append((Box(left, top, left + width, top + height), area > 0, filled > 0))
    return sorted(zones, key=lambda zone: -zone[0].area)


def _pictures(background: Pixels, plain: Pixels) -> Pixels:
    """A picture grows from where the background is uneven until it meets a plain one."""
    uneven = cv2.morphologyEx(background, cv2.MORPH_GRADIENT, _square(31)) > 25
    busy: Pixels = 1 - cv2.dilate(plain, _square(_THICKEST_STROKE))
    seeds = cv2.morphologyEx(busy * uneven, cv2.MORPH_CLOSE, _square(_THICKEST_STROKE))
    pictures = np.zeros_like(plain)
    for outline in cv2.findContours(seeds, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        hull = cv2.convexHull(outline)
        # Text may flow into the hollow of a ragged picture.
        is_solid = cv2.contourArea(outline) > 0.5 * cv2.contourArea(hull)
        cv2.drawContours(pictures, [hull if is_solid else outline], 0, (1,), cv2.FILLED)
    return cv2.dilate(pictures, _square(_THICKEST_STROKE)) > 0


def find_surface(image: Pixels) -> Surface:
    small = _shrink(image)
    light_ink: Pixels = np.zeros(small.shape, np.uint8)
    plain = np.zeros(small.shape, np.uint8)
    panels = []
    for box, area, filled in _flat_zones(small):
        window = np.s_[int(box.top) : int(box.bottom), int(box.left) : int(box.right)]
        tone = np.median(small[window][area])
        marks = small[window][filled & ~area]
        lighter, darker = (marks > tone + 45).sum(), (marks < tone - 45).sum()
        light_ink[window][filled] = lighter > darker
        is_oblong = filled.mean() > 0.9
        plain[window][area] = is_oblong or box.area > 0.2 * small.size
        if is_oblong and lighter + darker > 0.01 * len(marks) and box.area < 0.8 * small.size:
            panels.append(Box(*(float(edge * _SHRINK) for edge in box)))

    def enlarge(shrunk: Pixels, interpolation: int) -> Pixels:
        large = cv2.resize(shrunk, None, fx=_SHRINK, fy=_SHRINK, interpolation=interpolation)
        rows, columns = np.subtract(image.shape, large.shape)
        return cv2.copyMakeBorder(large, 0, rows, 0, columns, cv2.BORDER_REPLICATE)

    if light_ink.any():
        light_ink = cv2.dilate(light_ink, _square(5)) * 255
        image = cv2.bitwise_xor(image, enlarge(light_ink, cv2.INTER_NEAREST))
        small = _shrink(image)
    background = cv2.morphologyEx(small, cv2.MORPH_CLOSE, _square(_THICKEST_STROKE))
    paper = cv2.divide(image, enlarge(np.maximum(background, 60), cv2.INTER_LINEAR), scale=255)
    pictures = _pictures(background, plain)
    return Surface(paper, [panel for panel in panels if _share(pictures, panel) < 0.5], pictures)
