"""Keeping progress messages on the terminal, and Ray's own output in a log file."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout


def show_progress() -> None:
    """Send the library's progress messages to stderr. Call it once, before `native_output_logged`."""
    # Python gets a copy of file descriptor 2, which stays on the terminal when the original is sent to the log.
    sys.stderr = os.fdopen(os.dup(2), "w", buffering=1, encoding="utf-8", errors="backslashreplace")
    log = logging.getLogger("sandarbha")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False


@contextmanager
def native_output_logged() -> Iterator[None]:
    """In this block, send `print` and the process's native stderr to `ray.log` in the user's cache.

    Whatever its logging is set to, Ray's C++ core writes to file descriptor 2, and its Python code prints.
    """
    from sandarbha.files.cache import user_cache_folder

    user_cache_folder().mkdir(parents=True, exist_ok=True)
    with open(user_cache_folder() / "ray.log", "w", encoding="utf-8", buffering=1) as log, redirect_stdout(log):
        os.dup2(log.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(sys.stderr.fileno(), 2)
