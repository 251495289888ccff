"""Progress bars for runs, which read what their first workers write."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import TypeVar

from sandarbha.errors import UserError
from sandarbha.runtime.progress import progress_bars
from sandarbha.training.run import Run
from sandarbha.training.state import RunFolder

Result = TypeVar("Result")


def run_with_progress(runs: Mapping[str, Run], work: Callable[[], Result]) -> Result:
    """`work` gets a thread of its own. In the main one, Ray would take over Ctrl-C and exit as if all were well."""
    outcome: Future[Result] = Future()

    def carry_out() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    steps = {label: run.steps() for label, run in runs.items()}
    for label, run in runs.items():
        run.warn(steps[label])
    threading.Thread(target=carry_out, daemon=True).start()
    with progress_bars() as progress:
        bars = {label: progress.add_task(f"{label:<20}", total=steps[label] or None) for label in runs}
        while not outcome.done():
            wait([outcome], timeout=1)
            for label, run in runs.items():
                with suppress(UserError):  # it has not begun
                    now = RunFolder(run.folder).progress.read_json()
                    progress.update(bars[label], completed=now["step"], description=f"{label}, loss {now['loss']:.3f}")
    return outcome.result()
