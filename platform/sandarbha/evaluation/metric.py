"""The interface of a metric, and confidence intervals and significance tests over any metric.

A segment is one line of a test set, and a hypothesis is a system's output for it. A metric reduces each segment to a
row of numbers that can be summed, so that any subset or resample of the segments is scored without being read again.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

RESAMPLES, _SEED = 1000, 12345  # sacreBLEU's defaults
_MIN_SEGMENTS_TO_TEST = 10  # resamples of fewer segments hardly vary, so any difference would look significant

Statistics = NDArray[np.float64]  # a row for each segment, or the sum of such rows


class Metric(Protocol):
    """Scores hypotheses against the list of references that it was made for."""

    @property
    def signature(self) -> str:
        """The settings that a score depends on, to quote with it."""

    def statistics(self, hypotheses: Sequence[str]) -> Statistics:
        """Compute a row of summable numbers for each segment."""

    def score(self, totals: Statistics) -> float:
        """Compute the score of some segments from the sum of their rows."""


class MeanMetric:
    """Base for a metric that averages a score for each segment. Each of its rows is that score and 1."""

    def score(self, totals: Statistics) -> float:
        """Divide the sum of the scores by the number of segments."""
        return float(totals[0] / totals[1])


class Estimate(NamedTuple):
    """A system's score, with its 95% confidence interval."""

    value: float
    low: float  # of the 95% interval
    high: float
    p_value: float | None  # of the difference from the first system


def paired_bootstrap(metric: Metric | MeanMetric, systems: Sequence[Statistics], seed: int = _SEED) -> list[Estimate]:
    """Score systems on the same segments, with confidence intervals and a test of each against the first.

    The segments are resampled with replacement, in the same way for every system (Koehn 2004). As in sacreBLEU, the
    p-value is how often a resample's gap between two systems, less the mean gap, is as large as the real gap.
    """
    segments, rng = len(systems[0]), np.random.default_rng(seed)
    resampled = np.empty((len(systems), RESAMPLES))
    for draw in range(RESAMPLES):
        times_drawn = np.bincount(rng.integers(segments, size=segments), minlength=segments)
        resampled[:, draw] = [metric.score(times_drawn @ statistics) for statistics in systems]
    scores = [metric.score(statistics.sum(axis=0)) for statistics in systems]
    estimates = []
    for index, score in enumerate(scores):
        gaps = np.abs(resampled[index] - resampled[0])
        p_value = (1 + int(np.sum(gaps - gaps.mean() >= abs(score - scores[0])))) / (RESAMPLES + 1)
        low, high = np.percentile(resampled[index], [2.5, 97.5]).tolist()
        estimates.append(Estimate(score, low, high, p_value if index and segments >= _MIN_SEGMENTS_TO_TEST else None))
    return estimates
