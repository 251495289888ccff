"""What a task gives the loop."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sandarbha.files.location import Location
from sandarbha.files.result_folders import read_parquet
from sandarbha.training.schedule import Indices
from sandarbha.training.state import DevScores

Row = dict[str, Any]
# Parquet files by group, such as a direction. Beside the task's own columns, each row has `size`, which counts
# against the token budget, and `weight`, its number of terms in the loss.
Shards = Mapping[str, Sequence[Location]]


class Task(Protocol):
    """It is sent to each worker, so it holds references and not data."""

    @property
    def train(self) -> Shards: ...

    @property
    def dev(self) -> Shards: ...

    @property
    def metric(self) -> str:
        """The name of what `score` gives. With `loss`, nothing is predicted."""

    @property
    def shares_batch(self) -> bool:
        """Whether an example's loss depends on the others of its step, which must then be in one pass."""

    def refresh(self, model: Any, will_predict: bool) -> None:
        """Every worker is shown the current weights before each evaluation, and when a run resumes."""

    def load_model(self) -> Any: ...

    def loss(self, model: Any, rows: Sequence[Row], device: Any) -> Any:
        """Summed, not averaged."""

    def predict(self, model: Any, rows: Sequence[Row], device: Any) -> list[Any]: ...

    def score(self, rows: Sequence[Row], predictions: Sequence[Any]) -> float:
        """Of one group. Higher is better."""

    def save(self, model: Any, folder: Path) -> None: ...

    def finish(self, folder: Location) -> tuple[dict[str, Any], str]:
        """Add any files of its own to the result. Returns its part of the manifest, and of the model card."""


@runtime_checkable
class StepFreeTask(Protocol):
    """It takes no gradient steps, as a zero-shot baseline does not. One worker runs it."""

    @property
    def metric(self) -> str: ...

    def fit(self, folder: Path, device: Any) -> DevScores:
        """Write the model. Returns its dev scores."""

    def finish(self, folder: Location) -> tuple[dict[str, Any], str]: ...


def read_sizes(shards: Shards) -> Indices:
    columns = []
    for file in (file for files in shards.values() for file in files):
        with file.filesystem.open_input_file(file.path) as stream:
            columns.append(pq.ParquetFile(stream).read(["size"])["size"].to_numpy())
    return np.concatenate([*columns, np.zeros(0, np.int64)])


class Examples:
    """Shards copied to a local file and mapped into memory, since the plan reads them in any order."""

    def __init__(self, shards: Shards) -> None:
        self._batches: list[pa.RecordBatch] = []
        self.groups: dict[str, Indices] = {}
        count = 0
        for group, files in shards.items():
            own = self._mapped(files)
            rows = sum(map(len, own))
            self._batches += own
            self.groups[group] = np.arange(count, count + rows)
            count += rows
        self._starts = np.cumsum([0, *map(len, self._batches)])
        self.sizes, self.weights = (
            np.concatenate([np.zeros(0, np.int64), *(batch[name].to_numpy() for batch in self._batches)])
            for name in ("size", "weight")
        )

    @staticmethod
    def _mapped(files: Sequence[Location]) -> list[pa.RecordBatch]:
        with tempfile.NamedTemporaryFile(prefix="sandarbha-") as local:
            with pa.ipc.new_stream(local.name, read_parquet(files[0]).schema) as writer:
                for file in files:
                    writer.write_table(read_parquet(file))
            return list(pa.ipc.open_stream(pa.memory_map(local.name)))

    def rows(self, indices: Iterable[int]) -> list[Row]:
        places = ((index, int(np.searchsorted(self._starts, index, side="right")) - 1) for index in indices)
        return [self._batches[batch].slice(index - self._starts[batch], 1).to_pylist()[0] for index, batch in places]
