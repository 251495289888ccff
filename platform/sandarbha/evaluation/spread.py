"""Mean, standard deviation and range of a stream of numbers."""

import math
from dataclasses import dataclass


@dataclass
class Spread:
    """Running statistics of the numbers added so far, which are not themselves kept."""

    count: int = 0
    mean: float = 0
    low: float = math.inf
    high: float = -math.inf
    _squares: float = 0  # the sum of squared differences from the mean

    def add(self, value: float) -> None:
        """Include one more number, by Welford's method, which loses little to rounding."""
        self.count += 1
        step = value - self.mean
        self.mean += step / self.count
        self._squares += step * (value - self.mean)
        self.low, self.high = min(self.low, value), max(self.high, value)

    @property
    def deviation(self) -> float:
        """The sample standard deviation (dividing by one less than the count), or 0 for fewer than two numbers."""
        return math.sqrt(self._squares / (self.count - 1)) if self.count > 1 else 0.0
