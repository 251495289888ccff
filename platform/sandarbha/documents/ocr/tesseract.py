"""Recognition by Tesseract's models: in this process where their network is known, and else by the program."""

import io
import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex
from PIL import Image

from sandarbha.documents.image.line_detection import Strip
from sandarbha.documents.ocr.engine import Reading, mean_confidence
from sandarbha.documents.ocr.lstm.recogniser import INK, Recogniser
from sandarbha.documents.ocr.lstm.traineddata import OtherNetworkError, read_traineddata
from sandarbha.documents.records import PageError
from sandarbha.errors import UserError
from sandarbha.text.languages import Language
from sandarbha.text.normalisation import with_atomic_chillus

_DOUBTFUL = 80
_IDLE_JOINER = regex.compile(r"\u200c(?![\p{L}\p{M}])")

# Both are a small circle. In each of these scripts the anusvara comes 0x64 code points before the zero.
_ZERO_FOR_ANUSVARA = regex.compile(r"(?<=[\p{L}\p{M}])[ంಂം]?([౦೦൦])[ంಂം]?(?!\d)")


class Installation(NamedTuple):
    version: str
    models: frozenset[str]
    folder: Path | None  # of the models; Tesseract 4 does not say


@cache
def find_installation() -> Installation:
    if not shutil.which("tesseract"):
        raise UserError("Tesseract is not installed. Run `apt-get install tesseract-ocr` or `brew install tesseract`.")
    version, languages = (
        subprocess.run(["tesseract", flag], capture_output=True, text=True, check=False).stdout.splitlines()
        for flag in ("--version", "--list-langs")
    )
    folder = regex.search('"(.+)"', "".join(languages[:1]))
    return Installation(version[0], frozenset(languages[1:]), Path(folder[1]) if folder else None)


@cache
def _recogniser(model: str) -> Recogniser | None:
    folder = find_installation().folder
    try:
        return Recogniser(read_traineddata(folder / f"{model}.traineddata")) if folder else None
    except OtherNetworkError:
        return None


