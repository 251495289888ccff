"""A sweep's settings, and the trials that they give."""

import math
import random
from itertools import product
from typing import Any, Self

from pydantic import Field, PositiveInt, model_validator

from sandarbha.files.configs import ConfigSection, ConfigTree, merge_configs, with_dotted_values

MAX_TRIALS = 1000


class Range(ConfigSection):
    """Draws are whole numbers if both ends are."""

    low: int | float
    high: int | float
    log: bool = False

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if self.low > self.high or (self.log and self.low <= 0):
            raise ValueError("`low` must not pass `high`, and must be above 0 if `log` is set")
        return self

    def draw(self, chance: random.Random) -> float:
        ends = (math.log(self.low), math.log(self.high)) if self.log else (self.low, self.high)
        drawn = chance.uniform(*ends)
        drawn = math.exp(drawn) if self.log else drawn
        return round(drawn) if isinstance(self.low + self.high, int) else float(f"{drawn:.3g}")


class Sweep(ConfigSection):
    recipes: dict[str, ConfigTree | None] = Field(default_factory=dict)  # by name. The sweep's own keys override theirs
    grid: dict[str, list[Any]] = Field(default_factory=dict)  # by dotted key
    sample: dict[str, Range] = Field(default_factory=dict)
    samples: PositiveInt = 4  # for each point of the grid
    stop_weak_after_evaluations: PositiveInt | None = None
    # Others' test scores, to print beside: by trial, then group, then metric.
    published: dict[str, dict[str, dict[str, float]]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _has_trials(self) -> Self:
        count = math.prod(map(len, self.grid.values())) * (self.samples if self.sample else 1)
        count *= len(self._named())
        if not (self.grid or self.sample or self.recipes) or not 0 < count <= MAX_TRIALS:
            raise ValueError(f"`recipes`, `grid` and `sample` must give from 1 to {MAX_TRIALS:,} trials")
        if fixed := [key for key in (*self.grid, *self.sample) if key.split(".")[0] in ("task", "output", "after")]:
            raise ValueError(f"{fixed[0]!r} cannot be swept")
        return self

    def _named(self) -> dict[str, ConfigTree]:
        return {name: own for name, own in self.recipes.items() if own is not None} if self.recipes else {"": {}}

    def configs(self, tree: ConfigTree) -> dict[str, ConfigTree]:
        """Each trial's whole config, by its label."""
        return {
            f"{name} {label}".strip(): with_dotted_values(merge_configs(recipe, tree), values)
            for name, recipe in self._named().items()
            for label, values in self.trials().items()
        }

    def trials(self) -> dict[str, dict[str, Any]]:
        """Each trial's values, by its label. Draws are seeded, so that a sweep resumes and can be widened."""
        draws = [
            {key: own.draw(random.Random(f"{key} {number}")) for key, own in self.sample.items()}
            for number in range(self.samples if self.sample else 1)
        ]
        points = (dict(zip(self.grid, values, strict=True)) for values in product(*self.grid.values()))
        trials = (point | drawn for point in points for drawn in draws)
        return {" ".join(f"{key.removeprefix('training.')}={own[key]}" for key in own): own for own in trials}
