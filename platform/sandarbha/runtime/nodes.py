"""What a cluster's nodes have, or may come to have, and what they can see."""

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

Resources = dict[str, float]


def _autoscaled_groups() -> list[Resources]:
    """Each one's resources for a node, and its most `nodes`. Ray does not tell a job, but `ray up` leaves a file."""
    if given := os.environ.get(WORKER_GROUPS):
        try:
            return TypeAdapter(list[Resources]).validate_python(yaml.safe_load(given))
        except (ValidationError, yaml.YAMLError):
            raise UserError(f"Write {WORKER_GROUPS} as in [{{CPU: 8, GPU: 1, nodes: 4}}].") from None
    file = Path.home() / "ray_bootstrap_config.yaml"
    config = yaml.safe_load(file.read_text()) if file.is_file() and os.environ.get("RAY_ADDRESS") else {}
    return [
        own.get("resources", {}) | {"nodes": own.get("max_workers", config.get("max_workers", 0))}
        for name, own in config.get("available_node_types", {}).items()
        if name != config.get("head_node_type")
    ]


def live_nodes() -> list[Resources]:
    import ray

    return [node["Resources"] for node in ray.nodes() if node["Alive"]]


def total_resource(nodes: Iterable[Resources], kind: str) -> int:
    return int(sum(node.get(kind, 0) for node in nodes))


def possible_nodes() -> list[Resources]:
    """The cluster at its largest. A fixed one with no worker yet is waited for."""
    if groups := _autoscaled_groups():
        head = [node for node in live_nodes() if HEAD_NODE_RESOURCE in node]
        return head + [group for group in groups for _ in range(int(group.get("nodes", 1)))]
    wait_for_resource("CPU")
    return live_nodes()


def wait_for_resource(kind: str, count: int = 1) -> None:
    """The request is what makes an autoscaler add nodes."""
    import ray
    from ray.util import placement_group, remove_placement_group

    if total_resource(live_nodes(), kind) < count:
        log.warning("Waiting for worker nodes: this needs %d %s%s.", count, kind, "s" * (count > 1))
        request = placement_group([{kind: 1}] * count)
        try:
            ray.get(request.ready())
        finally:
            remove_placement_group(request)


def fit_resources(cpus: int | None, gpus: int | None) -> tuple[int | None, int]:
    """The most CPUs and GPUs to use: all, unless told. Asking for more than there can be fails rather than hangs."""

    def refuse_over(kind: str, wanted: int | None, nodes: list[Resources]) -> None:
        if wanted and wanted > (most := total_resource(nodes, kind)):
            remedy = "" if _autoscaled_groups() else f" If an autoscaler can add them, set {WORKER_GROUPS}."
            raise UserError(f"{wanted} {kind}s were asked for, but Ray has {most}. Ask for fewer.{remedy}")

    refuse_over("GPU", gpus, possible_nodes() if _autoscaled_groups() else live_nodes())
    refuse_over("CPU", cpus, nodes := possible_nodes())
    return cpus, total_resource(nodes, "GPU") if gpus is None else gpus


def _unseen(paths: list[str]) -> list[str]:
    return [path for path in paths if not os.path.exists(path)]


def require_shared_paths(read: Iterable[str] = (), written: str | None = None) -> None:
    """Refuse what is on this machine's disk and not on the workers'. URIs and models' names pass."""
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    paths = {os.path.abspath(own): own for own in read if os.path.exists(own)}
    probe = Path(written, f".{uuid.uuid4().hex}.partial") if written and "://" not in written else None
    if not (paths or probe):
        return
    wait_for_resource("CPU")
    here = ray.get_runtime_context().get_node_id()
    others = [own["NodeID"] for own in ray.nodes() if own["Alive"] and "CPU" in own["Resources"]]
    if not (others := [own for own in others if own != here]):
        return
    if probe:
        probe.parent.mkdir(parents=True, exist_ok=True)
        probe.touch()
        paths[str(probe)] = str(written)
    look = ray.remote(num_cpus=0)(_unseen)
    places = (NodeAffinitySchedulingStrategy(node, soft=True) for node in others)
    unseen = ray.get([look.options(scheduling_strategy=own).remote(list(paths)) for own in places])
    if probe:
        probe.unlink()
    if path := next((own for each in unseen for own in each), None):
        raise UserError(
            f"{paths[path]}: is on this machine's disk, which the cluster's workers cannot see. Give an s3:// or gs:// "
            "URI, or a folder that every node mounts. A small input may also go in the job's working directory."
        )
