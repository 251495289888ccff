"""The conditional random field."""

import itertools

import numpy as np
import pytest

from sandarbha.legal.labelling.crf import forward_backward


def test_forward_backward_equals_a_sum_over_every_path():
    rng = np.random.default_rng(0)
    scores, transitions = rng.normal(size=(5, 3)), rng.normal(size=(3, 3))
    paths = np.array(list(itertools.product(range(3), repeat=5)))
    weights = np.exp(
        scores[range(5), paths].sum(axis=1) + transitions[paths[:, [0, 2, 3]], paths[:, [1, 3, 4]]].sum(axis=1)
    )
    posterior = forward_backward(scores, transitions, np.array([0, 2, 5]))
    assert posterior.log_partition == pytest.approx(np.log(weights.sum()))
    assert posterior.marginals == pytest.approx(np.einsum("p,psl->sl", weights, np.eye(3)[paths]) / weights.sum())
