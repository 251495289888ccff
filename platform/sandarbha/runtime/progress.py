"""Progress bars, on stderr."""

import logging

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

log = logging.getLogger(__name__)


def progress_bars(shown: bool = True) -> Progress:
    """Make a rich progress display. It stays hidden unless the package logs at INFO, as it does on the command line."""
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    hidden = not (shown and log.isEnabledFor(logging.INFO))
    return Progress(*columns, console=Console(stderr=True), disable=hidden, redirect_stdout=False)
