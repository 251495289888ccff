"""Where a corpus build's time goes, and how busy the machine's cores are meanwhile."""

import argparse
import time
from collections import defaultdict
from tempfile import TemporaryDirectory
from unittest.mock import patch

import psutil

from sandarbha.corpus import build_corpus
from sandarbha.evaluation.tables import text_table
from sandarbha.runtime.stages import StageRunner


class StageClock:
    """Adds up, for each stage of a build, the seconds that pass and the seconds that cores are idle."""

    def __init__(self):
        self.seconds, self.idle_seconds = defaultdict(float), defaultdict(float)
        self._last_time, self._last_idle = time.perf_counter(), psutil.cpu_times().idle

    def charge(self, stage):
        """Add the time since the last call to this stage."""
        now, idle = time.perf_counter(), psutil.cpu_times().idle
        self.seconds[stage] += now - self._last_time
        self.idle_seconds[stage] += idle - self._last_idle
        self._last_time, self._last_idle = now, idle

    def wrap(self, method):
        """Wrap a method of `StageRunner`, so that each call, and the preparation before it, is charged to its label."""

        def timed_method(runner, label, *arguments):
            self.charge(label if self.seconds else "Starting Ray")
            results = method(runner, label, *arguments)
            self.charge(label)
            return results

        return timed_method

    def row(self, name, stages):
        """Return a table row for some stages together: their seconds, share of the build, and use of the cores."""
        seconds = sum(self.seconds[stage] for stage in stages)
        busy = 1 - sum(self.idle_seconds[stage] for stage in stages) / (seconds * psutil.cpu_count())
        return [name, f"{seconds:.1f}", f"{seconds / sum(self.seconds.values()):.0%}", f"{busy:.0%}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    inputs = parser.parse_args().inputs
    clock = StageClock()
    timed_methods = {name: clock.wrap(getattr(StageRunner, name)) for name in ("map", "map_with_model")}
    with TemporaryDirectory() as out, patch.multiple(StageRunner, **timed_methods):
        build_corpus(inputs, out)
        clock.charge("Stopping Ray, and writing")
    rows = [clock.row(stage, [stage]) for stage in clock.seconds] + [clock.row("All", clock.seconds)]
    print(text_table(["stage", "seconds", "share", "core use"], rows))
