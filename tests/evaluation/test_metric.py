"""Confidence intervals and significance by the paired bootstrap."""

import numpy as np
import pytest

from sandarbha.evaluation.metric import MeanMetric, paired_bootstrap

SCORES = np.random.default_rng(0).normal(0.5, 0.1, 100)


def rows(scores):
    return np.column_stack([scores, np.ones(len(scores))])


def test_a_steady_gain_is_significant_and_no_gain_is_not():
    baseline, same, better = paired_bootstrap(MeanMetric(), [rows(SCORES), rows(SCORES), rows(SCORES + 0.01)])
    margin = 1.96 * SCORES.std() / np.sqrt(len(SCORES))
    assert baseline[:3] == pytest.approx([SCORES.mean(), SCORES.mean() - margin, SCORES.mean() + margin], abs=0.003)
    assert (baseline.p_value, same.p_value, better.p_value) == (None, 1, 1 / 1001)


def test_too_few_segments_are_not_tested():
    assert paired_bootstrap(MeanMetric(), [rows(SCORES[:9]), rows(SCORES[:9] + 1)])[1].p_value is None
