"""Which examples make each step. It follows from the seed alone, so a step's number is all that a resume needs."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sandarbha.training.settings import TrainingSettings

Indices = NDArray[np.int64]


def batch_ends(ascending_sizes: Indices, budget: int) -> list[int]:
    """Cut so that no batch, padded to its longest, is over the budget. One example over it is a batch by itself."""
    ends, start = [], 0
    while start < len(ascending_sizes):
        ahead = ascending_sizes[start : start + budget // max(1, int(ascending_sizes[start]))]
        start += max(1, int(np.count_nonzero(ahead * np.arange(1, len(ahead) + 1) <= budget)))
        ends.append(start)
    return ends


def length_batches(indices: Indices, sizes: Indices, budget: int) -> list[Indices]:
    ordered = indices[np.argsort(sizes[indices], kind="stable")]
    return np.split(ordered, batch_ends(sizes[ordered], budget))[:-1]


class BatchSchedule:
    def __init__(self, sizes: Indices, settings: TrainingSettings) -> None:
        self._sizes, self._settings = sizes, settings
        self.epoch_steps = len(batch_ends(np.sort(sizes), settings.batch_tokens))
        self.steps = settings.max_steps or settings.epochs * self.epoch_steps
        self.steps = min(self.steps, (settings.max_epochs or self.steps) * self.epoch_steps)
        usual = min(1000, max(self.epoch_steps, math.ceil(self.steps / 10)))
        self.evaluate_every = settings.evaluate_every_steps or usual

    def _epoch(self, number: int) -> list[Indices]:
        """Examples of one length are shuffled among themselves, and then the batches are."""
        chance = np.random.default_rng([self._settings.seed, number])
        batches = length_batches(chance.permutation(len(self._sizes)), self._sizes, self._settings.batch_tokens)
        return [batches[index] for index in chance.permutation(len(batches))]

    def batches(self, done: int) -> Iterator[Indices]:
        while done < self.steps:
            epoch, place = divmod(done, self.epoch_steps)
            for batch in self._epoch(epoch)[place : place + self.steps - done]:
                yield batch
                done += 1

    def learning_rate(self, done: int) -> float:
        peak, warmup = self._settings.learning_rate, self._settings.warmup_steps
        if done < warmup:
            return peak * (done + 1) / warmup
        return peak * (self.steps - done) / (self.steps - warmup) if self._settings.schedule == "linear" else peak


def passes_per_step(settings: TrainingSettings, workers: int, on_gpu: bool) -> int:
    """A CPU is quickest on passes small enough for its cache, and they need less padding too."""
    each = settings.micro_batch_tokens or (4096 if on_gpu else 768)
    return math.ceil(settings.batch_tokens / (workers * each))


def worker_passes(batch: Indices, rank: int, workers: int, passes: int) -> list[Indices]:
    """One worker's passes. ZeRO needs as many on every worker, so some may be empty."""
    return np.array_split(batch[rank::workers], passes)
