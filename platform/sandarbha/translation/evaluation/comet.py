"""COMET, in an environment of its own: it needs older transformers and NumPy than Sandarbha does."""

import json
import logging
import os
import sys
import tempfile
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import filelock
import numpy as np

from sandarbha.evaluation.metric import MeanMetric, Statistics
from sandarbha.files.cache import user_cache_folder
from sandarbha.files.digest import digest
from sandarbha.runtime.programs import run_program

log = logging.getLogger(__name__)

COMET = "unbabel-comet==2.2.7"


def _run(failure: str, *command: object) -> None:
    outside = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    run_program(failure, *command, environment=outside)


def comet_python() -> Path:
    requirements = (COMET, "setuptools<81", f"torch=={version('torch').partition('+')[0]}")
    folder = user_cache_folder() / "comet" / digest(requirements, sys.version_info[:2])
    python, ready = folder / "bin" / "python", folder / "ready"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(f"{folder}.lock"):
        if not (ready.exists() and python.exists()):
            log.info("Installing COMET in %s. This happens once, and takes some minutes.", folder)
            _run("COMET's environment could not be made", sys.executable, "-m", "venv", "--clear", folder)
            _run("COMET could not be installed", python, "-m", "pip", "install", "--quiet", *requirements)
            ready.touch()
    return python


class Comet(MeanMetric):
    def __init__(self, sources: Sequence[str], references: Sequence[str], checkpoint: str) -> None:
        self._sources, self._references, self._checkpoint = sources, references, checkpoint
        self._python = comet_python()
        self.signature = f"model:{checkpoint}|{COMET.replace('==', ':')}"

    def statistics(self, hypotheses: Sequence[str]) -> Statistics:
        sides = zip(self._sources, hypotheses, self._references, strict=True)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "segments.json")
            file.write_text(json.dumps([{"src": source, "mt": own, "ref": wanted} for source, own, wanted in sides]))
            worker = Path(__file__).with_name("comet_worker.py")
            # -P, or this folder's comet.py would hide the package.
            _run(f"COMET did not run {self._checkpoint!r}", self._python, "-P", worker, self._checkpoint, file)
            result = json.loads(file.read_text())
        if result["cut"]:
            log.warning("COMET read only the first %d tokens of %d long texts.", result["limit"], result["cut"])
        return np.array([(score, 1) for score in result["scores"]], np.float64)
