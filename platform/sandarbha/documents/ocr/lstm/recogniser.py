"""Read line images with one of Tesseract's models, without its program."""

import time
from collections.abc import Sequence

import cv2
import numpy as np

from sandarbha.documents.ocr.lstm.decoding import decode
from sandarbha.documents.ocr.lstm.network import Network
from sandarbha.documents.ocr.lstm.traineddata import STEP_PX
from sandarbha.documents.records import WHITE, Doubles, Ints, LineImage, OcrWord, Pixels

# The models know only tight crops: with 15 pixels at each end, they invent a letter there.
_VERTICAL_MARGIN_PX, _END_MARGIN_PX = 5, 4
_MAX_SPACE_EMS = 0.5  # they read a full stop into the wider spaces of justified text
_INK_GREY = 200  # pale enough to count the letters' soft edges


def ink_columns(pixels: Pixels) -> Ints:
    """The indexes of the columns that have any ink."""
    return np.flatnonzero(pixels.min(axis=0, initial=WHITE) < _INK_GREY)


def _network_input(line: LineImage, height: int) -> tuple[Pixels, Doubles] | None:
    """A line cropped, spaced and scaled as the models were trained, or None if it is blank.

    With it come the x positions on the page at which each step begins, and the last one ends.
    """
    if not len(inked := ink_columns(line.pixels)):
        return None
    columns = np.arange(inked[0], inked[-1] + 1)
    since_ink = columns - inked[np.searchsorted(inked, columns, side="right") - 1]
    columns = columns[since_ink <= _MAX_SPACE_EMS * line.size]
    margins = (_VERTICAL_MARGIN_PX, _VERTICAL_MARGIN_PX, _END_MARGIN_PX, _END_MARGIN_PX)
    pixels = cv2.copyMakeBorder(line.pixels[:, columns], *margins, cv2.BORDER_CONSTANT, value=(WHITE,))
    steps = max(1, round(pixels.shape[1] * height / len(pixels) / STEP_PX))
    interpolation = cv2.INTER_AREA if height < len(pixels) else cv2.INTER_LINEAR
    step_edges = np.linspace(0, pixels.shape[1], steps + 1) - _END_MARGIN_PX
    step_xs = line.box.left + np.interp(step_edges, np.arange(len(columns) + 1), np.r_[columns, columns[-1] + 1])
    return np.asarray(cv2.resize(pixels, (steps * STEP_PX, height), interpolation=interpolation)), step_xs


def _narrow_to_ink(word: OcrWord, line: LineImage) -> OcrWord:
    """Move a word's edges in to the ink between them, if there is any."""
    origin, start = line.box.left, round(word.left - line.box.left)
    inked = start + ink_columns(line.pixels[:, start : round(word.right - origin)])
    return word._replace(left=origin + int(inked[0]), right=origin + int(inked[-1]) + 1) if len(inked) else word


def read_lines(network: Network, lines: Sequence[LineImage], time_limit_seconds: float) -> list[list[OcrWord]]:
    """The words of each line, from left to right. Raises TimeoutError once the time limit has passed."""
    deadline = time.monotonic() + time_limit_seconds
    inputs = [(i, *scaled) for i, line in enumerate(lines) if (scaled := _network_input(line, network.model.height))]
    words: list[list[OcrWord]] = [[] for _ in lines]
    for input_index, probabilities in network.probabilities([image for _, image, _ in inputs]):
        if time.monotonic() > deadline:
            raise TimeoutError
        index, _, step_xs = inputs[input_index]
        words[index] = [_narrow_to_ink(word, lines[index]) for word in decode(probabilities, step_xs, network.model)]
    return words
