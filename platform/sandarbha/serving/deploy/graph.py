"""Turning a plan into a Ray Serve application, and running it on this machine."""

import logging
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import ray
from ray import serve

from sandarbha.errors import UserError
from sandarbha.runtime.cluster import ray_session
from sandarbha.runtime.ray_compat import silence_console_logs, start_deleting_application
from sandarbha.serving.deploy.plan import Deployment, DeploymentPlan
from sandarbha.serving.deploy.replicas import Gateway, StepReplica
from sandarbha.serving.http.access import Access
from sandarbha.serving.http.app import RETRY_SECONDS

_APPLICATION_NAME = "sandarbha"
_DEFAULT_SHARE = 0.05  # of a CPU or a GPU, for each replica: so little that all of them fit on a small machine
_SPARE_REQUESTS = 64  # in a gateway, over what its deployments take: for pages, health checks and refusals
# Steps never block the event loop, so Serve's extra threads would only add hops.
_EXTRA_THREADS = ("RUN_USER_CODE_IN_SEPARATE_THREAD", "RUN_ROUTER_IN_SEPARATE_LOOP")
_ACTOR_OPTIONS = {"runtime_env": {"env_vars": {f"RAY_SERVE_{name}": "0" for name in _EXTRA_THREADS}}}
# A private Ray calls replicas over gRPC, which costs less than an actor call. On a cluster that needs more open ports,
# and the proxy takes its settings from its node, so there the choice is the owner's.
_PRIVATE_RAY_VARIABLES = {
    "RAY_SERVE_USE_GRPC_BY_DEFAULT": "1",
    "RAY_SERVE_REPLICA_GRPC_MAX_MESSAGE_LENGTH": str(2**31 - 1),  # gRPC's most. Its default of 4 MiB is under `limits`
    "RAY_SERVE_RUN_ROUTER_IN_SEPARATE_LOOP": "0",
    "RAY_SERVE_LOG_TO_STDERR": "0",  # each line is in a log file already
}


def _resources(deployment: Deployment) -> dict[str, float]:
    """Return the CPUs and GPUs that each replica reserves, as Ray's actor options."""
    cpus, gpus = deployment.capacity.cpus, deployment.capacity.gpus
    if gpus is None:
        has_gpu = deployment.can_use_gpu and ray.is_initialized() and "GPU" in ray.cluster_resources()
        gpus = _DEFAULT_SHARE if has_gpu else 0.0
    return {"num_cpus": _DEFAULT_SHARE if cpus is None else cpus, "num_gpus": gpus}


def bind_application(plan: DeploymentPlan) -> Any:
    """Return the Serve application for a plan: the gateway, bound to all the other deployments."""
    define = partial(
        serve.deployment,
        max_surge_percent=100,  # in a rollout, new replicas start before old ones stop
        graceful_shutdown_timeout_s=plan.settings.limits.seconds,  # and the old ones finish their requests
        graceful_shutdown_wait_loop_s=1,
        max_constructor_retry_count=3,
        logging_config={"enable_access_log": False},  # the proxy logs each request already
    )
    bound: dict[str, object] = {}
    gateway_requests = _SPARE_REQUESTS
    for name, deployment in plan.deployments.items():
        capacity = deployment.capacity
        scaling: dict[str, object] = {"num_replicas": capacity.min_replicas}
        if capacity.max_replicas > capacity.min_replicas:
            counts = {"min_replicas": capacity.min_replicas, "max_replicas": capacity.max_replicas}
            scaling = {"autoscaling_config": counts | {"target_ongoing_requests": capacity.concurrency / 2}}
        limits = {"max_ongoing_requests": capacity.concurrency, "max_queued_requests": capacity.queue}
        decorate = define(name=name, ray_actor_options=_resources(deployment) | _ACTOR_OPTIONS, **limits, **scaling)
        handles = {dependency: bound[dependency] for dependency in deployment.dependencies}
        bound[name] = decorate(StepReplica).bind(deployment, handles, plan.settings.limits.seconds)
        gateway_requests += capacity.concurrency * max(capacity.min_replicas, capacity.max_replicas) + capacity.queue
    decorate = define(
        name="gateway",
        ray_actor_options={"num_cpus": _DEFAULT_SHARE} | _ACTOR_OPTIONS,
        num_replicas=plan.settings.gateways,
        max_ongoing_requests=gateway_requests,
        max_queued_requests=_SPARE_REQUESTS,
        backpressure_config={"retry_after_s": RETRY_SECONDS},
    )
    return decorate(Gateway).bind(plan, bound)


def _check_resources(plan: DeploymentPlan, copies: int) -> None:
    """Refuse a plan if that many copies of its replicas do not fit in the cluster. Serve would wait for ever."""
    for kind, gateways_need in (("CPU", plan.settings.gateways * _DEFAULT_SHARE), ("GPU", 0)):
        key, deployments = f"num_{kind.lower()}s", plan.deployments.values()
        steps_need = sum(deployment.capacity.min_replicas * _resources(deployment)[key] for deployment in deployments)
        if (needed := copies * (steps_need + gateways_need)) > (total := ray.cluster_resources().get(kind, 0)):
            subject = "The replicas need" if copies == 1 else "Beside the old replicas, the new need a total of"
            raise UserError(f"{subject} {needed:g} {kind}s, but Ray has {total:g}. Lower `{kind.lower()}s`.")


def _deploy(plan: DeploymentPlan, host: str, copies: int) -> None:
    """Start a plan's replicas and wait for them. `copies` is 2 in a rollout, while old and new run side by side."""
    Access.for_host(host, plan.settings.api_key)  # refuses here what each gateway would fail on
    _check_resources(plan, copies)
    try:
        serve.run(bind_application(plan), name=_APPLICATION_NAME)
    except RuntimeError as error:
        raise UserError(f"A replica did not start: {str(error).strip().splitlines()[-1]}") from error


@contextmanager
def serve_locally(plan: DeploymentPlan, host: str, port: int) -> Iterator[Callable[[DeploymentPlan], None]]:
    """Serve a plan at this address until the block ends. Yields a function that rolls out another plan."""
    Access.for_host(host, plan.settings.api_key)  # before anything listens
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise UserError(f"Cannot listen on {host}, port {port} ({error.strerror}). Give another --port.") from error
    with ray_session(variables=_PRIVATE_RAY_VARIABLES):
        silence_console_logs()
        logging.getLogger("ray.serve").setLevel(logging.ERROR)
        try:
            serve.start(proxy_location="HeadOnly", http_options={"host": host, "port": port})
            _deploy(plan, host, copies=1)
            yield partial(_deploy, host=host, copies=2)
        finally:
            start_deleting_application(_APPLICATION_NAME)
