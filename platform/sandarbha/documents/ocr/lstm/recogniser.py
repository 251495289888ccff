"""Reading strips with one of Tesseract's models, without its program."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from sandarbha.documents.image.line_detection import Strip
from sandarbha.documents.image.preprocess import Pixels
from sandarbha.documents.ocr.engine import Reading
from sandarbha.documents.ocr.lstm.decoding import decode
from sandarbha.documents.ocr.lstm.network import POOL, Network
from sandarbha.documents.ocr.lstm.traineddata import TrainedData

# In pixels. The models know only tight crops: with 15 pixels at each end, they invent a letter there.
_ABOVE_AND_BELOW, _AT_THE_ENDS = 5, 4
_WIDEST_SPACE = 0.5  # of the type's size. They read a full stop into the wider spaces of justified text
INK = 200


class _Line(NamedTuple):
    image: Pixels
    edges: Pixels  # where on the page each of the network's steps begins, and the last one ends


def _as_trained(strip: Strip, height: int) -> _Line | None:
    is_ink = strip.pixels.min(axis=0, initial=255) < INK
    if not len(inked := np.flatnonzero(is_ink)):
        return None
    columns = np.arange(inked[0], inked[-1] + 1)
    since_ink = columns - np.maximum.accumulate(np.where(is_ink[columns], columns, 0))
    columns = columns[since_ink <= _WIDEST_SPACE * strip.size]
    margins = (_ABOVE_AND_BELOW, _ABOVE_AND_BELOW, _AT_THE_ENDS, _AT_THE_ENDS)
    pixels = cv2.copyMakeBorder(strip.pixels[:, columns], *margins, cv2.BORDER_CONSTANT, value=(255,))
    steps = max(1, round(pixels.shape[1] * height / len(pixels) / POOL))
    smoothing = cv2.INTER_AREA if height < len(pixels) else cv2.INTER_LINEAR
    places = np.linspace(0, pixels.shape[1], steps + 1) - _AT_THE_ENDS
    edges = strip.box.left + np.interp(places, np.arange(len(columns) + 1), np.r_[columns, columns[-1] + 1])
    return _Line(cv2.resize(pixels, (steps * POOL, height), interpolation=smoothing), edges)


class Recogniser:
    def __init__(self, model: TrainedData) -> None:
        self._model, self._network = model, Network(model)

    def read(self, strips: Sequence[Strip], time_limit_seconds: float) -> list[list[Reading]]:
        deadline = time.monotonic() + time_limit_seconds
        lines = [(place, line) for place, own in enumerate(strips) if (line := _as_trained(own, self._model.height))]
        found: list[list[Reading]] = [[] for _ in strips]
        for index, probabilities in self._network.probabilities([line.image for _, line in lines]):
            if time.monotonic() > deadline:
                raise TimeoutError
            place, (_, edges) = lines[index]
            found[place] = [
                Reading(word.text, *_inked(strips[place], edges[word.start], edges[word.end]), word.confidence)
                for word in decode(probabilities, self._model)
            ]
        return found


def _inked(strip: Strip, left: float, right: float) -> tuple[float, float]:
    """The edges of the ink between two places."""
    start = round(left - strip.box.left)
    inked = np.flatnonzero((strip.pixels[:, start : round(right - strip.box.left)] < INK).any(axis=0)) + start
    return (strip.box.left + int(inked[0]), strip.box.left + int(inked[-1]) + 1) if len(inked) else (left, right)
