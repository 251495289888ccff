"""Running Tesseract's network on many lines at once. The program takes one column of one line at a time."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from sandarbha.documents.image.preprocess import Pixels
from sandarbha.documents.ocr.lstm.traineddata import TrainedData, Weights

Floats = NDArray[np.float32]

POOL = 3  # pixels in a step
_BATCH_STEPS = 32_768
_CACHED_STEPS = 256  # so many columns keep their gates in the processor's cache


def _falling_sigmoid(values: Floats) -> Floats:
    """1 / (1 + e^x), in place. OpenCV's exp is several times as quick as NumPy's exp or tanh."""
    cv2.exp(np.minimum(values, 20, out=values), values)  # beyond that come denormal numbers, which are slow
    values += 1
    return np.reciprocal(values, out=values)


def _tanh(values: Floats) -> Floats:
    return 1 - 2 * _falling_sigmoid(2 * values)


class _Lstm:
    """Arrays have a row for each feature, so that each gate is one run of memory."""

    def __init__(self, gates: Sequence[Weights]) -> None:
        # tanh(x) = 2 sigmoid(2x) - 1, so one sigmoid serves all four gates.
        self._weights = -np.concatenate([2 * gates[0], *gates[1:]])
        self._size = len(gates[0])

    def run(self, steps: Sequence[Floats]) -> Iterator[Floats]:
        """A step has a column for each sequence that is still going, longest first."""
        size, count = self._size, 0
        known = cell = np.zeros((size + 1, steps[0].shape[1]), np.float32)
        for step in steps:
            if step.shape[1] != count:
                count = step.shape[1]
                known = np.concatenate([step, known[-size - 1 : -1, :count], np.ones((1, count), np.float32)])
                cell = cell[:size, :count].copy()
            known[: len(step)] = step
            fresh, keep_fresh, keep_old, show = _falling_sigmoid(self._weights @ known).reshape(4, size, count)
            cell *= keep_old
            cell += (2 * fresh - 1) * keep_fresh
            known[len(step) : -1] = output = _tanh(cell) * show
            yield output


class Network:
    def __init__(self, model: TrainedData) -> None:
        self._model = model
        self._down, *self._across = (_Lstm(gates) for gates in model.lstms)

    def _columns(self, image: Floats) -> Floats:
        """A summary of each step's pixels. The image has a margin of one pixel."""
        filters, rows, steps = self._model.filters, len(image) // POOL, image.shape[1] // POOL
        # By the filter's x and y, the place within a pool, and the pool's row and step.
        patches = sliding_window_view(image, (3, 3)).reshape(rows, POOL, steps, POOL, 3, 3).transpose(5, 4, 1, 3, 0, 2)
        found = (filters[:, :-1] @ patches.reshape(9, -1)).reshape(len(filters), POOL * POOL, -1)
        pooled = _tanh(found.max(axis=1) + filters[:, -1:])  # tanh keeps order, so it can come last
        *_, last = self._down.run(np.split(pooled, rows, axis=1))
        return last

    def _run(self, images: Sequence[Pixels]) -> list[Floats]:
        lengths = np.array([image.shape[1] // POOL for image in images])
        # The network was trained with noise beyond the edges. Grey is its mean.
        joined = np.pad(np.concatenate(images, axis=1).astype(np.float32) / 127.5 - 1, 1)
        span = POOL * _CACHED_STEPS
        parts = [self._columns(joined[:, start : start + span + 2]) for start in range(0, joined.shape[1] - 2, span)]
        features, ends = np.concatenate([part.T for part in parts]), np.cumsum(lengths)
        going = [int((lengths > step).sum()) for step in range(lengths[0])]
        rightwards = [(ends - lengths)[:count] + step for step, count in enumerate(going)]
        leftwards = [ends[:count] - 1 - step for step, count in enumerate(going)]
        for lstm, order in zip(self._across, (rightwards, leftwards, rightwards), strict=True):
            outputs = np.concatenate([output.T for output in lstm.run([features[own].T for own in order])])
            features = np.empty_like(outputs)
            features[np.concatenate(order)] = outputs
        scores = features @ self._model.softmax[:, :-1].T + self._model.softmax[:, -1]
        odds = cv2.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -20))
        return np.split(odds / odds.sum(axis=1, keepdims=True), ends[:-1])

    def probabilities(self, images: Sequence[Pixels]) -> Iterator[tuple[int, Floats]]:
        """Each image's place in the list, and a row of its outputs for each step. Widths are whole steps."""
        batches: list[list[int]] = []
        room = 0
        for index in sorted(range(len(images)), key=lambda index: -images[index].shape[1]):
            if room <= 0:
                batches.append([])
                room = _BATCH_STEPS
            batches[-1].append(index)
            room -= images[index].shape[1] // POOL
        for batch in batches:
            yield from zip(batch, self._run([images[index] for index in batch]), strict=True)
