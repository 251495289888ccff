"""BERT's last layer, run apart. A model that pools by its first token needs that layer's output for no other."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

FILE = "last_layer.npz"


def take_off(network: Any) -> dict[str, Any]:
    """Remove the last layer of a transformers BERT. Gives the arrays to keep in `FILE`."""
    config = network.config
    weights = {name: value.float().numpy() for name, value in network.encoder.layer[-1].state_dict().items()}
    del network.encoder.layer[-1]
    config.num_hidden_layers -= 1
    return weights | {"heads": config.num_attention_heads, "epsilon": config.layer_norm_eps}


class LastLayer:
    def __init__(self, folder: Path) -> None:
        self._weights = dict(np.load(folder / FILE))
        self._heads, self._epsilon = int(self._weights["heads"]), float(self._weights["epsilon"])

    def __call__(self, states: Floats, lengths: list[int], tokens: int) -> Floats:
        """The output at the first `tokens` of each text."""
        from scipy.special import ndtr

        wanted = states[:, :tokens].reshape(-1, states.shape[2])
        attended = self._linear("attention.output.dense", self._attend(wanted, states, lengths))
        attended = self._normalised("attention.output.LayerNorm", wanted + attended)
        inner = self._linear("intermediate.dense", attended)
        output = self._normalised("output.LayerNorm", attended + self._linear("output.dense", inner * ndtr(inner)))
        return output.reshape(len(states), tokens, -1)

    def _attend(self, wanted: Floats, states: Floats, lengths: list[int]) -> Floats:
        """The keys' weights go on the queries and the values' on the sums, so no other token is projected."""
        heads, (texts, longest, width) = self._heads, states.shape
        key, value = (
            self._weights[f"attention.self.{name}.weight"].reshape(heads, -1, width) for name in ("key", "value")
        )
        queries = self._linear("attention.self.query", wanted).reshape(len(wanted), heads, -1).swapaxes(0, 1)
        scores = (queries @ key).reshape(heads, texts, -1, width) @ states.mT * (width / heads) ** -0.5
        scores = np.where(np.arange(longest) < np.reshape(lengths, (-1, 1, 1)), scores, -np.inf)
        odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
        sums = (odds / odds.sum(axis=-1, keepdims=True) @ states).reshape(heads, -1, width)
        values = (sums @ value.mT).swapaxes(0, 1).reshape(-1, width)
        return np.asarray(values + self._weights["attention.self.value.bias"])

    def _linear(self, name: str, rows: Floats) -> Floats:
        return np.asarray(rows @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"])

    def _normalised(self, name: str, rows: Floats) -> Floats:
        scaled = (rows - rows.mean(axis=1, keepdims=True)) / np.sqrt(rows.var(axis=1, keepdims=True) + self._epsilon)
        return np.asarray(scaled * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"])
