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


class Clock:
    def __init__(self):
        self.seconds, self.idle = defaultdict(float), defaultdict(float)
        self._last = time.perf_counter(), psutil.cpu_times().idle

    def charge(self, stage):
        """The time since the last call belongs to this stage."""
        (then, idle_then), self._last = self._last, (time.perf_counter(), psutil.cpu_times().idle)
        self.seconds[stage] += self._last[0] - then
        self.idle[stage] += self._last[1] - idle_then

    def timed(self, run):
        def stage(stages, label, *arguments):
            self.charge(label if self.seconds else "Starting Ray")
            results = run(stages, label, *arguments)
            self.charge(label)
            return results

        return stage

    def row(self, name, stages):
        seconds, idle = (sum(own[stage] for stage in stages) for own in (self.seconds, self.idle))
        busy = 1 - idle / (seconds * psutil.cpu_count())
        return [name, f"{seconds:.1f}", f"{seconds / sum(self.seconds.values()):.0%}", f"{busy:.0%}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    inputs, clock = parser.parse_args().inputs, Clock()
    timed = {name: clock.timed(getattr(StageRunner, name)) for name in ("map", "map_with_model")}
    with TemporaryDirectory() as out, patch.multiple(StageRunner, **timed):
        build_corpus(inputs, out)
        clock.charge("Stopping Ray, and writing")
    rows = [clock.row(stage, [stage]) for stage in clock.seconds] + [clock.row("All", clock.seconds)]
    print(text_table(["stage", "seconds", "share", "core use"], rows))
