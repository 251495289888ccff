"""BERT's last layer in NumPy, so that it can be computed for the first token alone.

A model with CLS pooling uses the last layer's output only at the first token. CTranslate2 would compute it at every
token, so the layer is removed before conversion and run here.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandarbha.models.torch_types import PreTrainedModel

Floats = NDArray[np.float32]

FILE = "last_layer.npz"


def remove_from(network: PreTrainedModel) -> dict[str, Any]:
    """Remove the last layer of a transformers BERT, and return its weights and sizes, to be saved as `FILE`."""
    config = network.config
    weights = {name: value.float().numpy() for name, value in network.encoder.layer[-1].state_dict().items()}
    del network.encoder.layer[-1]
    config.num_hidden_layers -= 1
    return weights | {"heads": config.num_attention_heads, "epsilon": config.layer_norm_eps}


class LastLayer:
    """Self-attention and the feed-forward block, from the arrays in a converted model's folder."""

    def __init__(self, folder: Path) -> None:
        self._weights = dict(np.load(folder / FILE))
        self._heads, self._epsilon = int(self._weights["heads"]), float(self._weights["epsilon"])

    def __call__(self, states: Floats, lengths: list[int], positions: int) -> Floats:
        """Map states of shape (text, token, width) to the output at the first `positions` tokens of each text."""
        from scipy.special import ndtr

        inputs = states[:, :positions].reshape(-1, states.shape[2])
        attended = self._linear("attention.output.dense", self._attend(inputs, states, lengths))
        attended = self._layer_norm("attention.output.LayerNorm", inputs + attended)
        hidden = self._linear("intermediate.dense", attended)  # times its ndtr, this is GELU
        output = self._layer_norm("output.LayerNorm", attended + self._linear("output.dense", hidden * ndtr(hidden)))
        return output.reshape(len(states), positions, -1)

    def _attend(self, inputs: Floats, states: Floats, lengths: list[int]) -> Floats:
        """Compute self-attention from `inputs`, a row for each position that is needed, to all of `states`.

        The key weights are applied to the queries, and the value weights to the weighted sums. That gives the same
        result as projecting every token, for far less work. The key bias is left out, as softmax cancels it.
        """
        heads, (texts, longest, width) = self._heads, states.shape
        key = self._weights["attention.self.key.weight"].reshape(heads, -1, width)
        value = self._weights["attention.self.value.weight"].reshape(heads, -1, width)
        queries = self._linear("attention.self.query", inputs).reshape(len(inputs), heads, -1).swapaxes(0, 1)
        scores = (queries @ key).reshape(heads, texts, -1, width) @ states.mT * (width / heads) ** -0.5
        scores = np.where(np.arange(longest) < np.reshape(lengths, (-1, 1, 1)), scores, -np.inf)
        exponents = np.exp(scores - scores.max(axis=-1, keepdims=True))
        sums = (exponents / exponents.sum(axis=-1, keepdims=True) @ states).reshape(heads, -1, width)
        values = (sums @ value.mT).swapaxes(0, 1).reshape(-1, width)
        return np.asarray(values + self._weights["attention.self.value.bias"])

    def _linear(self, name: str, rows: Floats) -> Floats:
        return np.asarray(rows @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"])

    def _layer_norm(self, name: str, rows: Floats) -> Floats:
        scaled = (rows - rows.mean(axis=1, keepdims=True)) / np.sqrt(rows.var(axis=1, keepdims=True) + self._epsilon)
        return np.asarray(scaled * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"])
