"""Running one function on a group of Ray Train workers."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pyarrow import fs

from sandarbha.errors import UserError
from sandarbha.runtime.cluster import restore_user_home
from sandarbha.runtime.nodes import fit_resources, live_nodes, possible_nodes, total_resource, wait_for_resource
from sandarbha.runtime.ray_compat import silence_console_logs

# glibc hands each large tensor back to the system when it is freed, and every step would fault its pages in again.
_KEEP_FREED_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 34), "THP_MEM_ALLOC_ENABLE": "1"}


@dataclass(frozen=True)
class WorkerGroup:
    workers: int
    cpus_each: int
    use_gpus: bool
    groups_at_once: int  # that the cluster has room for


def plan_worker_group(workers: int | None, cpus_each: int | None, device: str) -> WorkerGroup:
    """By default a worker on each GPU that is there, or on each of one node to come. With no GPU, one on a node."""
    if device == "cuda":
        fit_resources(None, workers or 1)
    nodes = possible_nodes()
    if use_gpus := device != "cpu" and total_resource(nodes, "GPU") > 0:
        nodes = [node for node in nodes if node.get("GPU")]
        workers = workers or total_resource(live_nodes(), "GPU") or int(min(node["GPU"] for node in nodes))
        fit_resources(None, workers)
    workers, cpus, gpus = workers or 1, total_resource(nodes, "CPU"), total_resource(nodes, "GPU")

    def places(each: int) -> int:
        return sum(int(min(n.get("CPU", 0) // each, n.get("GPU", 0) if use_gpus else cpus)) for n in nodes)

    # A GPU's worker has little use for more than four.
    most = min(4, cpus // max(gpus, 1) or 1) if use_gpus else int(max(n.get("CPU", 0) for n in nodes))
    cpus_each = cpus_each or next((each for each in range(most, 1, -1) if places(each) >= workers), 1)
    if places(cpus_each) < workers:
        raise UserError(
            f"{workers} workers with {cpus_each} CPUs each were asked for, but Ray has room for {places(cpus_each)}. "
            "Lower training.workers or training.cpus_per_worker."
        )
    return WorkerGroup(workers, cpus_each, use_gpus, places(cpus_each) // workers)


class Worker:
    """One worker's view of the run."""

    def __init__(self) -> None:
        import ray.train
        import ray.train.torch

        context = ray.train.get_context()
        self.rank: int = context.get_world_rank()
        self.count: int = context.get_world_size()
        self.device: Any = ray.train.torch.get_device()

    @contextmanager
    def last_checkpoint(self) -> Iterator[str | None]:
        import ray.train

        if (checkpoint := ray.train.get_checkpoint()) is None:
            yield None
        else:
            with checkpoint.as_directory() as folder:
                yield folder

    def report(self, metrics: dict[str, Any], checkpoint: str) -> None:
        """Every worker calls this with its own part of the checkpoint."""
        import ray.train

        ray.train.report(metrics, ray.train.Checkpoint.from_directory(checkpoint))


@dataclass(frozen=True)
class RunStorage:
    """Where Ray keeps a run. It resumes the one of the same name."""

    filesystem: Any
    path: str
    name: str


def _delete_others(storage: RunStorage, kept: set[str]) -> None:
    """Ray does not know of a checkpoint that a worker died while writing."""
    for entry in storage.filesystem.get_file_info(fs.FileSelector(f"{storage.path}/{storage.name}")):
        if entry.base_name.startswith("checkpoint_") and not entry.is_file and entry.path not in kept:
            storage.filesystem.delete_dir(entry.path)


def run_workers(
    work: Callable[[Worker], None], team: WorkerGroup, storage: RunStorage, *, keep: int, restarts: int, is_trial: bool
) -> None:
    from ray import train
    from ray.train.torch import TorchTrainer

    def start() -> None:
        restore_user_home()
        os.environ["DS_ACCELERATOR"] = "cuda" if team.use_gpus else "cpu"
        work(Worker())

    callbacks = []
    if is_trial:
        from ray.tune.integration.ray_train import TuneReportCallback

        callbacks.append(TuneReportCallback())
    silence_console_logs()
    wait_for_resource(*(("GPU", team.workers) if team.use_gpus else ("CPU", team.workers * team.cpus_each)))
    resources = {"CPU": team.cpus_each} | ({"GPU": 1} if team.use_gpus else {})
    trainer = TorchTrainer(
        start,
        scaling_config=train.ScalingConfig(
            num_workers=team.workers, use_gpu=team.use_gpus, resources_per_worker=resources
        ),
        run_config=train.RunConfig(
            name=storage.name,
            storage_path=storage.path,
            storage_filesystem=storage.filesystem,
            failure_config=train.FailureConfig(max_failures=restarts),
            checkpoint_config=train.CheckpointConfig(num_to_keep=keep),
            callbacks=callbacks,
            worker_runtime_env={} if team.use_gpus else {"env_vars": _KEEP_FREED_MEMORY},
        ),
    )
    try:
        result = trainer.fit()
    except train.TrainingFailedError as error:
        for cause in getattr(error, "worker_failures", {}).values():
            if "out of memory" in str(cause).lower():
                raise UserError(
                    "A worker ran out of memory. Lower training.micro_batch_tokens, or set "
                    "training.gradient_checkpointing=true (with `after.` in front for an earlier stage), and run again."
                ) from error
            if "sandarbha.errors.UserError: " in str(cause):
                raise UserError(str(cause).rpartition("UserError: ")[2].strip()) from error
        said = str(error).strip().splitlines()[-1]
        raise UserError(f"A worker failed {restarts + 1} times ({said}). Run the command again to resume.") from error
    _delete_others(storage, {checkpoint.path for checkpoint, _ in result.best_checkpoints or ()})
