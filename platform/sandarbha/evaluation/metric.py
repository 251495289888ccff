"""What every metric offers, and the bootstrap over it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1000
_FEWEST_TO_TEST = 10  # resamples of fewer segments hardly vary, so any difference would look significant

Statistics = NDArray[np.float64]


class Metric(Protocol):
    """It is made for one list of references."""

    @property
    def signature(self) -> str: ...

    def statistics(self, hypotheses: Sequence[str]) -> Statistics:
        """A row for each segment."""

    def score(self, totals: Statistics) -> float:
        """From the sum of some rows."""


class MeanMetric:
    """For a metric that gives each segment a score. Its rows are that score and 1."""

    def score(self, totals: Statistics) -> float:
        return float(totals[0] / totals[1])


class Estimate(NamedTuple):
    value: float
    low: float  # of the 95% interval
    high: float
    p_value: float | None  # of the difference from the first system


def paired_bootstrap(metric: Metric | MeanMetric, systems: Sequence[Statistics], seed: int = 12345) -> list[Estimate]:
    """Koehn's (2004) resampling, with the test that sacreBLEU makes of it. Every system gets the same resamples."""
    count, chance = len(systems[0]), np.random.default_rng(seed)
    resampled = np.empty((len(systems), RESAMPLES))
    for draw in range(RESAMPLES):
        times = np.bincount(chance.integers(count, size=count), minlength=count)
        resampled[:, draw] = [metric.score(times @ statistics) for statistics in systems]
    values = [metric.score(statistics.sum(axis=0)) for statistics in systems]
    estimates = []
    for index, (value, own) in enumerate(zip(values, resampled, strict=True)):
        gaps = np.abs(own - resampled[0])
        p_value = (1 + int(np.sum(gaps - gaps.mean() >= abs(value - values[0])))) / (RESAMPLES + 1)
        low, high = np.percentile(own, [2.5, 97.5])
        estimates.append(
            Estimate(value, float(low), float(high), p_value if index and count >= _FEWEST_TO_TEST else None)
        )
    return estimates
