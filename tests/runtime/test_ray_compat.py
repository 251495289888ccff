"""Ray's private names are still there, and what is changed through them is put back. No Ray is started."""

import logging
from unittest.mock import Mock

from sandarbha.runtime import ray_compat


def test_the_names_are_those_of_the_installed_ray(monkeypatch):
    from ray._common.constants import HEAD_NODE_RESOURCE_NAME
    from ray._private.runtime_env.constants import RAY_JOB_CONFIG_JSON_ENV_VAR

    assert ray_compat.HEAD_NODE_RESOURCE == HEAD_NODE_RESOURCE_NAME
    assert not ray_compat.is_submitted_job()
    monkeypatch.setenv(RAY_JOB_CONFIG_JSON_ENV_VAR, "{}")
    assert ray_compat.is_submitted_job()


def test_cluster_mode_is_off_only_inside_the_block(monkeypatch):
    from ray._private import ray_constants

    # The real token cache belongs to any Ray that other tests are sharing.
    monkeypatch.setattr("ray._raylet.AuthenticationTokenLoader", loader := Mock())
    monkeypatch.setattr(ray_constants, "ENABLE_RAY_CLUSTER", True)
    with ray_compat.single_machine_mode():
        assert not ray_constants.ENABLE_RAY_CLUSTER
    assert ray_constants.ENABLE_RAY_CLUSTER
    assert loader.instance().reset_cache.call_count == 2


def test_monitors_are_disabled_only_inside_the_block():
    from ray._private.node import Node

    def starters():
        return {Node.start_monitor, Node.start_api_server, Node.start_log_monitor}

    originals = starters()
    with ray_compat.without_monitor_processes():
        assert starters().isdisjoint(originals)
    assert starters() == originals


def test_rays_console_logs_are_silenced():
    import ray  # noqa: F401

    ray_compat.silence_console_logs()
    assert logging.CRITICAL in [handler.level for handler in logging.getLogger("ray").handlers]


def test_a_replica_asks_for_a_loopback_port(monkeypatch):
    from ray.serve._private import replica

    monkeypatch.setattr(replica, "add_port_to_grpc_server", lambda server, address: address)
    ray_compat.bind_replica_to_loopback()
    assert replica.add_port_to_grpc_server(None, "[::]:0") == "127.0.0.1:0"
