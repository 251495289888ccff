"""Joining a Ray cluster, or starting a private Ray, which listens only on loopback and makes no outside calls."""

import logging
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sandarbha.errors import UserError, first_line
from sandarbha.runtime.devices import choose_device, hide_gpus
from sandarbha.runtime.ray_compat import single_machine_mode, without_monitor_processes

_USER_HOME = "SANDARBHA_USER_HOME"  # tells a private Ray's processes where the real home folder is
_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled:",
    # On Linux too: otherwise Ray finds its address by aiming a socket at a public DNS server, and listens there.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_TRAIN_ENABLE_PREEMPTION_WATCHER": "0",  # one process less to start, with no other node to lose
    "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
}
# Huge pages spare workers the page faults of their many large arrays, which cost a sixth of a scan's time.
_HUGE_PAGES = {"GLIBC_TUNABLES": os.environ.get("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1")}
_QUIET_DRIVER: dict[str, Any] = {"log_to_driver": False, "logging_level": logging.ERROR}


@contextmanager
def _environment(changes: Mapping[str, str]) -> Iterator[None]:
    """Set environment variables for a block. Unlike `patch.dict`, this keeps the others that Ray sets meanwhile."""
    before = {name: os.environ[name] for name in changes if name in os.environ}
    os.environ.update(changes)
    try:
        yield
    finally:
        os.environ.update(before)
        for name in changes.keys() - before:
            del os.environ[name]


def prepare_worker() -> None:
    """Call this first in a Ray worker.

    It undoes a private Ray's change of HOME, so that the user's models and cloud keys are found. And it hides the
    node's GPUs from a worker that reserved none, which Ray does not do.
    """
    import ray

    if home := os.environ.get(_USER_HOME):
        os.environ["HOME"] = home
    if not ray.get_runtime_context().get_accelerator_ids().get("GPU"):
        hide_gpus()


def quiet_environment(home: str | os.PathLike[str]) -> dict[str, str]:
    """The environment variables that keep a one-machine Ray private. `home` is a scratch folder to be its HOME."""
    # Without this file in its home, Ray asks cloud metadata addresses where it is, whatever the usage flag says.
    Path(home, "ray_bootstrap_config.yaml").write_text("{}")
    return _QUIET | {"HOME": os.fspath(home), _USER_HOME: str(Path.home())}


def _start_ray(cpus: int | None, gpus: int | None) -> None:
    import ray

    try:
        ray.init(address="local", num_cpus=cpus, num_gpus=gpus, include_dashboard=False, **_QUIET_DRIVER)
    except Exception as error:  # Ray raises several kinds when its processes are too slow to start, and some bare ones
        raise UserError(
            f"Ray did not start ({first_line(error)}). The machine may be too busy, or short of memory or of space "
            "in /tmp. Run the command again. Ray's own logs are in /tmp/ray/session_latest/logs."
        ) from error


@contextmanager
def _private_ray(cpus: int | None, variables: Mapping[str, str]) -> Iterator[None]:
    if cpus and cpus > (cores := os.cpu_count() or 1):
        raise UserError(f"{cpus} CPUs were asked for, but this machine has {cores}. Ask for fewer.")
    gpus = None if choose_device("torch") == "cuda" else 0  # Ray would count those that torch cannot use too
    with tempfile.TemporaryDirectory(prefix="sandarbha-ray-") as home, _environment(_QUIET):
        import ray

        with single_machine_mode():
            try:
                defaults = {name: os.environ.get(name, value) for name, value in variables.items()}
                with _environment(defaults | quiet_environment(home) | _HUGE_PAGES), without_monitor_processes():
                    _start_ray(cpus, gpus)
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


def is_ray_running() -> bool:
    """Whether this process has started or joined a Ray."""
    return "ray" in sys.modules and bool(sys.modules["ray"].is_initialized())


@contextmanager
def ray_session(cpus: int | None = None, variables: Mapping[str, str] | None = None) -> Iterator[None]:
    """Have Ray for a block: the one running in this process, else the one at RAY_ADDRESS, else a private one.

    Only a private Ray is sized by `cpus`, and gives its processes those environment `variables` that the user has not
    set. A Ray that was already running is left running.
    """
    address = os.environ.get("RAY_ADDRESS") or "local"
    if is_ray_running():
        yield
    else:
        with _private_ray(cpus, variables or {}) if address == "local" else _joined_ray(address):
            yield
