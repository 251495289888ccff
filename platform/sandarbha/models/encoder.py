"""Embedding sentences: in int8 on CTranslate2 with a CPU, and in half precision on torch with a GPU."""

import json
import os
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sandarbha.models.batching import Indices, length_batches
from sandarbha.models.convert import prepare_encoder
from sandarbha.models.encoder_networks import Batch, Int8Network, Pooling, TorchNetwork
from sandarbha.models.hub import ModelRef, find_model
from sandarbha.runtime.devices import announce, choose_device

Vectors = NDArray[np.float32]
Precision = Literal["int8", "float16", "float32"]  # float16 means a GPU, and the others a CPU


def unit_vectors(vectors: NDArray[np.floating]) -> Vectors:
    """Scale vectors along the last axis to length 1, in float32. A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), dtype=np.float32)


def choose_precision(model: ModelRef, gpu: bool) -> Precision:
    """Choose and announce a model's precision, converting it first if need be. float32 is for one with no int8 form."""
    has_int8 = json.loads((prepare_encoder(model) / "encoder.json").read_text())["int8"]
    precision: Precision = "float16" if gpu else "int8" if has_int8 else "float32"
    announce(model.name, "cuda" if gpu else "cpu", precision)
    return precision


class _Windows(NamedTuple):
    """Texts cut into as much as the model reads at once."""

    batches: list[Batch]  # windows of like length share one, so little is spent on padding
    places: Indices  # of each window in the batches, in the order of the texts
    lengths: Indices  # of each window, with its special tokens
    starts: Indices  # each text's first window


class Encoder:
    """Embeds texts with a sentence-transformers model.

    A text that is over the model's limit is embedded in consecutive windows, which are averaged by their lengths, so
    nothing is cut off.
    """

    def __init__(self, model: ModelRef, precision: Precision, threads: int = 1) -> None:
        device = choose_device("torch", "cuda" if precision == "float16" else "cpu")
        self._network = Int8Network(model, threads) if precision == "int8" else TorchNetwork(model, device, threads)
        self._tokenizer = self._network.tokenizer
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        framed = self._tokenizer.encode("a")
        text_positions = np.flatnonzero(np.equal(framed.special_tokens_mask, 0))
        self._before, self._after = framed.ids[: text_positions[0]], framed.ids[text_positions[-1] + 1 :]
        self._special_tokens = len(self._before) + len(self._after)  # such as [CLS], around every window
        self._window_tokens = self._network.max_tokens - self._special_tokens

    def encode(self, texts: Sequence[str]) -> tuple[Vectors, NDArray[np.int64]]:
        """Embed one or more texts. Returns a unit vector for each, and each one's count of tokens."""
        windows = self._windows(texts)
        vectors = unit_vectors(self._network.embed(windows.batches, None))
        counts = np.add.reduceat(windows.lengths - self._special_tokens, windows.starts)
        return unit_vectors(_average_windows(vectors, windows)), counts

    def pooled(self, texts: Sequence[str], pooling: Pooling | None = None) -> Vectors:
        """Embed texts without normalising. With `pooling`, the last layer is pooled so in place of the model's head."""
        windows = self._windows(texts)
        return _average_windows(self._network.embed(windows.batches, pooling), windows)

    def encode_tokens(self, texts: Sequence[str]) -> list[Vectors]:
        """For each text, the last layer's vector at each of its tokens, without the special tokens."""
        windows = self._windows(texts)
        states, ends = self._network.states(windows.batches), windows.lengths - len(self._after)
        parts = [states[place][len(self._before) : end] for place, end in zip(windows.places, ends, strict=True)]
        return [np.concatenate(parts[start:end]) for start, end in pairwise([*windows.starts, len(parts)])]

    def vocabulary(self) -> list[str]:
        """The model's tokens, in the order of their ids."""
        ids = self._tokenizer.get_vocab()
        return sorted(ids, key=ids.__getitem__)

    def _windows(self, texts: Sequence[str]) -> _Windows:
        windows: list[list[int]] = []
        starts, size = [], self._window_tokens
        for tokens in self._tokenizer.encode_batch_fast(list(texts), add_special_tokens=False):
            starts.append(len(windows))
            ids = tokens.ids
            windows += (self._before + ids[at : at + size] + self._after for at in range(0, len(ids) or 1, size))
        lengths = np.fromiter(map(len, windows), np.int64)
        indices = length_batches(np.arange(len(windows)), lengths, self._network.batch_tokens)
        batches: list[Batch] = [[windows[index] for index in batch.tolist()] for batch in indices]
        return _Windows(batches, np.argsort(np.concatenate(indices)), lengths, np.array(starts))


def _average_windows(vectors: Vectors, windows: _Windows) -> Vectors:
    """Turn a row for each window, in the batches' order, into a row for each text."""
    if len(windows.starts) == len(vectors):
        return vectors[windows.places]
    weights = windows.lengths[:, None].astype(np.float32)
    sums = np.add.reduceat(vectors[windows.places] * weights, windows.starts)
    return np.asarray(sums / np.add.reduceat(weights, windows.starts))


def open_encoder(name: str) -> Encoder:
    """Load a sentence encoder that runs on the GPU, or else on all of this machine's CPUs."""
    model = find_model(name)
    return Encoder(model, choose_precision(model, choose_device("torch") == "cuda"), os.cpu_count() or 1)
