"""The sequence-to-sequence loss. It imports only torch, so that it can be timed on a bare GPU."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

_IGNORED = -100


def pad_batch(sequences: Sequence[Sequence[int]], pad: int, device: Any) -> Any:
    return pad_sequence([torch.tensor(ids) for ids in sequences], batch_first=True, padding_value=pad).to(device)


def encoder_inputs(sources: Sequence[Sequence[int]], pad: int, device: Any) -> dict[str, Any]:
    mask = pad_batch([[1] * len(ids) for ids in sources], 0, device)
    return {"input_ids": pad_batch(sources, pad, device), "attention_mask": mask}


def summed_loss(model: Any, rows: Sequence[dict[str, Any]], pad: int, smoothing: float, device: Any) -> Any:
    """A row's `target` begins with its start tokens. Only its last `weight` tokens are predicted.

    The decoder's input is made here, because mBART's own shift does not fit IndicBART.
    """
    labels = [[_IGNORED] * (len(row["target"]) - 1 - row["weight"]) + row["target"][-row["weight"] :] for row in rows]
    logits = model(
        **encoder_inputs([row["source"] for row in rows], pad, device),
        decoder_input_ids=pad_batch([row["target"][:-1] for row in rows], pad, device),
        use_cache=False,
    ).logits
    wanted = pad_batch(labels, _IGNORED, device).flatten()
    return torch.nn.functional.cross_entropy(
        logits.flatten(0, 1).float(), wanted, ignore_index=_IGNORED, reduction="sum", label_smoothing=smoothing
    )
