"""Running a plain function over small records as a Ray Data job."""

import os
import pickle
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from sandarbha.errors import UserError
from sandarbha.runtime.cluster import restore_user_home
from sandarbha.runtime.nodes import fit_resources, live_nodes, possible_nodes, total_resource, wait_for_resource
from sandarbha.runtime.progress import progress_bars
from sandarbha.runtime.ray_compat import silence_console_logs

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_BLOCKS = 4096
_CPUS_THAT_MAY_JOIN = 256  # a cluster's other nodes may still be starting


class _Loader:
    """A process keeps what its current stage loaded, and lets go of it when the next stage begins."""

    _loaded: ClassVar[dict[str, Callable[[Any], Any]]] = {}

    def __init__(self, load: Callable[[], Callable[[Any], Any]]) -> None:
        self._load, self._stage = load, uuid.uuid4().hex

    def apply(self, row: dict[str, Any]) -> dict[str, Any]:
        """Records travel pickled, as Arrow has no type for them. A user's error travels as a value, to stay whole."""
        restore_user_home()
        os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
        try:
            if self._stage not in self._loaded:
                self._loaded.clear()
                self._loaded[self._stage] = self._load()
            result = self._loaded[self._stage](pickle.loads(row["item"]))
        except UserError as error:
            result = error
        return {"index": row["index"], "result": pickle.dumps(result)}

    __call__ = apply


def _dataset(items: Sequence[Any]) -> Any:
    import ray.data

    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    context.op_resource_reservation_enabled = False  # it would hold back tasks until a CPU is free
    context.execution_no_progress_timeout_s = -1  # a lost spot node may take longer than its half hour to come back
    silence_console_logs()
    rows = [{"index": index, "item": pickle.dumps(item)} for index, item in enumerate(items)]
    return ray.data.from_items(rows, override_num_blocks=min(len(rows), _MAX_BLOCKS))


def _finished(label: str, dataset: Any, count: int) -> Iterator[dict[str, Any]]:
    with progress_bars() as progress:
        yield from progress.track(dataset.iter_rows(), count, description=f"{label:<20}")


def _collect(label: str, dataset: Any, count: int) -> list[Any]:
    results = [None] * count
    for row in _finished(label, dataset, count):
        results[row["index"]] = result = pickle.loads(row["result"])
        if isinstance(result, UserError):
            raise result
    return results


@dataclass(frozen=True)
class StageRunner:
    """Results come back to the caller in order, so they must be small. Bulk goes through files."""

    cpus: int | None  # with None, all that there are or come to be
    gpus: int

    @classmethod
    def for_cluster(cls, cpus: int | None = None, gpus: int | None = None) -> "StageRunner":
        return cls(*fit_resources(cpus, gpus))

    def map(self, label: str, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """One CPU for each item. Ray runs an item again if its worker dies."""
        return self._on_cpus(label, _Loader(lambda: work), items)

    def map_with_model(
        self, label: str, load: Callable[[], Callable[[Item], Result]], items: Sequence[Item]
    ) -> list[Result]:
        """A pool whose members each call `load` once: an actor on each GPU, or with no GPU a worker on each CPU."""
        import ray.data

        if not (self.gpus and items):
            return self._on_cpus(label, _Loader(load), items)
        wait_for_resource("GPU")
        most = min(self.gpus, len(items))  # it starts with those that are there, and an autoscaler may add the rest
        sizes = {
            "min_size": 1,
            "initial_size": max(1, min(most, total_resource(live_nodes(), "GPU"))),
            "max_size": most,
        }
        pool = ray.data.ActorPoolStrategy(**sizes, max_tasks_in_flight_per_actor=2)
        dataset = _dataset(items).map(_Loader, fn_constructor_args=(load,), compute=pool, num_gpus=1, num_cpus=0)
        return _collect(label, dataset, len(items))

    def _on_cpus(self, label: str, loader: _Loader, items: Sequence[Any]) -> list[Any]:
        """Tasks, which reuse the workers of the stage before. Actors would each cost seconds to start."""
        import ray.data

        if not items:
            return []
        wait_for_resource("CPU")
        # Ray Data looks for finished tasks ten times a second. A task in waiting keeps a CPU busy until it does.
        room = total_resource(possible_nodes(), "CPU")
        to_come = _CPUS_THAT_MAY_JOIN if os.environ.get("RAY_ADDRESS") and not self.cpus else 0
        most = self.cpus if self.cpus and self.cpus < room else 2 * max(room, to_come, 1)
        pool = ray.data.TaskPoolStrategy(size=min(most, len(items)))
        return _collect(label, _dataset(items).map(loader.apply, compute=pool, num_cpus=1), len(items))
