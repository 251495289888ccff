"""Binding a plan's deployments, and running them on this machine."""

import logging
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import ray
from ray import serve

from sandarbha.errors import UserError
from sandarbha.runtime.cluster import ray_session
from sandarbha.runtime.ray_compat import silence_console_logs
from sandarbha.serving.deploy.plan import Deployment, DeploymentPlan
from sandarbha.serving.deploy.replicas import Gateway, Replica
from sandarbha.serving.http.access import Access
from sandarbha.serving.http.app import RETRY_SECONDS

_NAME = "sandarbha"
_USUAL_SHARE = 0.05  # of a CPU or a GPU
_SPARE_REQUESTS = 64  # in a gateway, over what its deployments take: for pages, health checks and refusals
# Steps never block the event loop, so Serve's own threads would only add hops. The proxy logs each request.
_DIRECT = ("RUN_USER_CODE_IN_SEPARATE_THREAD", "RUN_ROUTER_IN_SEPARATE_LOOP")
_ACTOR = {"runtime_env": {"env_vars": {f"RAY_SERVE_{name}": "0" for name in _DIRECT}}}


def _options(plan: DeploymentPlan, name: str) -> dict[str, Any]:
    """New replicas start before old ones stop, and the old finish what they have."""
    rollout = {"max_surge_percent": 100, "graceful_shutdown_timeout_s": plan.settings.limits.seconds}
    usual = {"max_constructor_retry_count": 3, "logging_config": {"enable_access_log": False}}
    return {"name": name, "graceful_shutdown_wait_loop_s": 1, **rollout, **usual}


def _resources(own: Deployment) -> dict[str, float]:
    has_gpus = own.can_use_gpu and ray.is_initialized() and "GPU" in ray.cluster_resources()
    cpus, gpus = own.capacity.cpus, own.capacity.gpus
    return {
        "num_cpus": _USUAL_SHARE if cpus is None else cpus,
        "num_gpus": _USUAL_SHARE * has_gpus if gpus is None else gpus,
    }


def bind(plan: DeploymentPlan) -> Any:
    bound: dict[str, Any] = {}
    for name, own in plan.deployments.items():
        capacity = own.capacity
        scaling: dict[str, Any] = {"num_replicas": capacity.min_replicas}
        if capacity.most_replicas > capacity.min_replicas:
            counts = {"min_replicas": capacity.min_replicas, "max_replicas": capacity.max_replicas}
            scaling = {"autoscaling_config": counts | {"target_ongoing_requests": capacity.concurrency / 2}}
        deployment = serve.deployment(
            ray_actor_options=_resources(own) | _ACTOR,
            max_ongoing_requests=capacity.concurrency,
            max_queued_requests=capacity.queue,
            **_options(plan, name) | scaling,
        )
        handles = {other: bound[other] for other in own.asks}
        bound[name] = deployment(Replica).bind(own, handles, plan.settings.limits.seconds)
    capacities = [own.capacity for own in plan.deployments.values()]
    gateway = serve.deployment(
        ray_actor_options={"num_cpus": _USUAL_SHARE} | _ACTOR,
        num_replicas=plan.settings.gateways,
        max_ongoing_requests=_SPARE_REQUESTS
        + sum(own.concurrency * own.most_replicas + own.queue for own in capacities),
        max_queued_requests=_SPARE_REQUESTS,
        backpressure_config={"retry_after_s": RETRY_SECONDS},
        **_options(plan, "gateway"),
    )
    return gateway(Gateway).bind(plan, bound)


def _check_room(plan: DeploymentPlan, copies: int) -> None:
    """Serve would wait for ever."""
    for kind in ("CPU", "GPU"):
        each = (
            own.capacity.min_replicas * _resources(own)[f"num_{kind.lower()}s"] for own in plan.deployments.values()
        )
        wanted = copies * (sum(each) + (kind == "CPU") * plan.settings.gateways * _USUAL_SHARE)
        if wanted > (total := ray.cluster_resources().get(kind, 0)):
            when = "The replicas need" if copies == 1 else "Beside the old replicas, the new need a total of"
            raise UserError(f"{when} {wanted:g} {kind}s, but Ray has {total:g}. Lower `{kind.lower()}s`.")


def _deploy(plan: DeploymentPlan, host: str, copies: int) -> None:
    Access.on(host, plan.settings.api_key)
    _check_room(plan, copies)
    try:
        serve.run(bind(plan), name=_NAME)
    except RuntimeError as error:
        raise UserError(f"A replica did not start: {str(error).strip().splitlines()[-1]}") from error


@contextmanager
def serve_locally(plan: DeploymentPlan, host: str, port: int) -> Iterator[Callable[[DeploymentPlan], None]]:
    """Gives a function that rolls out another plan."""
    Access.on(host, plan.settings.api_key)
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise UserError(f"Cannot listen on {host}, port {port} ({error.strerror}). Give another --port.") from error
    with ray_session():
        silence_console_logs()
        logging.getLogger("ray.serve").setLevel(logging.ERROR)
        try:
            serve.start(proxy_location="HeadOnly", http_options={"host": host, "port": port})
            _deploy(plan, host, 1)
            yield lambda new: _deploy(new, host, 2)
        finally:
            serve.delete(_NAME, _blocking=False)
