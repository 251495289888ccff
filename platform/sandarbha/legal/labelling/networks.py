"""Neural labellers: an encoder gives each sentence one vector, and a head reads it with its neighbours'."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from sandarbha.legal.labelling.tokenising import Tokeniser, Windows, open_tokeniser
from sandarbha.models.hub import ModelRef, find_model
from sandarbha.models.loading import dropout_settings, load_config, load_tokenizer, reporting_load_errors
from sandarbha.training.schedule import length_batches
from sandarbha.training.seq2seq import pad_batch

SETTINGS, _WEIGHTS = "network.json", "head.safetensors"
_GROUPS = 4  # of like length, in one pass. ZeRO-3 needs as many on every worker
_BATCH_TOKENS = {"cpu": 1024, "cuda": 16_384}
_WORD_FEATURES = 300


class Attention(nn.Module):  # type: ignore[misc]
    """A weighted mean, by likeness to a learnt context vector (Yang et al., 2016). Of nothing, it is zero."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weigh = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1, bias=False))

    @staticmethod
    def pool(vectors: Any, scores: Any, mask: Any) -> Any:
        weights = scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(dim=-1) * mask
        return (weights[..., None] * vectors).sum(dim=-2)

    def forward(self, vectors: Any) -> Any:
        return self.weigh(vectors).squeeze(-1)


class _Transformer(nn.Module):  # type: ignore[misc]
    def __init__(self, model: ModelRef, dropout: float | None) -> None:
        from transformers import AutoModel
        from transformers.utils import logging

        super().__init__()
        logging.set_verbosity_error()  # it would list the pretraining heads that are left out
        (config := load_config(model)).update(dropout_settings(config, dropout))
        with reporting_load_errors(model):
            self.inner = AutoModel.from_pretrained(
                model.name, revision=model.hub_revision, config=config, dtype=torch.float32
            )
        if getattr(self.inner, "pooler", None) is not None:  # it is not used, and ZeRO would wait for its gradient
            self.inner.pooler.requires_grad_(False)
        self.width, self.pad = config.hidden_size, config.pad_token_id or 0

    def forward(self, ids: Any, mask: Any) -> Any:
        """The mean suits every family, wherever it puts its CLS token."""
        states = self.inner(input_ids=ids, attention_mask=mask.long()).last_hidden_state
        return (states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)


