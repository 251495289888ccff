"""The two kinds of Ray Serve replica: the gateway, and one that holds a step."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from ray import serve
from ray.exceptions import RayActorError
from ray.serve.exceptions import BackPressureError, DeploymentUnavailableError
from ray.util import get_node_ip_address

from sandarbha.runtime.cluster import restore_user_home
from sandarbha.runtime.ray_compat import bind_replica_to_loopback
from sandarbha.serving.deploy.plan import Deployment, DeploymentPlan
from sandarbha.serving.http.access import Access, is_loopback
from sandarbha.serving.steps.calls import Host, Refusal, each_alone_if_need_be, refusal_for

_BATCHES_AT_ONCE = 2


def _keep_to_loopback() -> None:
    if is_loopback(get_node_ip_address()):
        bind_replica_to_loopback()


async def _ask(handles: Mapping[str, Any], seconds: int, name: str, *arguments: Any) -> Any:
    try:
        async with asyncio.timeout(seconds):
            reply = await handles[name].remote(*arguments)
    except BackPressureError:
        raise Refusal(503, f"The {name} has too many requests waiting. Try again.") from None
    except (RayActorError, DeploymentUnavailableError):
        raise Refusal(503, f"The {name} is restarting. Try again.") from None
    except TimeoutError:
        raise Refusal(504, f"The {name} took over {seconds} seconds. Send less at once.") from None
    if isinstance(reply, Refusal):
        raise reply
    return reply


class Replica:
    def __init__(self, own: Deployment, handles: Mapping[str, Any], seconds: int) -> None:
        restore_user_home()
        _keep_to_loopback()
        self._batch_size = own.capacity.batch_size
        self._batch.set_max_batch_size(self._batch_size)
        self._batch.set_batch_wait_timeout_s(own.capacity.batch_wait_ms / 1000)
        threads = ThreadPoolExecutor(own.capacity.concurrency)
        self._step = own.step(Host(partial(_ask, handles, seconds), self._batched, threads))
        self._model_threads = ThreadPoolExecutor(getattr(self._step, "batches_at_once", 1))

    @serve.batch(max_concurrent_batches=_BATCHES_AT_ONCE)  # type: ignore[untyped-decorator]
    async def _batch(self, items: Any, works: Any) -> Any:
        """A step has only one kind of work."""
        return await asyncio.wrap_future(self._model_threads.submit(each_alone_if_need_be, works[0], items))

    async def _batched(self, work: Callable[[list[Any]], Sequence[Any]], items: Sequence[Any]) -> list[Any]:
        """A request queues one batch's worth at a time, so a small one never waits for the whole of a large one."""
        results: list[Any] = []
        for start in range(0, len(items), self._batch_size):
            own = await asyncio.gather(*(self._batch(item, work) for item in items[start : start + self._batch_size]))
            if refusal := next((result for result in own if isinstance(result, Refusal)), None):
                raise refusal
            results += own
        return results

    async def __call__(self, *arguments: Any) -> Any:
        """An error goes back as a value. Serve would log a raised one, with any text that it quotes."""
        try:
            return await self._step.answer(*arguments)
        except Exception as error:
            return refusal_for(error)


def _waiting_for(plan: DeploymentPlan, application: str) -> list[str]:
    found = serve.status().applications[application].deployments
    needed = [name for name, own in plan.deployments.items() if own.capacity.min_replicas]
    return [name for name in needed if name not in found or not found[name].replica_states.get("RUNNING")]


def http_host() -> str:
    """Where Serve's proxies listen. It has no public way to ask."""
    return str(serve.context._get_global_client().http_config.host)


@serve.ingress()
class Gateway:
    def __init__(self, plan: DeploymentPlan, handles: Mapping[str, Any]) -> None:
        _keep_to_loopback()
        self._plan, self._ask = plan, partial(_ask, handles, plan.settings.limits.seconds)

    def __serve_build_asgi_app__(self) -> Any:
        from sandarbha.serving.http.app import build_api

        access, replica = Access.on(http_host(), self._plan.settings.api_key), serve.get_replica_context()
        waiting_for = partial(_waiting_for, self._plan, replica.app_name)
        return build_api(self._plan, self._ask, access, waiting_for, replica.replica_id.unique_id)