@dataclass(frozen=True)
class Tesseract:
    time_limit_seconds: float = 120

    def signature(self, language: Language) -> str:
        version, models, folder = find_installation()
        for model in (language.tesseract, "eng"):
            if model not in models:
                raise UserError(
                    f"Tesseract has no {model!r} data, which reading {language.name} needs. "
                    f"Run `apt-get install tesseract-ocr-{model}` or `brew install tesseract-lang`."
                )
        # The fast and the best models have the same names.
        return f"{version} {(folder / f'{language.tesseract}.traineddata').stat().st_size}" if folder else version

    def recognise(self, strips: Sequence[Strip], language: Language, *, is_probe: bool = False) -> list[list[Reading]]:
        self.signature(language)
        if is_probe:
            return self._in_pieces(strips, language.tesseract)
        lines = self._run(strips, language.tesseract)
        return lines if language.tesseract == "eng" else self._with_english(strips, lines)

    def _in_pieces(self, strips: Sequence[Strip], model: str) -> list[list[Reading]]:
        """A few lines take as long as the longest of them, so their words are read side by side."""
        pieces = [_cut_at_spaces(strip) for strip in strips]
        found = iter(self._run([piece for own in pieces for piece in own], model))
        return [[word for _ in own for word in next(found)] for own in pieces]

    def _with_english(self, strips: Sequence[Strip], lines: list[list[Reading]]) -> list[list[Reading]]:
        """Indic models have no Latin letters. Trying English on doubtful words alone is far quicker than `kan+eng`."""
        runs = [
            (index, doubtful, list(run))
            for index, line in enumerate(lines)
            for doubtful, run in groupby(line, lambda reading: reading.confidence < _DOUBTFUL)
        ]
        crops = [_crop(strips[index], run) for index, doubtful, run in runs if doubtful]
        retries = iter(self._run(crops, "eng"))
        mended: list[list[Reading]] = [[] for _ in lines]
        for index, doubtful, run in runs:
            mended[index] += _better(run, next(retries)) if doubtful else run
        return mended

    def _run(self, strips: Sequence[Strip], model: str) -> list[list[Reading]]:
        if not strips:
            return []
        try:
            recogniser, limit = _recogniser(model), self.time_limit_seconds
            lines = recogniser.read(strips, limit) if recogniser else self._run_program(strips, model)
        except (TimeoutError, subprocess.TimeoutExpired):
            raise PageError(f"Tesseract hit its time limit of {self.time_limit_seconds:g} seconds") from None
        return [[word._replace(text=_respelt(word.text)) for word in line] for line in lines]

    def _run_program(self, strips: Sequence[Strip], model: str) -> list[list[Reading]]:
        """Each strip is a frame of one TIFF, so the model loads once and Tesseract does no layout of its own."""
        margins = [max(2, round(0.25 * strip.size)) for strip in strips]
        frames = [
            Image.fromarray(np.pad(strip.pixels, margin, constant_values=255))
            for strip, margin in zip(strips, margins, strict=True)
        ]
        tiff = io.BytesIO()
        frames[0].save(tiff, "TIFF", save_all=True, append_images=frames[1:], dpi=(300, 300))
        options = ["-l", model, "--psm", "7", "-c", "tessedit_do_invert=0", "-c", "tessedit_create_tsv=1"]
        done = subprocess.run(
            ["tesseract", "stdin", "stdout", *options],
            input=tiff.getvalue(),
            capture_output=True,
            timeout=self.time_limit_seconds,
            # Tesseract's threads spin against each other when several run at once.
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
            check=False,
        )
        if done.returncode:
            raise PageError(f"Tesseract ended with code {done.returncode}: {done.stderr.decode()[-200:].strip()}")
        lines: list[list[Reading]] = [[] for _ in strips]
        for row in done.stdout.decode().split("\n")[1:-1]:
            _, frame, *_, left, _, width, _, confidence, text = row.split("\t")
            if text.strip():
                index = int(frame) - 1
                box = strips[index].box
                start = box.left + int(left) - margins[index]
                edges = (min(max(edge, box.left), box.right) for edge in (start, start + int(width)))
                lines[index].append(Reading(text, next(edges), next(edges), float(confidence)))
        return lines


def _respelt(word: str) -> str:
    """A page shows no joiners. Tesseract's models add them after a final virama, and spell chillus the old way."""
    word = _ZERO_FOR_ANUSVARA.sub(lambda found: chr(ord(found[1]) - 0x64), word.strip())
    return _IDLE_JOINER.sub("", with_atomic_chillus(word))


def _cut_at_spaces(strip: Strip) -> list[Strip]:
    inked = strip.box.left + np.flatnonzero(strip.pixels.min(axis=0) < INK)
    spaces = inked[1:][np.diff(inked) > 0.25 * strip.size] - 2
    return [strip.between(*edges) for edges in pairwise([strip.box.left, *spaces, strip.box.right])]


def _crop(strip: Strip, run: list[Reading]) -> Strip:
    return strip.between(run[0].left - 3, max(word.right for word in run) + 3)


def _better(indic: list[Reading], english: list[Reading]) -> list[Reading]:
    """Choose between two readings of a run, for each stretch between spaces that both of them see."""
    stretches: list[tuple[list[Reading], list[Reading]]] = []
    reach = -1.0
    for reading, side in sorted([(r, 0) for r in indic] + [(r, 1) for r in english], key=lambda pair: pair[0].left):
        if reading.left >= reach:
            stretches.append(([], []))
        stretches[-1][side].append(reading)
        reach = max(reach, reading.right)
    return [
        reading
        for first, second in stretches
        for reading in (second if mean_confidence(second) > max(mean_confidence(first) + 10, 65) else first)
    ]
