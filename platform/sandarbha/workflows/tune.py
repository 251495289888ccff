"""Sweeping a config: its earlier stages once, then every trial, then the table."""

import os
import uuid
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Literal, NamedTuple

import regex

from sandarbha.errors import UserError
from sandarbha.files.configs import ConfigTree, read_config, recipe_file, validate_config
from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.files.result_folders import claim_folder
from sandarbha.models.hub import trained_manifest
from sandarbha.runtime.cluster import ray_session
from sandarbha.runtime.trials import run_trials
from sandarbha.runtime.workers import RunStorage
from sandarbha.training.progress import run_with_progress
from sandarbha.training.run import STOPPED, Run
from sandarbha.training.settings import Recipe
from sandarbha.training.state import RunFolder, checkpoint_rank
from sandarbha.training.sweep import Sweep
from sandarbha.workflows.recipes import Experiment, RecipeChecker, read_stages
from sandarbha.workflows.train import check_resources, stages_for, train_stage, unfinished_runs

RESULTS = "results.json"


@dataclass
class TrialResult:
    trial: str
    group: str
    folder: str
    state: Literal["best", "finished", "stopped", "failed"]  # `best` has its group's highest dev score
    note: str | None = None
    step: int | None = None
    dev: dict[str, float] = field(default_factory=dict)
    test: dict[str, float] = field(default_factory=dict)
    published: dict[str, float] = field(default_factory=dict)


class _Trial(NamedTuple):
    label: str
    experiment: Experiment
    folders: dict[str, Location]  # by part


def _folders(out: Location, label: str, experiment: Experiment) -> dict[str, Location]:
    name = regex.sub(r"[^\w.+-]+", "-", label)
    name = name if len(name) <= 100 and "/" not in label else f"{name[-80:]}-{digest(label)[:8]}"
    return {part: out / "trials" / name / part for part in experiment.parts()}


def _ending(folder: Location) -> Location:
    """It says why a trial has no model. Such a trial is not run again while its settings stay the same."""
    return RunFolder(folder) / "ended.json"


def _settings_key(run: Run, sweep: Sweep) -> str:
    return digest(run.identity, sweep.stop_weak_after_evaluations)


def _has_ended(run: Run, sweep: Sweep) -> bool:
    return (file := _ending(run.folder)).is_file() and file.read_json()["settings"] == _settings_key(run, sweep)


def _fit(runs: Sequence[Run], sweep: Sweep, index: int) -> None:
    if reason := (run := runs[index]).fit(is_trial=True):
        _ending(run.folder).write_json({"reason": reason, "settings": _settings_key(run, sweep)})


def _run_trials(trials: Sequence[_Trial], sweep: Sweep, work: RunFolder) -> None:
    runs, cohorts = {}, []
    for label, experiment, folders in trials:
        for part, run in unfinished_runs(experiment, folders, work / "data"):
            if not _has_ended(run, sweep):
                runs[f"{label} {part}"] = run
                cohorts.append(f"{part} {run.task.metric}")
    if not (listed := list(runs.values())):
        return
    tune_runs = partial(
        run_trials,
        partial(_fit, listed, sweep),
        cohorts,
        RunStorage(work.model.filesystem, (work / "tune").path, uuid.uuid4().hex),
        at_once=min(run.team.groups_at_once for run in listed),
        grace=sweep.stop_weak_after_evaluations,
        on_stop=lambda index: RunFolder(listed[index].folder).stop_request.write(b""),
    )
    if errors := run_with_progress(runs, tune_runs):
        cause = str(errors[0]).strip().splitlines()[-1]
        raise UserError(f"Trials that crashed: {len(errors)} ({cause}). Run the command again to resume them.")
    (work / "tune").delete_folder()


def _call(work: Callable[[], dict[str, float]]) -> dict[str, float]:
    return work()


def _results(trials: Sequence[_Trial], sweep: Sweep, work: RunFolder) -> list[TrialResult]:
    results, finished, tests, merits = [], [], [], []
    for label, experiment, folders in trials:
        for part, folder in folders.items():
            manifest = trained_manifest(folder)
            for group in experiment.parts()[part]:
                results.append(result := TrialResult(label, group, str(folder), "finished"))
                result.published = sweep.published.get(label, {}).get(group, {})
                if manifest is None:
                    result.note = _ending(folder).read_json()["reason"]
                    result.state = "stopped" if result.note == STOPPED else "failed"
                    continue
                best = manifest["best"].get(group) or {"step": manifest["best"]["all"]["step"]}
                result.step = best["step"]
                result.dev = {name: best[name] for name in (manifest["metric"], "loss") if name in best}
                finished.append(result)
                merits.append(checkpoint_rank(result.dev, manifest["metric"]))
                tests.append(experiment.test(folder, group, work / "data"))
    scores = stages_for(trials[0].experiment).map_with_model("Testing", lambda: _call, tests)
    for result, own in zip(finished, scores, strict=True):
        result.test = own
    ranked = sorted(zip(merits, finished, strict=True), key=lambda both: both[0])
    for result in {result.group: result for _, result in ranked if result.dev}.values():
        result.state = "best"
    groups = list(dict.fromkeys(result.group for result in results))
    return sorted(results, key=lambda result: groups.index(result.group))


def read_sweep(tree: ConfigTree, file: Location) -> tuple[Sweep, dict[str, list[Recipe]]]:
    """With each trial's stages, by its label."""
    if (settings := (tree := dict(tree)).pop("sweep", None)) is None:
        raise UserError(f"{file}: has no sweep. Add one, or give one such as 'sweep.grid.strategy=[bi, fs, multi]'.")
    sweep = validate_config(Sweep, settings, file, "sweep.")
    return sweep, {label: read_stages(own, file) for label, own in sweep.configs(tree).items()}


def tune(config: str | os.PathLike[str], overrides: Sequence[str] = ()) -> list[TrialResult]:
    """Run or resume a sweep. Returns a row for each trial and group, such as a direction."""
    sweep, recipes = read_sweep(read_config(file := recipe_file(config), overrides), file)
    checker = RecipeChecker()
    chains = {label: checker.check(own) for label, own in recipes.items()}
    longest = max(chains.values(), key=len)
    out = Location.of(longest[-1].recipe.output)
    trials = [_Trial(label, chain[-1], _folders(out, label, chain[-1])) for label, chain in chains.items()]
    for trial in trials:
        trial.experiment.check_test()
    with ray_session():
        check_resources([*longest, *(trial.experiment for trial in trials)])
        with claim_folder(out, "sweep"):
            for stage in longest[:-1]:
                train_stage(stage)
            _run_trials(trials, sweep, RunFolder(out))
            results = _results(trials, sweep, RunFolder(out))
            (out / RESULTS).write_json([asdict(result) for result in results])
    return results
