"""Where a run has got to, and where it keeps things."""

from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from sandarbha.files.location import Location
from sandarbha.models.hub import RUN_FOLDER

OVERALL = "all"

DevScores = dict[str, dict[str, float]]  # by group, then by measure


def with_mean(scores: DevScores) -> DevScores:
    measures = next(iter(scores.values()), {})
    return scores | {OVERALL: {name: fmean(own[name] for own in scores.values()) for name in measures}}


def checkpoint_rank(measures: dict[str, float], metric: str) -> tuple[float, float]:
    """Higher is better. The loss breaks a tie, as when BLEU is still 0."""
    loss = measures.get("loss", 0)
    return (-loss if metric == "loss" else measures.get(metric, 0), -loss)


@dataclass
class RunState:
    step: int = 0
    history: list[dict[str, Any]] = field(default_factory=list)  # each evaluation's step, train loss and dev scores
    best: dict[str, dict[str, Any]] = field(default_factory=dict)  # by group: the step, and its scores there
    earlier_best_steps: list[int] = field(default_factory=list)  # Ray may resume from the checkpoint before its last
    stale_evaluations: int = 0
    precision: str = ""
    fault: str | None = None
    was_stopped: bool = False  # by a sweep

    @property
    def best_steps(self) -> set[int]:
        return {own["step"] for own in self.best.values()}

    def record(self, scores: DevScores, metric: str, per_group: bool) -> bool:
        """Whether this step's weights are worth keeping. With no dev examples, the latest are."""
        self.earlier_best_steps = sorted(self.best_steps)

        def beats(group: str) -> bool:
            known = self.best.get(group)
            return not (known and scores[group]) or checkpoint_rank(scores[group], metric) > checkpoint_rank(
                known or {}, metric
            )

        improved = [group for group in scores if beats(group if per_group else OVERALL)]
        self.best |= {group: {"step": self.step, **scores[group]} for group in improved}
        self.stale_evaluations = 0 if improved else self.stale_evaluations + 1
        return bool(improved)


@dataclass(frozen=True)
class RunFolder:
    """The parts of `run/` in a model's folder."""

    model: Location

    def __truediv__(self, name: str) -> Location:
        return self.model / RUN_FOLDER / name

    @property
    def identity(self) -> Location:
        return self / "identity.json"

    @property
    def progress(self) -> Location:
        return self / "progress.json"

    @property
    def outcome(self) -> Location:
        return self / "outcome.json"

    @property
    def stop_request(self) -> Location:
        return self / "stop"

    @property
    def candidates(self) -> Location:
        return self / "best"

    def candidate(self, step: int) -> Location:
        return self.candidates / f"step-{step}"
