"""A linear-chain conditional random field (CRF) over a whole document (Lafferty et al., 2001).

A labelling's score is the sum of each sentence's score for its label, and of a *transition* score for each pair of
neighbouring labels. The model is trained by softmax-margin (Gimpel and Smith, 2010), with a higher cost for missing a
rare label. A sentence with no gold label is summed over all labels, so it serves as context.
"""

from typing import NamedTuple

import numpy as np

from sandarbha.files.arrays import Floats, Integers
from sandarbha.legal.labelling.features import DesignMatrix

UNLABELLED = -1  # in place of a label's index
_MISTAKE_COST = 3  # the margin, in units of score, for a label of average frequency
_WEIGHT_L2, _TRANSITION_L2 = 0.2, 20  # strengths of regularisation
_TRANSITION_SCALE = 0.1  # brings the transitions' gradients to the size of the others'
_LBFGS_OPTIONS = {"maxiter": 60, "maxcor": 5}  # each stored correction takes twice the memory of the weights
_IMPOSSIBLE = -1e4  # a score that rules a label out


class Posterior(NamedTuple):
    """What the forward-backward algorithm finds, summed over all labellings."""

    log_partition: float
    marginals: Floats  # the probability of each label, for each sentence
    transition_counts: Floats  # the expected count of each pair of labels


def forward_backward(scores: Floats, transitions: Floats, starts: Integers) -> Posterior:
    """Run the scaled forward-backward algorithm on all documents together, a sentence at a time.

    `scores` has a row for each sentence. `starts` has each document's first row, and then the number of rows.
    """
    lengths, max_scores = np.diff(starts), scores.max(axis=1, keepdims=True)
    rows_by_step = [starts[:-1][lengths > step] + step for step in range(lengths.max())]
    exp_scores, exp_transitions = np.exp(scores - max_scores), np.exp(transitions)
    alpha, beta, scale = np.zeros_like(exp_scores), np.ones_like(exp_scores), np.ones((len(scores), 1))
    for step, rows in enumerate(rows_by_step):
        forward = exp_scores[rows] * (alpha[rows - 1] @ exp_transitions if step else 1)
        scale[rows] = forward.sum(axis=1, keepdims=True)
        alpha[rows] = forward / scale[rows]
    pair_sums = np.zeros_like(exp_transitions)
    for rows in reversed(rows_by_step[1:]):
        backward = beta[rows] * exp_scores[rows] / scale[rows]
        beta[rows - 1] = backward @ exp_transitions.T
        pair_sums += alpha[rows - 1].T @ backward
    return Posterior(float(np.log(scale).sum() + max_scores.sum()), alpha * beta, pair_sums * exp_transitions)


class Crf(NamedTuple):
    """A CRF's weights. The field names are those of the arrays in a labeller's crf.npz."""

    text: Floats  # by text feature, neighbourhood and label
    other: Floats  # by position feature and label
    transitions: Floats  # by label and next label

    def scores(self, design: DesignMatrix) -> Floats:
        """Each sentence's score for each label. Neighbourhoods are summed after weighting, when rows are narrow."""
        weighted = (design.text @ self.text.reshape(len(self.text), -1)).reshape(-1, *self.text.shape[1:])
        text_scores = sum(matrix @ weighted[:, n] for n, matrix in enumerate(design.neighbourhoods))
        return np.asarray(text_scores + design.position @ self.other)

    def probabilities(self, design: DesignMatrix) -> Floats:
        """The probability of each label for each sentence, given its whole document."""
        return forward_backward(self.scores(design), self.transitions, design.starts).marginals


def fit_crf(design: DesignMatrix, labels: Integers, with_transitions: bool) -> Crf:
    """Train by L-BFGS on each sentence's label index. Without transitions, it is logistic regression with costs."""
    from scipy.optimize import minimize

    label_counts = np.bincount(labels[labels != UNLABELLED])
    width = len(label_counts)
    is_wrong = (labels != UNLABELLED)[:, None] & (labels[:, None] != np.arange(width))
    costs = _MISTAKE_COST * np.sqrt(label_counts.mean() / np.maximum(label_counts, 1))[labels][:, None] * is_wrong
    text_shape = design.text.shape[1], len(design.neighbourhoods), width
    shapes = [text_shape, (design.position.shape[1], width), (width, width)]  # of the fields of `Crf`
    text_end, weights_end, size = np.cumsum([np.prod(shape) for shape in shapes])
    text_transposed = design.text.T.tocsr()

    def unflatten(parameters: Floats) -> Crf:
        text, position, transitions = map(np.reshape, np.split(parameters, [text_end, weights_end]), shapes)
        return Crf(text, position, transitions * _TRANSITION_SCALE)

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        model, weights = unflatten(parameters), parameters[:weights_end]
        scores = model.scores(design)
        free = forward_backward(scores + costs, model.transitions, design.starts)  # over all labellings
        gold = forward_backward(scores + _IMPOSSIBLE * is_wrong, model.transitions, design.starts)
        errors = free.marginals - gold.marginals
        text_gradient = text_transposed @ np.hstack([matrix.T @ errors for matrix in design.neighbourhoods])
        weight_gradient = np.append(text_gradient, design.position.T @ errors) + _WEIGHT_L2 * weights
        transition_gradient = free.transition_counts - gold.transition_counts + _TRANSITION_L2 * model.transitions
        gradient = np.append(weight_gradient, transition_gradient * (_TRANSITION_SCALE if with_transitions else 0))
        penalty = _WEIGHT_L2 * (weights @ weights) + _TRANSITION_L2 * (model.transitions**2).sum()
        return free.log_partition - gold.log_partition + penalty / 2, gradient

    return unflatten(minimize(loss_and_gradient, np.zeros(size), jac=True, method="L-BFGS-B", options=_LBFGS_OPTIONS).x)
