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

from sandarbha.runtime.cluster import quiet_environment
from tests.support import ROOT, toy

BIN = Path(sys.executable).parent
TLS = httpx.create_ssl_context()  # each client would take a while to make its own
# `ray start` adds no node to a Ray that is kept to loopback, so this does as `ray.cluster_utils` does.
WORKER_NODE = """
import signal, sys
from ray._private.node import Node
from ray._private.parameter import RayParams
ports = dict(min_worker_port=0, max_worker_port=0, dashboard_agent_listen_port=0, object_store_memory=300_000_000)
size = dict(num_cpus=int(sys.argv[2]), num_gpus=int(sys.argv[3]))
node = Node(RayParams(gcs_address=sys.argv[1], node_ip_address="127.0.0.1", **size, **ports), head=False)
print("Ray runtime started")
signal.pause()
"""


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
    """A head and its workers, as quiet as the product's own Ray. No worker can see into `hidden`."""

    def __init__(self, head_cpus=0, hidden=None, **environment):
        self._folder, self._hidden = tempfile.TemporaryDirectory(prefix="ray"), hidden
        self.address, dashboard, self.nodes = f"127.0.0.1:{(port := free_port())}", free_port(), []
        own = {"RAY_AUTH_TOKEN": secrets.token_hex(16), "PATH": f"{BIN}:{os.environ['PATH']}"}
        own["HF_HOME"] = os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
        self._environment = os.environ | quiet_environment(self._folder.name) | own | environment
        self.dashboard = f"http://127.0.0.1:{dashboard}"
        head = ["--head", f"--port={port}", f"--dashboard-port={dashboard}", f"--temp-dir={self._folder.name}"]
        head += [f"--num-cpus={head_cpus}", f"--ray-client-server-port={free_port()}", "--node-ip-address=127.0.0.1"]
        head += ["--object-store-memory=300000000", f"--dashboard-agent-listen-port={free_port()}"]
        self._start([BIN / "ray", "start", "--block", "--disable-usage-stats", *head])

    def _start(self, command):
        number, log = len(self.nodes), Path(self._folder.name, f"node-{len(self.nodes)}.log")
        if self._hidden and self.nodes:
            # Each node unpacks a job's files for itself, and would remove another's from a folder that they shared.
            (unpacked := Path(self._folder.name, "session_latest/runtime_resources")).mkdir(exist_ok=True)
            hide = 'mount -t tmpfs none "$0" && mount -t tmpfs none "$1" && shift && exec "$@"'
            command = ["unshare", "-rm", "sh", "-c", hide, self._hidden, unpacked, *command]
        own = {"XDG_CACHE_HOME": f"{self._folder.name}/cache-{number}", "PYTHONUNBUFFERED": "1"}
        with log.open("w") as stream:
            node = psutil.Popen(
                command, stdout=stream, stderr=stream, env=self._environment | own, cwd=self._folder.name
            )
        self.nodes.append(node)
        until(lambda: "Ray runtime started" in log.read_text() or node.poll() is not None)
        assert node.poll() is None, log.read_text()
        return node

    def add_node(self, cpus=2, gpus=0):
        return self._start([sys.executable, "-c", WORKER_NODE, self.address, str(cpus), str(gpus)])

    def run(self, program, *arguments, **options):
        """A command of this environment's, aimed at the cluster."""
        environment = self._environment | {"RAY_ADDRESS": self.address, "RAY_API_SERVER_ADDRESS": self.dashboard}
        environment["RAY_DASHBOARD_ADDRESS"] = self.dashboard
        command = [BIN / program, *map(str, arguments)]
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=900, **options)

    def submit(self, name, *command):
        """As docs/cluster.md does, from the checkout."""
        options = ["--no-wait", "--submission-id", name, "--runtime-env", "jobs/runtime-env.yaml"]
        done = self.run("ray", "job", "submit", *options, "--", *command, cwd=ROOT)
        assert done.returncode == 0, done.stdout + done.stderr

    def job(self, name, part=""):
        """Its record or, with the part `logs`, its output."""
        token = {"Authorization": f"Bearer {self._environment['RAY_AUTH_TOKEN']}"}
        return httpx.get(f"{self.dashboard}/api/jobs/{name}/{part}".rstrip("/"), headers=token, timeout=60).json()

    def ending(self, name):
        until(lambda: self.job(name)["status"] in ("SUCCEEDED", "FAILED"), 900)
        return self.job(name)["status"], self.job(name, "logs")["logs"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        kill(started := [own for node in self.nodes for own in family(node)])
        psutil.wait_procs(started, timeout=10)
        self._folder.cleanup()
