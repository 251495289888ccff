"""The training loop. Every worker runs it, in step with the others."""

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
from sandarbha.training.examples import Examples
from sandarbha.training.run_log import RunLog
from sandarbha.training.schedule import BatchSchedule, Indices, worker_passes
from sandarbha.training.settings import TrainingSettings
from sandarbha.training.state import OVERALL, DevScores, RunFolder, RunState, checkpoint_rank, with_mean
from sandarbha.training.task import Task

_STATE_FILE = "state.json"  # in each checkpoint


class TrainingLoop:
    """One worker's part in a run. It starts from the last checkpoint, if there is one."""

    def __init__(self, task: Task, settings: TrainingSettings, folder: RunFolder, worker: Worker) -> None:
        self._task, self._settings, self._worker = task, settings, worker
        self._examples = Examples(task.train)
        self._schedule = BatchSchedule(self._examples.sizes, settings)
        self._engine = DeepSpeedEngine(task, settings, worker)
        self._dev = DevEvaluator(task, settings, worker, self._engine.precision)
        self._state = self._load_checkpoint() or RunState(precision=self._engine.precision)
        self._log = RunLog(folder, self._state.step, self._schedule.steps) if worker.rank == 0 else None

    def run(self) -> None:
        """Train until the steps or the patience run out, a sweep stops the run, or a value is not finite."""
        state, losses = self._state, []
        if not state.history:
            self._add_to_history(with_mean(self._dev.evaluate(self._engine.plain_model(), predict=False)), None)
        else:
            self._dev.refresh_task(self._engine.plain_model(), predict=False)
        for batch in self._schedule.batches(state.step):
            if self._is_over():
                break
            losses.append(self._step(batch))
            if not math.isfinite(losses[-1]):
                state.fault = f"The loss or its gradient was not finite at step {state.step}"
            elif state.step % self._schedule.evaluate_every_steps == 0 or state.step == self._schedule.steps:
                self._evaluate_and_checkpoint(fmean(losses))
                losses.clear()
            state.was_stopped = not self._is_over() and self._is_asked_to_stop()
        if self._log:
            self._log.close(state)

    def _is_over(self) -> bool:
        state = self._state
        out_of_patience = state.stale_evaluations == self._settings.patience_evaluations
        return out_of_patience or state.was_stopped or state.fault is not None or state.step == self._schedule.steps

    def _is_asked_to_stop(self) -> bool:
        """Share rank 0's answer, so that all workers stop at the same step."""
        is_asked = torch.tensor([1 if self._log and self._log.is_asked_to_stop else 0], device=self._worker.device)
        torch.distributed.broadcast(is_asked, src=0)
        return bool(is_asked)

    def _step(self, batch: Indices) -> float:
        """Update the weights once, and return the batch's mean loss."""
        state, worker, examples = self._state, self._worker, self._examples
        start_time = time.perf_counter()
        # Dropout follows from the step too, so a resumed run draws what an unbroken one would.
        torch.manual_seed(np.random.SeedSequence([self._settings.seed, state.step, worker.rank]).generate_state(1)[0])
        loss_factor = 1 / int(examples.weights[batch].sum())  # over every worker's examples
        # An empty pass must still run, for the other workers' sake, so it takes one example that counts for nothing.
        passes = [
            (examples.rows(indices), loss_factor) if len(indices) else (examples.rows(batch[:1]), 0.0)
            for indices in worker_passes(batch, worker.rank, worker.count, self._engine.passes)
        ]
        learning_rate = self._schedule.learning_rate(state.step)
        loss = self._engine.step(passes, learning_rate)
        state.step += 1
        if self._log:
            speed = int(examples.sizes[batch].sum()) / (time.perf_counter() - start_time)
            self._log.log_step(state.step, loss=loss, learning_rate=learning_rate, tokens_per_second=speed)
        return loss

    def _add_to_history(self, scores: DevScores, train_loss: float | None) -> None:
        self._state.history.append({"step": self._state.step, "train_loss": train_loss, "dev": scores})
        if self._log:
            self._log.log_evaluation(self._state.step, scores)

    def _evaluate_and_checkpoint(self, train_loss: float) -> None:
        state, model = self._state, self._engine.plain_model()
        is_finite = all(parameter.isfinite().all() for parameter in model.parameters())
        scores = with_mean(self._dev.evaluate(model)) if is_finite else {}
        if not (is_finite and math.isfinite(scores[OVERALL].get("loss", 0))):
            state.fault = f"The weights or the dev loss were not finite after step {state.step}"
            return
        self._add_to_history(scores, train_loss)
        if state.update_best(scores, self._task.metric, self._settings.best_per_group) and self._log:
            self._log.save_candidate(self._task, model, state)
        with tempfile.TemporaryDirectory() as checkpoint:
            self._engine.save(checkpoint)
            if self._worker.rank == 0:
                Path(checkpoint, _STATE_FILE).write_text(json.dumps(asdict(state)))
            best_score, _ = checkpoint_rank(state.best[OVERALL], self._task.metric)
            self._worker.report({"evaluation": len(state.history) - 1, "score": best_score}, checkpoint)

    def _load_checkpoint(self) -> RunState | None:
        """Restore the weights and optimiser from the last checkpoint and return its state, or None if there is none."""
        with self._worker.last_checkpoint() as checkpoint:
            if checkpoint is None:
                return None
            self._engine.load(checkpoint)
            return RunState(**json.loads(Path(checkpoint, _STATE_FILE).read_text()))
