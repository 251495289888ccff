"""Scoring the dev examples, a share on each worker."""

from collections import ChainMap
from typing import Any

import numpy as np
import torch

from sandarbha.runtime.workers import Worker
from sandarbha.training.distributed import all_gather
from sandarbha.training.schedule import length_batches
from sandarbha.training.settings import TrainingSettings
from sandarbha.training.state import DevScores
from sandarbha.training.task import Examples, Task

_BATCH_TOKENS = 2048


class DevEvaluator:
    def __init__(self, task: Task, settings: TrainingSettings, worker: Worker, precision: str) -> None:
        self._task, self._worker, self._budget = task, worker, settings.micro_batch_tokens or _BATCH_TOKENS
        self._examples, self._dtype = Examples(task.dev), getattr(torch, precision)
        self._groups = {
            group: np.random.default_rng(0).permutation(indices)[: settings.max_dev_rows]
            for group, indices in self._examples.groups.items()
        }

    def _inference(self) -> Any:
        return torch.autocast(self._worker.device.type, self._dtype, enabled=self._dtype != torch.float32)

    def show(self, model: Any, predict: bool) -> None:
        with torch.no_grad(), self._inference():
            self._task.refresh(model.to(self._worker.device), predict)

    def evaluate(self, model: Any, predict: bool = True) -> DevScores:
        """Each group's `loss` for a unit of weight and, if `predict`, the task's metric."""
        task, examples, device = self._task, self._examples, self._worker.device
        predict = predict and task.metric != "loss"
        self.show(model, predict)
        scores: DevScores = {}
        for group, indices in self._groups.items():
            loss = 0.0
            predictions: dict[int, Any] = {}
            with torch.no_grad(), self._inference():
                for batch in length_batches(
                    indices[self._worker.rank :: self._worker.count], examples.sizes, self._budget
                ):
                    rows = examples.rows(batch)
                    loss += float(task.loss(model, rows, device))
                    if predict:
                        predictions.update(zip(batch, task.predict(model, rows, device), strict=True))
            scores[group] = {"loss": sum(all_gather(loss)) / int(examples.weights[indices].sum())}
            if predict:
                found = ChainMap(*all_gather(predictions))
                scores[group][task.metric] = task.score(examples.rows(indices), [found[index] for index in indices])
        return scores
