"""A linear-chain conditional random field over a whole document (Lafferty et al., 2001).

It is trained by softmax-margin (Gimpel and Smith, 2010), with a higher cost for missing a rare label. A sentence with
no label is summed over, so it serves as context.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sandarbha.legal.labelling.features import Design

UNLABELLED = -1
_COST = 3
_WEIGHT_PENALTY, _TRANSITION_PENALTY = 0.2, 20
_TRANSITION_SCALE = 0.1  # brings their gradients to the size of the others'
_ITERATIONS = 60
_IMPOSSIBLE = -1e4


class Posterior(NamedTuple):
    log_partition: float
    labels: NDArray[Any]  # each sentence's probabilities
    pairs: NDArray[Any]  # the expected count of each transition


def forward_backward(scores: NDArray[Any], transitions: NDArray[Any], starts: NDArray[Any]) -> Posterior:
    """All documents advance together, a sentence at a time."""
    lengths, top = np.diff(starts), scores.max(axis=1, keepdims=True)
    steps = [starts[:-1][lengths > step] + step for step in range(lengths.max())]
    emitted, moves = np.exp(scores - top), np.exp(transitions)
    alpha, beta, scale = np.zeros_like(emitted), np.ones_like(emitted), np.ones((len(scores), 1))
    for step, rows in enumerate(steps):
        own = emitted[rows] * (alpha[rows - 1] @ moves if step else 1)
        scale[rows] = own.sum(axis=1, keepdims=True)
        alpha[rows] = own / scale[rows]
    pairs = np.zeros_like(moves)
    for rows in steps[:0:-1]:
        ahead = beta[rows] * emitted[rows] / scale[rows]
        beta[rows - 1] = ahead @ moves.T
        pairs += alpha[rows - 1].T @ ahead
    return Posterior(float(np.log(scale).sum() + top.sum()), alpha * beta, pairs * moves)


class Crf(NamedTuple):
    text: NDArray[Any]  # by feature, neighbourhood and label
    other: NDArray[Any]
    transitions: NDArray[Any]

    def scores(self, design: Design) -> NDArray[Any]:
        each = (design.text @ self.text.reshape(len(self.text), -1)).reshape(-1, *self.text.shape[1:])
        return np.asarray(sum(own @ each[:, n] for n, own in enumerate(design.mixers)) + design.other @ self.other)

    def probabilities(self, design: Design) -> NDArray[Any]:
        return forward_backward(self.scores(design), self.transitions, design.starts).labels


def fit_crf(design: Design, labels: NDArray[Any], count: int, chained: bool) -> Crf:
    """If not `chained`, it has no transitions, and is a logistic regression with those costs."""
    from scipy.optimize import minimize

    shapes = [(design.text.shape[1], len(design.mixers), count), (design.other.shape[1], count), (count, count)]
    ends, by_feature = np.cumsum([np.prod(shape) for shape in shapes]), design.text.T.tocsr()
    is_wrong = (labels != UNLABELLED)[:, None] & (labels[:, None] != np.arange(count))
    uses = np.bincount(labels[labels != UNLABELLED], minlength=count)
    costs = _COST * np.sqrt(uses.mean() / np.maximum(uses, 1))[labels][:, None] * is_wrong

    def unpacked(flat: NDArray[Any]) -> Crf:
        text, other, moves = (own.reshape(shape) for own, shape in zip(np.split(flat, ends[:-1]), shapes, strict=True))
        return Crf(text, other, moves * _TRANSITION_SCALE)

    def loss(flat: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        scores = (model := unpacked(flat)).scores(design)
        free = forward_backward(scores + costs, model.transitions, design.starts)
        bound = forward_backward(scores + _IMPOSSIBLE * is_wrong, model.transitions, design.starts)
        errors, weights = free.labels - bound.labels, flat[: ends[1]]
        of_text = by_feature @ np.hstack([mixer.T @ errors for mixer in design.mixers])
        of_weights = np.append(of_text, design.other.T @ errors) + _WEIGHT_PENALTY * weights
        of_moves = (free.pairs - bound.pairs + _TRANSITION_PENALTY * model.transitions) * _TRANSITION_SCALE * chained
        penalty = _WEIGHT_PENALTY * (weights @ weights) + _TRANSITION_PENALTY * (model.transitions**2).sum()
        return free.log_partition - bound.log_partition + penalty / 2, np.append(of_weights, of_moves)

    options = {"maxiter": _ITERATIONS, "maxcor": 5}
    return unpacked(minimize(loss, np.zeros(ends[-1]), jac=True, method="L-BFGS-B", options=options).x)