class _Words(nn.Module):  # type: ignore[misc]
    """Kim's (2014) CNN, or a BiLSTM with attention, over word vectors that are trained too."""

    width, pad = _WORD_FEATURES, 0

    def __init__(self, table: Any, is_cnn: bool) -> None:
        super().__init__()
        self.words, self._is_cnn = nn.Embedding.from_pretrained(table, freeze=False, padding_idx=0), is_cnn
        if is_cnn:
            self.filters = nn.ModuleList(nn.Conv1d(table.shape[1], self.width // 3, n) for n in (3, 4, 5))
        else:
            self.lstm = nn.LSTM(table.shape[1], self.width // 2, batch_first=True, bidirectional=True)
            self.attention = Attention(self.width)

    def forward(self, ids: Any, mask: Any) -> Any:
        vectors = self.words(ids) * mask[..., None]
        if self._is_cnn:
            wide = nn.functional.pad(vectors.transpose(1, 2), (0, 4))
            found = [own(wide)[..., : ids.shape[1]].relu() * mask[:, None] for own in self.filters]
            return torch.cat(found, dim=1).amax(dim=2)
        packed = pack_padded_sequence(vectors, mask.sum(dim=1).cpu(), batch_first=True, enforce_sorted=False)
        states = pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0]
        return Attention.pool(states, self.attention(states), mask)


class Head(nn.Module):  # type: ignore[misc]
    """The thesis's 5.5.3 and figure 5.2, or a BiLSTM over the document's sentences."""

    def __init__(self, width: int, labels: int, context: str, reach: int, dropout: float) -> None:
        super().__init__()
        self._context, self._reach = context, reach
        if context == "window":
            self.attention = nn.ModuleList([Attention(width), Attention(width)])
        if context == "document":
            self.lstm = nn.LSTM(width, width, batch_first=True, bidirectional=True)
        inputs = width * (1 if context == "none" else 3)
        self.labels = nn.Sequential(nn.Dropout(dropout), nn.Linear(inputs, width), nn.GELU(), nn.Linear(width, labels))

    def _side(self, vectors: Any, owners: Any, side: int) -> Any:
        rows = torch.arange(len(vectors), device=vectors.device)[:, None]
        wanted = rows + (2 * side - 1) * torch.arange(1, self._reach + 1, device=vectors.device)
        near = wanted.clamp(0, len(vectors) - 1)
        inside = (near == wanted) & (owners[near] == owners[rows])
        scores = self.attention[side](vectors)[near] if self._context == "window" else vectors.new_zeros(near.shape)
        return Attention.pool(vectors[near], scores, inside)

    def forward(self, vectors: Any, lengths: list[int]) -> Any:
        """`lengths` are the documents'. No context crosses from one to the next."""
        context = []
        if self._context == "document":
            packed = nn.utils.rnn.pack_sequence(vectors.split(lengths), enforce_sorted=False)
            context = [torch.cat(nn.utils.rnn.unpack_sequence(self.lstm(packed)[0]))]
        elif self._context != "none":
            owners = torch.repeat_interleave(torch.tensor(lengths, device=vectors.device))
            context = [self._side(vectors, owners, side) for side in (0, 1)]
        return self.labels(torch.cat([vectors, *context], dim=1))


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self, settings: dict[str, Any], base: ModelRef, table: Any, dropout: float | None = None) -> None:
        from transformers import PretrainedConfig

        super().__init__()
        self._settings, self._base, kind = settings, base, settings["classifier"]
        self.encoder = _Transformer(base, dropout) if kind == "transformer" else _Words(table, kind == "cnn")
        self.config = self.encoder.inner.config if kind == "transformer" else PretrainedConfig()
        rate = (0.1 if kind == "transformer" else 0.5) if dropout is None else dropout
        self.head = Head(self.encoder.width, settings["labels"], settings["context"], settings["reach"], rate)

    def gradient_checkpointing_enable(self, options: dict[str, Any]) -> None:
        self.encoder.inner.gradient_checkpointing_enable(options)

    def enable_input_require_grads(self) -> None:
        self.encoder.inner.enable_input_require_grads()

    def vectors(self, sentences: Sequence[Windows], group: Callable[[NDArray[Any]], list[NDArray[Any]]]) -> Any:
        """Each sentence is encoded once. `group` batches windows by their lengths."""
        windows, device = [ids for own in sentences for ids in own], next(self.parameters()).device
        batches, found = group(np.array(list(map(len, windows)))), []
        for batch in batches:
            ids = [windows[own] for own in batch] or windows[:1]
            mask = pad_batch([[True] * len(own) for own in ids], False, device)
            found.append(self.encoder(pad_batch(ids, self.encoder.pad, device), mask)[: len(batch)])
        counts = torch.tensor(list(map(len, sentences)), device=device)
        owners, every = torch.repeat_interleave(counts)[np.concatenate(batches)], torch.cat(found)
        return every.new_zeros(len(sentences), every.shape[1]).index_add(0, owners, every) / counts[:, None]

    def forward(self, documents: Sequence[Sequence[Windows]]) -> Any:
        device = next(self.parameters()).device.type

        def group(lengths: NDArray[Any]) -> list[NDArray[Any]]:
            if self.training:
                return np.array_split(np.argsort(lengths), _GROUPS)
            return length_batches(np.arange(len(lengths)), lengths, _BATCH_TOKENS[device])

        vectors = self.vectors([own for document in documents for own in document], group)
        return self.head(vectors, list(map(len, documents))).float()

    def save(self, folder: Path) -> None:
        if isinstance(self.encoder, _Transformer):
            self.encoder.inner.save_pretrained(folder)
            load_tokenizer(self._base).save_pretrained(folder)
        own = {name: weights.cpu().clone() for name, weights in self.state_dict().items() if ".inner." not in name}
        save_file(own, folder / _WEIGHTS)
        (folder / SETTINGS).write_text(json.dumps(self._settings))


def load_network(folder: Path) -> tuple[Network, Tokeniser]:
    settings, weights = json.loads((folder / SETTINGS).read_text()), load_file(folder / _WEIGHTS)
    network = Network(settings, base := find_model(str(folder)), weights.get("encoder.words.weight"))
    network.load_state_dict(network.state_dict() | weights)
    return network.eval().to("cuda" if torch.cuda.is_available() else "cpu"), open_tokeniser(settings, base)
