"""One run, from outside its workers: starting or resuming it, and publishing its model."""

import logging
import tempfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from sandarbha import __version__
from sandarbha.errors import UserError
from sandarbha.files.configs import flatten_config
from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.files.result_folders import MANIFEST
from sandarbha.models.hub import MODEL_FORMAT, MODEL_KIND, RUN_FOLDER, trained_manifest
from sandarbha.runtime.workers import RunStorage, Worker, WorkerGroup, plan_worker_group, run_workers
from sandarbha.training.model_card import model_card
from sandarbha.training.schedule import BatchSchedule
from sandarbha.training.settings import TrainingSettings
from sandarbha.training.state import OVERALL, RunFolder, RunState, with_mean
from sandarbha.training.task import StepFreeTask, Task, read_sizes

log = logging.getLogger(__name__)

STOPPED = "Stopped early, as one of the weaker trials."

RunIdentity = dict[str, Any]  # the config, input hashes and base model: all that decides the result


def is_finished(folder: Location, identity: RunIdentity) -> bool:
    """Refuses a folder that has got somewhere with another config or other data."""
    run, manifest = RunFolder(folder), trained_manifest(folder)
    if manifest or run.candidates.files():
        recorded = manifest or run.identity.read_json()
        old, new = (dict(flatten_config({key: own[key] for key in identity})) for own in (recorded, identity))
        if changed := sorted(key.removeprefix("config.") for key in old | new if old.get(key) != new.get(key)):
            raise UserError(
                f"{folder}: holds a run that differs in {', '.join(changed)}. Give another output, or delete this one."
            )
    return manifest is not None


def worker_group_for(folder: Location, settings: TrainingSettings) -> WorkerGroup:
    """ZeRO's checkpoints are cut by worker, so a run keeps the number that it began with."""
    run = RunFolder(folder)
    began_with = run.identity.read_json()["workers"] if run.candidates.files() else None
    team = plan_worker_group(settings.workers or began_with, settings.cpus_per_worker, settings.device)
    if settings.precision == "float16" and not team.use_gpus:
        raise UserError("training.precision=float16 needs a GPU. Leave it as auto.")
    return team


def _fit_at_once(task: StepFreeTask, run: RunFolder, worker: Worker) -> None:
    with tempfile.TemporaryDirectory() as local:
        scores = with_mean(task.fit(Path(local), worker.device))
        Location.of(local).copy_folder_to(run.candidate(0))
    state = RunState(history=[{"step": 0, "train_loss": None, "dev": scores}], precision="float32")
    state.record(scores, task.metric, per_group=False)
    run.outcome.write_json(asdict(state))


@dataclass(frozen=True)
class Run:
    folder: Location
    identity: RunIdentity
    settings: TrainingSettings
    team: WorkerGroup
    task: Task | StepFreeTask

    def steps(self) -> int:
        return (
            0
            if isinstance(self.task, StepFreeTask)
            else BatchSchedule(read_sizes(self.task.train), self.settings).steps
        )

    def warn(self, steps: int) -> None:
        if isinstance(self.task, StepFreeTask):
            return
        if (warmup := self.settings.warmup_steps) > steps:
            log.warning(
                "%s: the %s warm-up steps outlast the run's %s, so the learning rate reaches only %.2g. "
                "Set training.warmup_steps=%d for the full rate.",
                *(self.folder, f"{warmup:,}", f"{steps:,}", self.settings.learning_rate * steps / warmup, steps // 10),
            )
        if lacking := [group for group in self.task.train if group not in self.task.dev]:
            log.warning("%s: %s has no dev rows, so it has no say in which weights are kept.", self.folder, lacking[0])

    def _work(self, worker: Worker) -> None:
        import torch

        from sandarbha.training.loop import TrainingLoop

        torch.set_num_threads(self.team.cpus_each)
        if isinstance(self.task, StepFreeTask):
            _fit_at_once(self.task, RunFolder(self.folder), worker)
        else:
            TrainingLoop(self.task, self.settings, RunFolder(self.folder), worker).run()

    def fit(self, is_trial: bool = False) -> str | None:
        """Train to the end and publish the model. Returns the reason if the run ends without one."""
        run, settings = RunFolder(self.folder), self.settings
        began = self.identity | {"workers": self.team.workers}
        run.identity.write_json(began)
        if run.stop_request.is_file():
            run.stop_request.delete()
        storage = RunStorage(
            self.folder.filesystem, (self.folder / RUN_FOLDER).path, f"checkpoints-{digest(began)[:8]}"
        )
        keep, restarts = settings.keep_checkpoints, settings.max_restarts
        team = replace(self.team, workers=1) if isinstance(self.task, StepFreeTask) else self.team
        run_workers(self._work, team, storage, keep=keep, restarts=restarts, is_trial=is_trial)
        state = RunState(**run.outcome.read_json())
        if state.was_stopped:
            return STOPPED
        if state.fault is None:
            self._publish(state)
            return None
        said = f"{state.fault}, so the run was stopped."
        if not state.best:
            return f"{said} Try a lower training.learning_rate."
        return (
            f"{said} The last good checkpoint is in {run / storage.name}. To go on from the best weights, give "
            f"model={run.candidate(state.best[OVERALL]['step'])} with a new output and a lower training.learning_rate."
        )

    def _publish(self, state: RunState) -> None:
        run, overall = RunFolder(self.folder), state.best[OVERALL]["step"]
        places = {step: f"best/step-{step}" for step in state.best_steps - {overall}}
        for step in state.best_steps:
            run.candidate(step).copy_folder_to(self.folder / places.get(step, "."))
        own, usage = self.task.finish(self.folder)
        manifest = {
            "kind": MODEL_KIND,
            "format_version": MODEL_FORMAT,
            "sandarbha": __version__,
            **self.identity,
            **own,
            "workers": self.team.workers,
            "precision": state.precision,
            "steps": state.step,
            "metric": self.task.metric,
            "best": {group: best | {"folder": places.get(best["step"])} for group, best in state.best.items()},
            "history": state.history,
        }
        (self.folder / "README.md").write(model_card(self.folder.name, manifest, usage).encode())
        (self.folder / MANIFEST).write_json(manifest)
        run.candidates.delete_folder()
