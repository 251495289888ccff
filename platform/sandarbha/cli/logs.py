"""What goes to the terminal, and what to a log file."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout


def show_progress() -> None:
    # Python gets a stderr of its own, which stays on the terminal when the process's is sent elsewhere.
    sys.stderr = os.fdopen(os.dup(2), "w", buffering=1, encoding="utf-8", errors="backslashreplace")
    log = logging.getLogger("sandarbha")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False


@contextmanager
def native_output_logged() -> Iterator[None]:
    """Ray's C++ core writes to the process's stderr, whatever its logging is set to. Its Python prints."""
    from sandarbha.files.cache import user_cache_folder

    user_cache_folder().mkdir(parents=True, exist_ok=True)
    with open(user_cache_folder() / "ray.log", "w", encoding="utf-8", buffering=1) as log, redirect_stdout(log):
        os.dup2(log.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(sys.stderr.fileno(), 2)
