"""`sandarbha serve` and local Ray clusters, in processes of their own, on loopback."""

import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil

import toy
from sandarbha.runtime.cluster import quiet_environment

BIN = Path(sys.executable).parent
TLS = httpx.create_ssl_context()  # each client would take a while to make its own


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.2)
    return found


def is_ready(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/readyz").is_success


def family(process):
    return [process, *process.children(recursive=True)] if process.is_running() else []


def kill(processes):
    for own in processes:
        with suppress(psutil.NoSuchProcess):
            own.kill()


def titled(process, title):
    for own in family(process):
        with suppress(psutil.Error):
            if title in " ".join(own.cmdline()):
                yield own


class Server:
    def __init__(self, *arguments, **environment):
        self.url, self._said = f"http://127.0.0.1:{(port := free_port())}", tempfile.NamedTemporaryFile()  # noqa: SIM115
        command = toy.command("serve", *arguments, "--port", port)
        self.process = psutil.Popen(command, stderr=self._said, env=os.environ | environment)

    @property
    def said(self):
        return Path(self._said.name).read_text()

    def __enter__(self):
        until(lambda: "Serving at" in self.said or self.process.poll() is not None, 300)
        assert self.process.poll() is None, self.said
        return self

    def stop(self):
        """What is still running 30 seconds after Ctrl-C."""
        started = family(self.process)
        self.process.send_signal(signal.SIGINT)
        alive = psutil.wait_procs(started, timeout=30)[1]
        kill(alive := [own for own in alive if own.status() != psutil.STATUS_ZOMBIE])
        return alive

    def __exit__(self, *_):
        if self.process.is_running():
            self.stop()


@contextmanager
def load(clients, request):
    """Each client makes one request after another. Gives the list of what they return."""
    results, done = [], threading.Event()

    def run():
        with httpx.Client(timeout=120, verify=TLS) as client:
            while not done.is_set():
                try:
                    results.append(request(client))
                except httpx.TransportError as error:
                    results.append(error)

    threads = [threading.Thread(target=run) for _ in range(clients)]
    for thread in threads:
        thread.start()
    try:
        yield results
    finally:
        done.set()
        for thread in threads:
            thread.join()


class LocalCluster:
    """Nodes from `ray start`, as quiet as the product's own Ray. No node can see into `hidden`."""

    def __init__(self, head_cpus=0, hidden=None, cwd=None, **environment):
        self._folder, self._hidden, self._cwd = tempfile.TemporaryDirectory(prefix="ray"), hidden, cwd
        self.address, dashboard, self.nodes = f"127.0.0.1:{(port := free_port())}", free_port(), []
        own = {"RAY_AUTH_TOKEN": secrets.token_hex(16), "PATH": f"{BIN}:{os.environ['PATH']}"}
        own["HF_HOME"] = os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
        self._environment = os.environ | quiet_environment(self._folder.name) | own | environment
        self.dashboard = f"http://127.0.0.1:{dashboard}"
        head = ["--head", f"--port={port}", f"--dashboard-port={dashboard}", f"--temp-dir={self._folder.name}"]
        self._start(*head, f"--num-cpus={head_cpus}", f"--ray-client-server-port={free_port()}")

    def _start(self, *options):
        number, log = len(self.nodes), Path(self._folder.name, f"node-{len(self.nodes)}.log")
        command = [BIN / "ray", "start", "--block", "--node-ip-address=127.0.0.1", "--disable-usage-stats", *options]
        command += ["--object-store-memory=300000000", f"--dashboard-agent-listen-port={free_port()}"]
        command += ["--min-worker-port=0", "--max-worker-port=0"]
        if self._hidden:
            command = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', self._hidden, *command]
        own = {"XDG_CACHE_HOME": f"{self._folder.name}/cache-{number}", "PYTHONUNBUFFERED": "1"}
        with log.open("w") as stream:
            node = psutil.Popen(command, stdout=stream, stderr=stream, env=self._environment | own, cwd=self._cwd)
        self.nodes.append(node)
        until(lambda: "Ray runtime started" in log.read_text() or node.poll() is not None)
        assert node.poll() is None, log.read_text()
        return node

    def add_node(self, cpus=2, gpus=0):
        return self._start(f"--address={self.address}", f"--num-cpus={cpus}", f"--num-gpus={gpus}")

    def run(self, program, *arguments, **options):
        """A command of this environment's, aimed at the cluster."""
        environment = self._environment | {"RAY_ADDRESS": self.address, "RAY_API_SERVER_ADDRESS": self.dashboard}
        environment["RAY_DASHBOARD_ADDRESS"] = self.dashboard
        command = [BIN / program, *map(str, arguments)]
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=900, **options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        kill(started := [own for node in self.nodes for own in family(node)])
        psutil.wait_procs(started, timeout=10)
        self._folder.cleanup()
