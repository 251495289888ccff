"""Running trials on Ray Tune, each of which starts workers of its own."""

import io
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from typing import Any

from sandarbha.runtime.cluster import restore_user_home
from sandarbha.runtime.ray_compat import HEAD_NODE_RESOURCE, silence_console_logs
from sandarbha.runtime.workers import RunStorage

_MAX_EVALUATIONS = 1 << 20
# A trial only waits for its workers. With a CPU of its own it could leave them none, and hang.
# It stays on the head, so that it outlives their nodes.
_TRIAL_RESOURCES = {"memory": 1 << 28, HEAD_NODE_RESOURCE: 0.001}


def _halving(cohorts: Sequence[str], grace: int, on_stop: Callable[[int], None]) -> Any:
    from ray.tune.schedulers import ASHAScheduler, FIFOScheduler

    class WithinCohorts(FIFOScheduler):  # type: ignore[misc]
        """A trial on Telugu is not weak because another on Kannada scores higher."""

        def __init__(self) -> None:
            super().__init__()
            self._own = {
                cohort: ASHAScheduler("evaluation", "score", "max", _MAX_EVALUATIONS, grace, reduction_factor=2)
                for cohort in cohorts
            }

        def on_trial_add(self, controller: Any, trial: Any) -> None:
            self._own[cohorts[trial.config["index"]]].on_trial_add(controller, trial)

        def on_trial_result(self, controller: Any, trial: Any, result: dict[str, Any]) -> Any:
            decision = self._own[cohorts[trial.config["index"]]].on_trial_result(controller, trial, result)
            if decision == self.STOP:
                on_stop(trial.config["index"])
            # The trial ends itself. If Tune killed it, a Ray with no dashboard would never free its workers' CPUs.
            return self.CONTINUE

    return WithinCohorts()


def run_trials(
    work: Callable[[int], None],
    cohorts: Sequence[str],
    storage: RunStorage,
    *,
    at_once: int,
    grace: int | None,
    on_stop: Callable[[int], None],
) -> list[BaseException]:
    """Call `work` with each index of `cohorts`. From `grace` evaluations on, `on_stop` is told of the weak ones."""
    from ray import tune

    def trial(config: dict[str, int]) -> None:
        restore_user_home()
        work(config["index"])

    silence_console_logs()
    tuner = tune.Tuner(
        tune.with_resources(trial, _TRIAL_RESOURCES),
        param_space={"index": tune.grid_search(list(range(len(cohorts))))},
        tune_config=tune.TuneConfig(
            scheduler=_halving(cohorts, grace, on_stop) if grace else None, max_concurrent_trials=at_once
        ),
        run_config=tune.RunConfig(
            name=storage.name, storage_path=storage.path, storage_filesystem=storage.filesystem, verbose=0
        ),
    )
    with redirect_stdout(io.StringIO()):  # Tune prints a banner whatever its verbosity
        return list(tuner.fit().errors)
