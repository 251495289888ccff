"""What the first worker writes as a run goes: progress, TensorBoard logs and the best weights."""

import tempfile
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sandarbha.files.location import Location
from sandarbha.training.state import DevScores, RunFolder, RunState
from sandarbha.training.task import Task


class RunLog:
    def __init__(self, folder: RunFolder, first_step: int, steps: int) -> None:
        from torch.utils.tensorboard import SummaryWriter

        self._folder, self._steps, self._logs = folder, steps, folder / "tensorboard"
        # An object store cannot append, so there the log is copied whole at each evaluation.
        self._scratch = tempfile.TemporaryDirectory() if self._logs.bucket else None
        self._local_logs = self._scratch.name if self._scratch else self._logs.path
        self._writer = SummaryWriter(self._local_logs, purge_step=first_step + 1, flush_secs=10)
        self._seconds_between, self._written = 5 if self._logs.bucket else 0.5, 0.0
        self.is_asked_to_stop = False

    def step(self, step: int, **measures: float) -> None:
        for name, value in measures.items():
            self._writer.add_scalar(f"train/{name}", value, step)
        if step == self._steps or time.monotonic() > self._written + self._seconds_between:
            self._folder.progress.write_json({"step": step, "loss": measures["loss"]})
            self._written, self.is_asked_to_stop = time.monotonic(), self._folder.stop_request.is_file()

    def evaluation(self, step: int, scores: DevScores) -> None:
        for group, measures in scores.items():
            for name, value in measures.items():
                self._writer.add_scalar(f"dev-{name}/{group}", value, step)
        self._flush()

    def keep(self, task: Task, model: Any, state: RunState) -> None:
        with tempfile.TemporaryDirectory() as local:
            task.save(model, Path(local))
            Location.of(local).copy_folder_to(self._folder.candidate(state.step))
        wanted = {self._folder.candidate(step) for step in (*state.best_steps, *state.earlier_best_steps)}
        for folder in {file.parent for file in self._folder.candidates.files()} - wanted:
            if folder.parent == self._folder.candidates:
                folder.delete_folder()

    def _flush(self) -> None:
        self._writer.flush()
        if self._scratch:
            Location.of(self._local_logs).copy_folder_to(self._logs)

    def close(self, state: RunState) -> None:
        self._flush()
        self._writer.close()
        self._folder.outcome.write_json(asdict(state))
