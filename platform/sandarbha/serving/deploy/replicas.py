"""The two classes that Ray Serve runs: the gateway, and the replica that holds a step.

    client --HTTP--> Serve's proxy --> Gateway (the routes)
                                          |  _ask: handle.remote(*arguments)
                                          v
                                       StepReplica.__call__ --> Step.answer --_ask--> another StepReplica
                                                                    |  Host.batched
                                                                    v
                                                                StepReplica._batch --> the model

The rule: an error crosses between processes as a returned `Refusal`, and `_ask` raises it on the caller's side.
Serve would log a raised error, with any of the user's text that it quotes.
`steps/calls.py` shows what happens inside a step.
"""

import asyncio
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from ray import serve
from ray.exceptions import RayActorError
from ray.serve.exceptions import BackPressureError, DeploymentUnavailableError
from ray.serve.handle import DeploymentHandle
from ray.util import get_node_ip_address

from sandarbha.runtime.cluster import prepare_worker
from sandarbha.runtime.ray_compat import bind_replica_to_loopback, serve_proxy_host, with_this_nodes_transport
from sandarbha.serving.deploy.plan import MAX_BATCHES_AT_ONCE, Deployment, DeploymentPlan
from sandarbha.serving.http.access import Access, is_loopback
from sandarbha.serving.steps.calls import Host, Refusal, refusal_for, run_batch

Handles = Mapping[str, DeploymentHandle]  # by deployment name


def _keep_to_loopback() -> None:
    """If this Ray node listens only on loopback, make the replica do so too."""
    if is_loopback(get_node_ip_address()):
        bind_replica_to_loopback()


async def _ask(handles: Handles, timeout_seconds: int, deployment: str, *arguments: object) -> Any:
    """Call a deployment, and raise its errors and Serve's as refusals. With two arguments bound, this is an `Ask`."""
    try:
        async with asyncio.timeout(timeout_seconds):
            reply = await with_this_nodes_transport(handles[deployment]).remote(*arguments)
    except BackPressureError:
        raise Refusal(503, f"The {deployment} has too many requests waiting. Try again.") from None
    except (RayActorError, DeploymentUnavailableError):
        raise Refusal(503, f"The {deployment} is restarting. Try again.") from None
    except TimeoutError:
        raise Refusal(504, f"The {deployment} took over {timeout_seconds} seconds. Send less at once.") from None
    if isinstance(reply, Refusal):
        raise reply
    return reply


class StepReplica:
    """Builds a deployment's step, gives it a `Host`, and passes it each request."""

    def __init__(self, deployment: Deployment, handles: Handles, timeout_seconds: int) -> None:
        prepare_worker()
        _keep_to_loopback()
        capacity, ask = deployment.capacity, partial(_ask, handles, timeout_seconds)
        self._batch.set_max_batch_size(capacity.batch_size)
        self._batch.set_batch_wait_timeout_s(capacity.batch_wait_ms / 1000)
        self._model_threads = ThreadPoolExecutor(deployment.model_threads)
        host = Host(ask, self._batch, capacity.batch_size, ThreadPoolExecutor(capacity.concurrency))
        self._step = deployment.build_step(host)

    @serve.batch(max_concurrent_batches=MAX_BATCHES_AT_ONCE)  # type: ignore[untyped-decorator]
    async def _batch(self, batch: list[Any]) -> list[object]:
        """The batch queue. Callers pass one entry and get one output; Serve's decorator gathers them into lists."""
        return await asyncio.wrap_future(self._model_threads.submit(run_batch, batch))

    async def __call__(self, *arguments: object) -> object:
        """Return the step's answer, or a `Refusal` if it fails."""
        try:
            return await self._step.answer(*arguments)
        except Exception as error:
            return refusal_for(error)


def _unready_deployments(plan: DeploymentPlan, application: str) -> list[str]:
    """Name the deployments that should have a replica running, and have none."""
    statuses = serve.status().applications[application].deployments
    needed = [name for name, deployment in plan.deployments.items() if deployment.capacity.min_replicas]
    return [name for name in needed if name not in statuses or not statuses[name].replica_states.get("RUNNING")]


@serve.ingress()
class Gateway:
    """Runs the HTTP application, whose routes call the other deployments."""

    def __init__(self, plan: DeploymentPlan, handles: Handles) -> None:
        _keep_to_loopback()
        self._plan, self._ask = plan, partial(_ask, handles, plan.settings.limits.seconds)

    def __serve_build_asgi_app__(self) -> object:
        """Build the FastAPI application. Serve calls this inside each replica."""
        from sandarbha.serving.http.app import build_api

        access, replica = Access.for_host(serve_proxy_host(), self._plan.settings.api_key), serve.get_replica_context()
        find_unready = partial(_unready_deployments, self._plan, replica.app_name)
        return build_api(self._plan, self._ask, access, find_unready, replica.replica_id.unique_id)
