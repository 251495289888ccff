"""Joining a Ray cluster, or starting a private Ray that stays on loopback and calls nobody."""

import logging
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sandarbha.errors import UserError
from sandarbha.runtime.ray_compat import single_machine_mode, without_monitor_processes

_USER_HOME = "SANDARBHA_USER_HOME"
_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled:",
    # On Linux too: otherwise Ray finds its address by aiming a socket at a public DNS server, and listens there.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_TRAIN_ENABLE_PREEMPTION_WATCHER": "0",  # one process less to start, with no other node to lose
    "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
}
_QUIET_DRIVER: dict[str, Any] = {"log_to_driver": False, "logging_level": logging.ERROR}


@contextmanager
def _environment(changes: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in changes}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


def restore_user_home() -> None:
    """Let work in a private Ray find the user's models and cloud keys."""
    if home := os.environ.get(_USER_HOME):
        os.environ["HOME"] = home


def quiet_environment(home: str | os.PathLike[str]) -> dict[str, str]:
    """For the processes of a Ray on one machine. `home` is a folder of their own."""
    # Without this file in its home, Ray asks cloud metadata addresses where it is, whatever the usage flag says.
    Path(home, "ray_bootstrap_config.yaml").write_text("{}")
    return _QUIET | {"HOME": os.fspath(home), _USER_HOME: str(Path.home())}


@contextmanager
def _private_ray(cpus: int | None) -> Iterator[None]:
    with tempfile.TemporaryDirectory(prefix="sandarbha-ray-") as home, _environment(_QUIET):
        import ray

        with single_machine_mode():
            try:
                with _environment(quiet_environment(home)), without_monitor_processes():
                    ray.init(address="local", num_cpus=cpus, include_dashboard=False, **_QUIET_DRIVER)
                yield
            finally:
                ray.shutdown()


@contextmanager
def _joined_ray(address: str) -> Iterator[None]:
    import ray

    try:
        ray.init(address=address, **_QUIET_DRIVER)
    except (ConnectionError, ValueError) as error:
        raise UserError(f"No Ray cluster answers at {address} ({error}). Check RAY_ADDRESS, or unset it.") from error
    try:
        yield
    finally:
        ray.shutdown()


@contextmanager
def ray_session(cpus: int | None = None) -> Iterator[None]:
    """Use the Ray that is running in this process, else the one at RAY_ADDRESS, else a private one."""
    address = os.environ.get("RAY_ADDRESS", "local") or "local"
    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        yield
    elif address != "local":
        with _joined_ray(address):
            yield
    else:
        if cpus and cpus > (cores := os.cpu_count() or 1):
            raise UserError(f"{cpus} CPUs were asked for, but this machine has {cores}. Ask for fewer.")
        with _private_ray(cpus):
            yield
