"""Everything that depends on Ray's private names. Check each item here before raising Ray's version.

Every command imports this module, so slow imports (Ray, and `unittest.mock` with its asyncio) stay inside functions.
"""

import logging
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any

HEAD_NODE_RESOURCE = "node:__internal_head__"  # only a cluster's head node has it


def is_submitted_job() -> bool:
    """Whether this process was started by `ray job submit`."""
    return "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ


@contextmanager
def single_machine_mode() -> Iterator[None]:
    """Keep a Ray that is started in this block on loopback, with an authentication token of its own."""
    from unittest.mock import patch

    from ray._private import ray_constants
    from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

    # Ray remembers its token for the whole process, but a private Ray's token goes with its temporary home.
    (tokens := AuthenticationTokenLoader.instance()).reset_cache()
    try:
        # The constant is fixed when Ray is imported, which the calling program may have done already.
        with patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False):
            yield
    finally:
        tokens.reset_cache()


def without_monitor_processes() -> AbstractContextManager[object]:
    """Start no autoscaler, API server or log monitor in this block. One machine needs none, and they take seconds."""
    from unittest.mock import DEFAULT, patch

    from ray._private.node import Node

    return patch.multiple(Node, start_monitor=DEFAULT, start_api_server=DEFAULT, start_log_monitor=DEFAULT)


def silence_console_logs() -> None:
    """Keep Ray's libraries off the terminal; they still write their log files. Call it after importing one."""
    for name in ("ray", "ray.data", "ray.train", "ray.tune"):
        for handler in logging.getLogger(name).handlers:
            if "console" in (handler.name or "") or type(handler).__name__ == "PlainRayHandler":
                handler.setLevel(logging.CRITICAL)


def bind_replica_to_loopback() -> None:
    """Make a Serve replica open its gRPC port on loopback. Serve opens it on every address, and has no switch."""
    from ray.serve._private import replica

    listen = replica.add_port_to_grpc_server
    replica.add_port_to_grpc_server = lambda server, address: listen(server, address.replace("[::]", "127.0.0.1"))


@cache
def with_this_nodes_transport(handle: Any) -> Any:
    """Copy a Serve handle, to call by gRPC if this node's environment says so. A handle keeps its maker's choice."""
    from ray.serve._private.constants import RAY_SERVE_USE_GRPC_BY_DEFAULT

    return handle.options(_by_reference=not RAY_SERVE_USE_GRPC_BY_DEFAULT)


def serve_proxy_host() -> str:
    """The address that Serve's proxies listen on. Serve has no public way to ask."""
    from ray.serve.context import _get_global_client

    return str(_get_global_client().http_config.host)


def start_deleting_application(name: str) -> None:
    """Ask Serve to delete an application, without waiting for its replicas to finish their requests."""
    from ray import serve

    serve.delete(name, _blocking=False)


def worker_failure_cause(failure: BaseException) -> BaseException:
    """The exception behind a Ray Train worker's failure. Ray wraps the reason for a death in an internal class."""
    return getattr(failure, "health_check_failure", failure)
