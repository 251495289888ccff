"""Pad batches and compute the sequence-to-sequence loss. It imports only torch, so it can be timed on a bare GPU."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch import device as Device
from torch.nn import Module, functional
from torch.nn.utils.rnn import pad_sequence

_NO_LOSS = -100  # the label of a position that does not count


def pad_batch(sequences: Sequence[Sequence[int]], pad: int, device: Device) -> Tensor:
    """Stack sequences into a tensor of shape (sequences, longest), filling each on the right with `pad`."""
    return pad_sequence([torch.tensor(ids) for ids in sequences], batch_first=True, padding_value=pad).to(device)


def encoder_inputs(sources: Sequence[Sequence[int]], pad: int, device: Device) -> dict[str, Tensor]:
    """Return the padded `input_ids` and `attention_mask` that a transformers model takes."""
    mask = pad_batch([[1] * len(ids) for ids in sources], 0, device)
    return {"input_ids": pad_batch(sources, pad, device), "attention_mask": mask}


def summed_loss(model: Module, rows: Sequence[dict[str, Any]], pad: int, smoothing: float, device: Device) -> Tensor:
    """Return the cross-entropy, with label smoothing, summed over the rows' target tokens.

    A row's `target` begins with its start tokens, and only its last `weight` tokens are predicted. The decoder's
    input is made here, because mBART's own shift does not fit IndicBART.
    """
    labels = [[_NO_LOSS] * (len(row["target"]) - 1 - row["weight"]) + row["target"][-row["weight"] :] for row in rows]
    inputs = encoder_inputs([row["source"] for row in rows], pad, device)
    inputs["decoder_input_ids"] = pad_batch([row["target"][:-1] for row in rows], pad, device)
    logits = model(**inputs, use_cache=False).logits.flatten(0, 1).float()
    targets = pad_batch(labels, _NO_LOSS, device).flatten()
    return functional.cross_entropy(logits, targets, ignore_index=_NO_LOSS, reduction="sum", label_smoothing=smoothing)
