"""The CPUs and GPUs that a cluster has or can scale up to, and whether its nodes see this machine's files."""

import logging
import os
import uuid
from collections.abc import Iterable
from pathlib import Path

import yaml
from pydantic import TypeAdapter, ValidationError

from sandarbha.errors import UserError
from sandarbha.runtime.ray_compat import HEAD_NODE_RESOURCE

log = logging.getLogger(__name__)

WORKER_GROUPS = "SANDARBHA_WORKER_GROUPS"

Resources = dict[str, float]  # one node's, such as {"CPU": 8, "GPU": 1}


def _autoscaled_groups() -> list[Resources]:
    """For each group of workers that an autoscaler can start, one node's resources and, as `nodes`, the most nodes.

    Ray does not tell a job this, so it comes from an environment variable or from the file that `ray up` leaves.
    """
    if setting := os.environ.get(WORKER_GROUPS):
        try:
            return TypeAdapter(list[Resources]).validate_python(yaml.safe_load(setting))
        except (ValidationError, yaml.YAMLError):
            raise UserError(f"Write {WORKER_GROUPS} as in [{{CPU: 8, GPU: 1, nodes: 4}}].") from None
    file = Path.home() / "ray_bootstrap_config.yaml"
    config = yaml.safe_load(file.read_text()) if file.is_file() and os.environ.get("RAY_ADDRESS") else {}
    return [
        node_type.get("resources", {}) | {"nodes": node_type.get("max_workers", config.get("max_workers", 0))}
        for name, node_type in config.get("available_node_types", {}).items()
        if name != config.get("head_node_type")
    ]


def live_nodes() -> list[Resources]:
    """The resources of each node that is running now."""
    import ray

    return [node["Resources"] for node in ray.nodes() if node["Alive"]]


def total_resource(nodes: Iterable[Resources], kind: str) -> int:
    """Add up one kind of resource, such as `CPU` or `GPU`, over nodes."""
    return int(sum(node.get(kind, 0) for node in nodes))


def possible_nodes() -> list[Resources]:
    """The resources of each node of the cluster at its largest. With no autoscaler, this waits for a first CPU."""
    if groups := _autoscaled_groups():
        head = [node for node in live_nodes() if HEAD_NODE_RESOURCE in node]
        return head + [group for group in groups for _ in range(int(group.get("nodes", 1)))]
    wait_for_resource("CPU")
    return live_nodes()


def wait_for_resource(kind: str, count: int = 1) -> None:
    """Block until the cluster has `count` CPUs or GPUs, requesting them meanwhile so that an autoscaler adds nodes."""
    import ray
    from ray.util import placement_group, remove_placement_group

    if total_resource(live_nodes(), kind) < count:
        log.warning("Waiting for worker nodes: this needs %d %s%s.", count, kind, "s" if count > 1 else "")
        request = placement_group([{kind: 1}] * count)
        try:
            ray.get(request.ready())
        finally:
            remove_placement_group(request)


def _require_at_most(kind: str, requested: int | None, nodes: list[Resources]) -> None:
    if requested and requested > (available := total_resource(nodes, kind)):
        remedy = "" if _autoscaled_groups() else f" If an autoscaler can add them, set {WORKER_GROUPS}."
        raise UserError(f"{requested} {kind}s were asked for, but Ray has {available}. Ask for fewer.{remedy}")


def fit_resources(cpus: int | None, gpus: int | None) -> tuple[int | None, int]:
    """Check limits on CPUs and GPUs against the cluster at its largest, since Ray would wait for ever for too many.

    Returns the limits. None means all: it stays None for CPUs, and becomes the cluster's number of GPUs.
    """
    _require_at_most("GPU", gpus, possible_nodes() if _autoscaled_groups() else live_nodes())
    _require_at_most("CPU", cpus, nodes := possible_nodes())
    return cpus, total_resource(nodes, "GPU") if gpus is None else gpus


def _first_missing(paths: list[str]) -> str | None:
    return next((path for path in paths if not os.path.exists(path)), None)


def require_shared_paths(read: Iterable[str] = (), written: str | None = None) -> None:
    """Refuse input paths, or an output folder, that are on this machine's disk and hidden from another worker node.

    The output folder is tested with a temporary file. URIs and the names of hub models always pass.
    """
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    name_by_path = {os.path.abspath(name): name for name in read if os.path.exists(name)}
    probe = Path(written, f".{uuid.uuid4().hex}.partial") if written and "://" not in written else None
    if not (name_by_path or probe):
        return
    wait_for_resource("CPU")
    this_node = ray.get_runtime_context().get_node_id()
    workers = [node["NodeID"] for node in ray.nodes() if node["Alive"] and "CPU" in node["Resources"]]
    strategies = [NodeAffinitySchedulingStrategy(node, soft=True) for node in workers if node != this_node]
    if not strategies:
        return
    if probe:
        probe.parent.mkdir(parents=True, exist_ok=True)
        probe.touch()
        name_by_path[str(probe)] = str(written)
    task = ray.remote(num_cpus=0)(_first_missing)
    missing = ray.get([task.options(scheduling_strategy=where).remote(list(name_by_path)) for where in strategies])
    if probe:
        probe.unlink()
    if name := next((name_by_path[path] for path in missing if path), None):
        raise UserError(
            f"{name}: is on this machine's disk, which the cluster's workers cannot see. Give an s3:// or gs:// "
            "URI, or a folder that every node mounts. A small input may also go in the job's working directory."
        )
