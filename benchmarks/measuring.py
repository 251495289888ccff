"""Timing a command, and watching the memory of all its processes."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

SANDARBHA = (sys.executable, "-m", "sandarbha")


class Cost(NamedTuple):
    """What running a command took."""

    seconds: float
    peak_gb: float  # 0 unless memory was watched


def memory_gb(process):
    """Return the memory of a process and its descendants, as proportional set size: shared pages count once."""
    total = 0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            total += member.memory_full_info().pss
    return total / 1e9


def measure(*command, watch_memory=False):
    """Run a command and return its `Cost`, sampling memory once a second if asked. Exit if it fails."""
    start = time.perf_counter()
    peak_gb = 0.0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        while watch_memory and process.poll() is None:
            peak_gb = max(peak_gb, memory_gb(process))
            time.sleep(1)
        if process.wait():
            sys.exit(f"Failed: {command}")
    return Cost(time.perf_counter() - start, peak_gb)


def score(script, *files):
    """Run a scoring script on some files, and return the JSON that it prints."""
    return json.loads(subprocess.check_output([sys.executable, script, *files]))
