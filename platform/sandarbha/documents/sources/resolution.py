"""The resolution at which pages are drawn, and the limits on a drawing's size."""

import math

DPI = 300  # every threshold in pixels assumes about this
MAX_DRAWN_PIXELS = 36_000_000  # bounds the memory for one page; A2 still fits at full resolution
_MAX_DRAWN_SIDE_PX = 30_000  # OpenCV cannot rotate an image with a side of 32,767 or more


def cap_scale(scale: float, width: float, height: float) -> float:
    """`scale`, lowered if a page of this size would be too large when multiplied by it."""
    return min(scale, math.sqrt(MAX_DRAWN_PIXELS / (width * height)), _MAX_DRAWN_SIDE_PX / max(width, height))
