"""Run Tesseract's neural network on many lines at once, where the program takes one step of one line at a time.

The layers are a 3 by 3 convolution with max pooling, an LSTM that runs down each step's column of pixels and keeps only
its last output, three LSTMs that run along the line (rightwards, leftwards and rightwards), and a softmax.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sandarbha.documents.ocr.lstm.traineddata import STEP_PX, Floats, TrainedData
from sandarbha.documents.records import WHITE, Pixels

_BATCH_STEPS = 32_768  # over all the lines of a batch, which bounds its memory
_CHUNK_STEPS = 256  # so many columns keep their gates in the processor's cache
_MAX_EXPONENT = 20  # beyond this come denormal numbers, which are slow


def _falling_sigmoid(values: Floats) -> Floats:
    """1 / (1 + e^x), in place. OpenCV's exp is several times as quick as NumPy's exp or tanh."""
    cv2.exp(np.minimum(values, _MAX_EXPONENT, out=values), values)
    values += 1
    return np.reciprocal(values, out=values)


def _tanh(values: Floats) -> Floats:
    return 1 - 2 * _falling_sigmoid(2 * values)


def _run_lstm(weights: Floats, steps: Sequence[Floats]) -> Iterator[Floats]:
    """An LSTM's output at each step, for a batch of sequences sorted longest first.

    A step has a column for each sequence that is still going, and a row for each feature, so that each gate is one run
    of memory.
    """
    size, count = len(weights) // 4, 0
    inputs = cell = np.zeros((size + 1, steps[0].shape[1]), np.float32)
    for step in steps:
        if step.shape[1] != count:
            count = step.shape[1]
            # The rows are this step's features, the last step's outputs, and a 1 for the bias.
            inputs = np.concatenate([step, inputs[-size - 1 : -1, :count], np.ones((1, count), np.float32)])
            cell = cell[:size, :count].copy()
        inputs[: len(step)] = step
        candidate, input_gate, forget_gate, output_gate = _falling_sigmoid(weights @ inputs).reshape(4, size, count)
        cell *= forget_gate
        cell += (2 * candidate - 1) * input_gate
        inputs[len(step) : -1] = output = _tanh(cell) * output_gate
        yield output


class Network:
    """One model's layers, ready to run."""

    def __init__(self, model: TrainedData) -> None:
        self.model = model
        # Each LSTM's four gates become one matrix for `_falling_sigmoid`. The first needs tanh(x) = 2 sigmoid(2x) - 1.
        self._lstm_down, *self._lstms_across = (-np.concatenate([2 * gates[0], *gates[1:]]) for gates in model.lstms)

    def _column_features(self, image: Floats) -> Floats:
        """A column of features for each step, from the convolution and first LSTM. `image` has a 1-pixel margin."""
        filters, rows, steps = self.model.filters, len(image) // STEP_PX, image.shape[1] // STEP_PX
        patches = sliding_window_view(image, (3, 3)).reshape(rows, STEP_PX, steps, STEP_PX, 3, 3)
        # The new axes are the filter's x and y, the position within a pool, and the pool's row and step.
        convolved = filters[:, :-1] @ patches.transpose(5, 4, 1, 3, 0, 2).reshape(9, -1)
        pooled = convolved.reshape(len(filters), STEP_PX * STEP_PX, -1).max(axis=1)
        activations = _tanh(pooled + filters[:, -1:])  # tanh keeps order, so it can come after pooling
        *_, last_output = _run_lstm(self._lstm_down, np.split(activations, rows, axis=1))
        return last_output

    def _run_batch(self, images: Sequence[Pixels]) -> list[Floats]:
        """The probabilities for images sorted widest first. They are laid end to end, and their steps numbered so."""
        lengths = np.array([image.shape[1] // STEP_PX for image in images])
        # Pixels run from -1 to 1. The network was trained with noise beyond the edges, and 0 is its mean.
        joined = np.pad(np.concatenate(images, axis=1).astype(np.float32) / (WHITE / 2) - 1, 1)
        chunk_px = STEP_PX * _CHUNK_STEPS
        chunks = (joined[:, start : start + chunk_px + 2] for start in range(0, joined.shape[1] - 2, chunk_px))
        features, ends = np.concatenate([self._column_features(chunk).T for chunk in chunks]), np.cumsum(lengths)
        active_counts = [int((lengths > step).sum()) for step in range(lengths[0])]
        rightwards = [(ends - lengths)[:count] + step for step, count in enumerate(active_counts)]
        leftwards = [ends[:count] - 1 - step for step, count in enumerate(active_counts)]
        for lstm, order in zip(self._lstms_across, (rightwards, leftwards, rightwards), strict=True):
            outputs = np.concatenate([output.T for output in _run_lstm(lstm, [features[rows].T for rows in order])])
            features = np.empty_like(outputs)
            features[np.concatenate(order)] = outputs
        scores = features @ self.model.softmax[:, :-1].T + self.model.softmax[:, -1]
        odds = cv2.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -_MAX_EXPONENT))
        return np.split(odds / odds.sum(axis=1, keepdims=True), ends[:-1])

    def probabilities(self, images: Sequence[Pixels]) -> Iterator[tuple[int, Floats]]:
        """Each image's index, with a row of output probabilities for each step. Widths must be whole steps."""
        batches: list[list[int]] = []
        steps_left = 0
        for index in sorted(range(len(images)), key=lambda index: -images[index].shape[1]):
            if steps_left <= 0:
                batches.append([])
                steps_left = _BATCH_STEPS
            batches[-1].append(index)
            steps_left -= images[index].shape[1] // STEP_PX
        for batch in batches:
            yield from zip(batch, self._run_batch([images[index] for index in batch]), strict=True)
