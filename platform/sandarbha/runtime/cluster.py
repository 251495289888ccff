"""Joining a Ray cluster, or starting a private Ray that stays on loopback and calls nobody."""

import logging
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import DEFAULT, patch

from sandarbha.errors import UserError

_USER_HOME = "SANDARBHA_USER_HOME"
_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled:",
    # On Linux too: otherwise Ray finds its address by aiming a socket at a public DNS server, and listens there.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_TRAIN_ENABLE_PREEMPTION_WATCHER": "0",  # one process less to start, with no other node to lose
    "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
}
# One machine has no use for these processes, which take seconds to start. Ray has no switch for them.
_IDLE_HELPERS = dict.fromkeys(("start_monitor", "start_api_server", "start_log_monitor"), DEFAULT)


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


def quieten_ray() -> None:
    """Call it after importing one of Ray's libraries. They also write their messages to Ray's log files."""
    for name in ("ray", "ray.data", "ray.train", "ray.tune"):
        for handler in logging.getLogger(name).handlers:
            if "console" in (handler.name or "") or type(handler).__name__ == "PlainRayHandler":
                handler.setLevel(logging.CRITICAL)


def quiet_environment(home: str | os.PathLike[str]) -> dict[str, str]:
    """For the processes of a Ray on one machine. `home` is a folder of their own."""
    # Without this file in its home, Ray asks cloud metadata addresses where it is, whatever the usage flag says.
    Path(home, "ray_bootstrap_config.yaml").write_text("{}")
    return _QUIET | {"HOME": os.fspath(home), _USER_HOME: str(Path.home())}


@contextmanager
def _private_ray(cpus: int | None) -> Iterator[None]:
    with tempfile.TemporaryDirectory(prefix="sandarbha-ray-") as home, _environment(_QUIET):
        import ray
        from ray._private import node, ray_constants
        from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

        # The constant is fixed when Ray is imported, which the calling program may have done already.
        was_cluster, ray_constants.ENABLE_RAY_CLUSTER = ray_constants.ENABLE_RAY_CLUSTER, False
        # Ray remembers its token for the whole process, but this one's goes with its home.
        (tokens := AuthenticationTokenLoader.instance()).reset_cache()
        try:
            with _environment(quiet_environment(home)), patch.multiple(node.Node, **_IDLE_HELPERS):
                ray.init(
                    address="local",
                    num_cpus=cpus,
                    include_dashboard=False,
                    log_to_driver=False,
                    logging_level=logging.ERROR,
                )
            yield
        finally:
            ray.shutdown()
            tokens.reset_cache()
            ray_constants.ENABLE_RAY_CLUSTER = was_cluster


@contextmanager
def _joined_ray(address: str) -> Iterator[None]:
    import ray

    try:
        ray.init(address=address, log_to_driver=False, logging_level=logging.ERROR)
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
