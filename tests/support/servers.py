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

POLL_SECONDS = 0.2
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
    """Return a loopback port that nothing listens on just now."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def until(condition, seconds=180):
    """Poll `condition` until it gives something true, and return that. Fail if it takes too long."""
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(POLL_SECONDS)
    return outcome


def is_ready(url):
    """Whether a server answers at this URL, and has all its replicas."""
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/readyz", verify=TLS).is_success


def family(process):
    """List a process and all its descendants, or nothing if it has ended."""
    return [process, *process.children(recursive=True)] if process.is_running() else []


def kill(processes):
    """Send SIGKILL to those of these processes that still exist."""
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def titled(process, title):
    """Yield the members of a process's family that have `title` in their command line."""
    for member in family(process):
        with suppress(psutil.Error):
            if title in " ".join(member.cmdline()):
                yield member


class Server:
    """`sandarbha serve` on a free port. Entering it waits until it serves, and leaving stops it."""

    def __init__(self, *arguments, **environment):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self._stderr_file = tempfile.NamedTemporaryFile()  # noqa: SIM115
        command = toy.command("serve", *arguments, "--port", port)
        self.process = psutil.Popen(command, stderr=self._stderr_file, env=os.environ | environment)

    @property
    def stderr(self):
        """All that the server has written to stderr so far."""
        return Path(self._stderr_file.name).read_text()

    def __enter__(self):
        until(lambda: "Serving at" in self.stderr or self.process.poll() is not None, 300)
        assert self.process.poll() is None, self.stderr
        return self

    def stop(self):
        """Send Ctrl-C. Kill and return the processes that still run 30 seconds later."""
        started = family(self.process)
        self.process.send_signal(signal.SIGINT)
        _, unreaped = psutil.wait_procs(started, timeout=30)
        survivors = [process for process in unreaped if process.status() != psutil.STATUS_ZOMBIE]
        kill(survivors)
        return survivors

    def __exit__(self, *_):
        if self.process.is_running():
            self.stop()


@contextmanager
def load(clients, request):
    """During the block, each of `clients` threads calls `request(client)` again and again. Yields their results."""
    results, stop = [], threading.Event()

    def run():
        with httpx.Client(timeout=120, verify=TLS) as client:
            while not stop.is_set():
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
        stop.set()
        for thread in threads:
            thread.join()


class LocalCluster:
    """A Ray head and its workers, kept to loopback like the product's private Ray. No worker can see into `hidden`."""

    def __init__(self, head_cpus=0, hidden=None, **environment):
        self._folder, self._hidden = tempfile.TemporaryDirectory(prefix="ray"), hidden
        port, dashboard = free_port(), free_port()
        self.address, self.nodes = f"127.0.0.1:{port}", []
        variables = {"RAY_AUTH_TOKEN": secrets.token_hex(16), "PATH": f"{BIN}:{os.environ['PATH']}"}
        variables["HF_HOME"] = os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
        self._environment = os.environ | quiet_environment(self._folder.name) | variables | environment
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
        environment = self._environment | {
            "XDG_CACHE_HOME": f"{self._folder.name}/cache-{number}",
            "PYTHONUNBUFFERED": "1",
        }
        with log.open("w") as stream:
            node = psutil.Popen(command, stdout=stream, stderr=stream, env=environment, cwd=self._folder.name)
        self.nodes.append(node)
        until(lambda: "Ray runtime started" in log.read_text() or node.poll() is not None)
        assert node.poll() is None, log.read_text()
        return node

    def add_node(self, cpus=2, gpus=0):
        """Start a worker node that claims these resources, and return its process."""
        return self._start([sys.executable, "-c", WORKER_NODE, self.address, str(cpus), str(gpus)])

    def run(self, program, *arguments, **options):
        """Run one of this environment's programs, such as `ray` or `serve`, against the cluster."""
        environment = self._environment | {"RAY_ADDRESS": self.address, "RAY_API_SERVER_ADDRESS": self.dashboard}
        environment["RAY_DASHBOARD_ADDRESS"] = self.dashboard
        command = [BIN / program, *map(str, arguments)]
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=900, **options)

    def submit(self, name, *command):
        """Submit a job from the checkout, as the manual does, without waiting for it."""
        options = ["--no-wait", "--submission-id", name, "--runtime-env", "jobs/runtime-env.yaml"]
        process = self.run("ray", "job", "submit", *options, "--", *command, cwd=ROOT)
        assert process.returncode == 0, process.stdout + process.stderr

    def job(self, name, part=""):
        """Fetch a job's record or, with the part `logs`, its output."""
        token = {"Authorization": f"Bearer {self._environment['RAY_AUTH_TOKEN']}"}
        return httpx.get(f"{self.dashboard}/api/jobs/{name}/{part}".rstrip("/"), headers=token, timeout=60).json()

    def wait_for_job(self, name):
        """Wait until a job ends, and return its status and its output."""
        until(lambda: self.job(name)["status"] in ("SUCCEEDED", "FAILED"), 900)
        return self.job(name)["status"], self.job(name, "logs")["logs"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        kill(started := [process for node in self.nodes for process in family(node)])
        psutil.wait_procs(started, timeout=10)
        self._folder.cleanup()
