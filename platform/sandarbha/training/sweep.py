"""Expand a recipe's `sweep` section into trials, each of which is the recipe with some values changed."""

import math
import random
from itertools import product
from typing import Any, Self

from pydantic import Field, PositiveInt, model_validator

from sandarbha.files.configs import ConfigSection, ConfigTree, merge_configs, with_dotted_values

MAX_TRIALS = 1000


class Range(ConfigSection):
    """An interval from which to draw a setting's values, uniformly or on a logarithmic scale."""

    low: int | float
    high: int | float
    log: bool = False

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if self.low > self.high or (self.log and self.low <= 0):
            raise ValueError("`low` must not pass `high`, and must be above 0 if `log` is set")
        return self

    def draw(self, rng: random.Random) -> float:
        """Draw a whole number if both ends are whole, and otherwise a number with three significant digits."""
        bounds = (math.log(self.low), math.log(self.high)) if self.log else (self.low, self.high)
        number = math.exp(rng.uniform(*bounds)) if self.log else rng.uniform(*bounds)
        return round(number) if isinstance(self.low + self.high, int) else float(f"{number:.3g}")


class Sweep(ConfigSection):
    """A recipe's `sweep` section. There is a trial for every recipe, point of the grid and random sample."""

    recipes: dict[str, ConfigTree | None] = Field(default_factory=dict)  # by name. The sweep's own keys override theirs
    grid: dict[str, list[Any]] = Field(default_factory=dict)  # by dotted key
    sample: dict[str, Range] = Field(default_factory=dict)  # by dotted key
    samples: PositiveInt = 4  # for each point of the grid
    stop_weak_after_evaluations: PositiveInt | None = None
    # Others' test scores, to print beside: by trial, then group, then metric.
    published: dict[str, dict[str, dict[str, float]]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _has_trials(self) -> Self:
        draws = self.samples if self.sample else 1
        count = len(self._named_recipes()) * math.prod(map(len, self.grid.values())) * draws
        if not (self.grid or self.sample or self.recipes) or not 0 < count <= MAX_TRIALS:
            raise ValueError(f"`recipes`, `grid` and `sample` must give from 1 to {MAX_TRIALS:,} trials")
        if fixed := [key for key in (*self.grid, *self.sample) if key.split(".")[0] in ("task", "output", "after")]:
            raise ValueError(f"{fixed[0]!r} cannot be swept")
        return self

    def _named_recipes(self) -> dict[str, ConfigTree]:
        """Return the recipes that are not switched off with null, or one empty recipe if the sweep names none."""
        return {name: tree for name, tree in self.recipes.items() if tree is not None} if self.recipes else {"": {}}

    def configs(self, tree: ConfigTree) -> dict[str, ConfigTree]:
        """Return each trial's whole config, by its label. `tree` is the config that held this section."""
        return {
            f"{name} {label}".strip(): with_dotted_values(merge_configs(recipe, tree), values)
            for name, recipe in self._named_recipes().items()
            for label, values in self.trials().items()
        }

    def trials(self) -> dict[str, dict[str, Any]]:
        """Return the values that each trial sets, by a label such as `strategy=bi learning_rate=0.001`.

        Each draw has its own seed, so that a sweep can be resumed or widened and keep the trials that it has.
        """
        draws = [
            {key: interval.draw(random.Random(f"{key} {number}")) for key, interval in self.sample.items()}
            for number in range(self.samples if self.sample else 1)
        ]
        points = (dict(zip(self.grid, values, strict=True)) for values in product(*self.grid.values()))
        trials = (point | draw for point in points for draw in draws)
        return {" ".join(f"{key.removeprefix('training.')}={trial[key]}" for key in trial): trial for trial in trials}
