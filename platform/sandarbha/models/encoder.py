"""Sentence embeddings: int8 on a CPU, half precision on a GPU."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from sandarbha.models import last_layer
from sandarbha.models.convert import load_float_model, prepare_encoder
from sandarbha.models.hub import ModelRef

Vectors = NDArray[np.float32]
Precision = Literal["int8", "float16", "float32"]
Pooling = Literal["cls", "mean"]

_CPU_BATCH_TOKENS = 512
_GPU_BATCH_TOKENS = 32768


def unit_vectors(vectors: NDArray[Any]) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), dtype=np.float32)


def _settings(folder: Path) -> dict[str, Any]:
    return dict(json.loads((folder / "encoder.json").read_text()))


def has_gpu() -> bool:
    import ctranslate2

    return bool(ctranslate2.get_cuda_device_count())


def choose_precision(model: ModelRef, gpu: bool) -> Precision:
    """float32 is for the architectures that CTranslate2 lacks."""
    has_int8 = _settings(prepare_encoder(model))["int8"]
    return "float16" if gpu else "int8" if has_int8 else "float32"


def _pool(states: NDArray[Any], batch: list[list[int]], pooling: Pooling) -> NDArray[Any]:
    if pooling == "cls":
        return states[:, 0]
    return np.stack([state[: len(ids)].mean(axis=0) for state, ids in zip(states, batch, strict=True)])


class _Int8Network:
    """Needs neither torch nor transformers, which take longer to import than an issue takes to embed."""

    def __init__(self, folder: Path, threads: int) -> None:
        import ctranslate2

        self._encoder = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=threads)
        self._settings = _settings(folder)
        self._head = dict(np.load(folder / "head.npz"))
        self._last = last_layer.LastLayer(folder) if (folder / last_layer.FILE).is_file() else None

    def states(self, batch: list[list[int]], first_only: bool = False) -> NDArray[Any]:
        states = np.array(self._encoder.forward_batch(batch).last_hidden_state)
        return self._last(states, list(map(len, batch)), 1 if first_only else states.shape[1]) if self._last else states

    def __call__(self, batch: list[list[int]]) -> NDArray[Any]:
        pooling = self._settings["pooling"]
        pooled = _pool(self.states(batch, first_only=pooling == "cls"), batch, pooling)
        for index, activation in enumerate(self._settings["activations"]):
            # einsum, because a BLAS thread pool would spin against CTranslate2's.
            pooled = np.einsum("bi,oi->bo", pooled, self._head[f"weight{index}"]) + self._head[f"bias{index}"]
            pooled = np.tanh(pooled) if activation == "Tanh" else pooled
        return np.asarray(pooled)


class _TorchNetwork:
    def __init__(self, model: ModelRef, precision: Precision, threads: int) -> None:
        import torch

        torch.set_num_threads(threads)
        on_gpu = precision == "float16"
        self._model = load_float_model(model, "cuda" if on_gpu else "cpu").eval()
        if on_gpu:
            self._model.half()

    def states(self, batch: list[list[int]]) -> NDArray[Any]:
        return self._output(batch, "token_embeddings")

    def __call__(self, batch: list[list[int]]) -> NDArray[Any]:
        return self._output(batch, "sentence_embedding")

    def _output(self, batch: list[list[int]], name: str) -> NDArray[Any]:
        import torch

        padded = self._model.tokenizer.pad({"input_ids": batch}, return_tensors="pt").to(self._model.device)
        with torch.inference_mode():
            return np.asarray(self._model(dict(padded))[name].float().cpu().numpy())


class _Window(NamedTuple):
    owner: int
    ids: list[int]
    is_text: NDArray[np.bool_]  # false at the tokenizer's own marks


class Encoder:
    """Text longer than the model's limit is embedded in windows, which are averaged. Nothing is cut off."""

    def __init__(self, model: ModelRef, precision: Precision, threads: int = 1) -> None:
        folder = prepare_encoder(model)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._window = _settings(folder)["max_tokens"] - self._tokenizer.num_special_tokens_to_add(False)
        self._batch_tokens = _GPU_BATCH_TOKENS if precision == "float16" else _CPU_BATCH_TOKENS
        self._network = (
            _Int8Network(folder, threads) if precision == "int8" else _TorchNetwork(model, precision, threads)
        )

    def encode(self, texts: Sequence[str]) -> tuple[Vectors, NDArray[np.int64]]:
        """A unit vector and a token count for each of one or more texts."""
        vectors: dict[int, Vectors] = {}
        counts = np.zeros(len(texts), np.int64)
        for batch in self._batches(texts):
            for window, vector in zip(
                batch, unit_vectors(self._network([window.ids for window in batch])), strict=True
            ):
                vectors[window.owner] = vectors.get(window.owner, 0) + vector * len(window.ids)
                counts[window.owner] += window.is_text.sum()
        return unit_vectors(np.stack([vectors[owner] for owner in range(len(texts))])), counts

    def pooled(self, texts: Sequence[str], pooling: Pooling | None = None) -> Vectors:
        """Not normalised. With `pooling`, that of the last layer takes the place of the model's own head."""
        vectors: dict[int, Vectors] = {}
        counts = np.zeros((len(texts), 1), np.float32)
        for batch in self._batches(texts):
            ids = [window.ids for window in batch]
            found = _pool(self._network.states(ids), ids, pooling) if pooling else self._network(ids)
            for window, vector in zip(batch, found, strict=True):
                vectors[window.owner] = vectors.get(window.owner, 0) + vector * len(window.ids)
                counts[window.owner] += len(window.ids)
        return np.stack([vectors[owner] for owner in range(len(texts))], dtype=np.float32) / counts

    def encode_tokens(self, texts: Sequence[str]) -> list[Vectors]:
        """For each text, the last layer's state at each of its tokens."""
        parts: list[list[Vectors]] = [[] for _ in texts]
        for batch in self._batches(texts):
            for window, states in zip(batch, self._network.states([window.ids for window in batch]), strict=True):
                parts[window.owner].append(states[: len(window.ids)][window.is_text])
        return [np.concatenate(own) for own in parts]

    def _windows(self, texts: Sequence[str]) -> Iterator[_Window]:
        for owner, text in enumerate(texts):
            tokens = self._tokenizer.encode(text, add_special_tokens=False)
            tokens.truncate(self._window)
            tokens = self._tokenizer.post_process(tokens)
            for window in (tokens, *tokens.overflowing):
                yield _Window(owner, window.ids, np.equal(window.special_tokens_mask, 0))

    def _batches(self, texts: Sequence[str]) -> Iterator[list[_Window]]:
        """Windows of like length go together, so that little is spent on padding."""
        batch: list[_Window] = []
        for window in sorted(self._windows(texts), key=lambda window: len(window.ids)):
            if batch and (len(batch) + 1) * len(window.ids) > self._batch_tokens:
                yield batch
                batch = []
            batch.append(window)
        yield batch
