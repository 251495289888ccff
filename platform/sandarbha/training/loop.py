"""The training loop. Every worker runs it."""

import json
import math
import tempfile
import time
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

import numpy as np
import torch

from sandarbha.runtime.workers import Worker
from sandarbha.training.dev_evaluation import DevEvaluator
from sandarbha.training.engine import DeepSpeedEngine
from sandarbha.training.run_log import RunLog
from sandarbha.training.schedule import BatchSchedule, Indices, worker_passes
from sandarbha.training.settings import TrainingSettings
from sandarbha.training.state import OVERALL, RunFolder, RunState, checkpoint_rank, with_mean
from sandarbha.training.task import Examples, Task

_STATE_FILE = "state.json"


class TrainingLoop:
    def __init__(self, task: Task, settings: TrainingSettings, folder: RunFolder, worker: Worker) -> None:
        self._task, self._settings, self._worker = task, settings, worker
        self._examples = Examples(task.train)
        self._plan = BatchSchedule(self._examples.sizes, settings)
        self._engine = DeepSpeedEngine(task, settings, worker)
        self._dev = DevEvaluator(task, settings, worker, self._engine.precision)
        self._state = self._restored() or RunState(precision=self._engine.precision)
        self._journal = RunLog(folder, self._state.step, self._plan.steps) if worker.rank == 0 else None

    def run(self) -> None:
        state, losses = self._state, []
        if not state.history:
            self._note(with_mean(self._dev.evaluate(self._engine.plain_model(), predict=False)), None)
        else:
            self._dev.show(self._engine.plain_model(), predict=False)
        for batch in self._plan.batches(state.step):
            if self._is_over():
                break
            losses.append(self._step(batch))
            if not math.isfinite(losses[-1]):
                state.fault = f"The loss or its gradient was not finite at step {state.step}"
            elif state.step % self._plan.evaluate_every == 0 or state.step == self._plan.steps:
                self._evaluate(fmean(losses))
                losses.clear()
            state.was_stopped = not self._is_over() and self._is_asked_to_stop()
        if self._journal:
            self._journal.close(state)

    def _is_over(self) -> bool:
        state = self._state
        out_of_patience = state.stale_evaluations == self._settings.patience_evaluations
        return out_of_patience or state.was_stopped or state.fault is not None or state.step == self._plan.steps

    def _is_asked_to_stop(self) -> bool:
        asked = torch.tensor([int(bool(self._journal and self._journal.is_asked_to_stop))], device=self._worker.device)
        torch.distributed.broadcast(asked, src=0)
        return bool(asked)

    def _step(self, batch: Indices) -> float:
        state, worker, examples, start = self._state, self._worker, self._examples, time.perf_counter()
        # Dropout follows from the step too, so a resumed run draws what an unbroken one would.
        torch.manual_seed(np.random.SeedSequence([self._settings.seed, state.step, worker.rank]).generate_state(1)[0])
        factor = 1 / int(examples.weights[batch].sum())  # over every worker's examples
        passes = [
            (examples.rows(own), factor) if len(own) else (examples.rows(batch[:1]), 0.0)
            for own in worker_passes(batch, worker.rank, worker.count, self._engine.passes)
        ]
        rate = self._plan.learning_rate(state.step)
        loss = self._engine.step(passes, rate)
        state.step += 1
        if self._journal:
            speed = int(examples.sizes[batch].sum()) / (time.perf_counter() - start)
            self._journal.step(state.step, loss=loss, learning_rate=rate, tokens_per_second=speed)
        return loss

    def _note(self, scores: dict[str, dict[str, float]], train_loss: float | None) -> None:
        self._state.history.append({"step": self._state.step, "train_loss": train_loss, "dev": scores})
        if self._journal:
            self._journal.evaluation(self._state.step, scores)

    def _evaluate(self, train_loss: float) -> None:
        state, model = self._state, self._engine.plain_model()
        is_finite = all(parameter.isfinite().all() for parameter in model.parameters())
        scores = with_mean(self._dev.evaluate(model)) if is_finite else {}
        if not (is_finite and math.isfinite(scores[OVERALL].get("loss", 0))):
            state.fault = f"The weights or the dev loss were not finite after step {state.step}"
            return
        self._note(scores, train_loss)
        if state.record(scores, self._task.metric, self._settings.best_per_group) and self._journal:
            self._journal.keep(self._task, model, state)
        with tempfile.TemporaryDirectory() as checkpoint:
            self._engine.save(checkpoint)
            if self._worker.rank == 0:
                Path(checkpoint, _STATE_FILE).write_text(json.dumps(asdict(state)))
            score = checkpoint_rank(state.best[OVERALL], self._task.metric)[0]
            self._worker.report({"evaluation": len(state.history) - 1, "score": score}, checkpoint)

    def _restored(self) -> RunState | None:
        with self._worker.last_checkpoint() as checkpoint:
            if checkpoint is None:
                return None
            self._engine.load(checkpoint)
            return RunState(**json.loads(Path(checkpoint, _STATE_FILE).read_text()))
