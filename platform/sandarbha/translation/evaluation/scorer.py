"""Scoring translations, overall and by paragraph length."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sandarbha.errors import UserError
from sandarbha.evaluation.metric import Metric, paired_bootstrap
from sandarbha.text.languages import get_direction
from sandarbha.text.sentences import split_sentences
from sandarbha.translation.evaluation.metrics import Metrics

ALL_LENGTHS = "all"
_LENGTHS = ("1", "2", "3", "4", "5+")


@dataclass(frozen=True)
class Score:
    direction: str
    system: str
    sentences: str  # in each segment: "all", "1" to "4" or "5+" (the sections of the thesis's table 4.1)
    segments: int
    metric: str
    value: float
    low: float  # of the 95% interval
    high: float
    p_value: float | None  # of the difference from the first system
    signature: str


class Scorer:
    """Loads the metrics' models at once, so that a missing one is found before anything is translated."""

    def __init__(
        self,
        direction: str,
        references: Sequence[str],
        sources: Sequence[str] | None = None,
        metrics: Metrics | None = None,
    ) -> None:
        self._direction, self._count = get_direction(direction), len(references)
        if not references:
            raise UserError(f"There is nothing to score for {self._direction}.")
        if sources is not None:
            self._require_length("The source", sources)
        self._metrics: dict[str, Metric] = (metrics or Metrics()).open(self._direction.target, references, sources)
        # English is counted if it is there, so that a paragraph is in the same section in every direction.
        counted = sources if sources is not None and self._direction.source.code == "en" else references
        lengths = np.array([_LENGTHS[min(max(len(split_sentences(text)), 1), 5) - 1] for text in counted])
        self._sections = {ALL_LENGTHS: np.arange(self._count)}
        if len(set(lengths)) > 1:
            self._sections |= {name: np.flatnonzero(lengths == name) for name in _LENGTHS if name in lengths}

    def _require_length(self, name: str, texts: Sequence[str]) -> None:
        if len(texts) != self._count:
            raise UserError(f"{name} has {len(texts):,} segments, but the reference has {self._count:,}.")

    def score(self, systems: Mapping[str, Sequence[str]]) -> list[Score]:
        for system, hypotheses in systems.items():
            self._require_length(system, hypotheses)
        scores = []
        for name, metric in self._metrics.items():
            statistics = [metric.statistics(hypotheses) for hypotheses in systems.values()]
            for section, rows in self._sections.items():
                estimates = paired_bootstrap(metric, [own[rows] for own in statistics])
                scores += [
                    Score(str(self._direction), system, section, len(rows), name, *estimate, metric.signature)
                    for system, estimate in zip(systems, estimates, strict=True)
                ]
        return scores
