"""OCR with Tesseract's models.

By default the models run in this process on batches of lines (see `lstm`), which is quicker than the `tesseract`
program. The program is used for a model whose network `lstm` does not know, and for every model when the environment
has `SANDARBHA_BATCHED_OCR=0`.
"""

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

from sandarbha.documents.ocr.engine import mean_confidence
from sandarbha.documents.ocr.lstm.network import Network
from sandarbha.documents.ocr.lstm.recogniser import ink_columns, read_lines
from sandarbha.documents.ocr.lstm.traineddata import UnsupportedModelError, read_traineddata
from sandarbha.documents.records import WHITE, LineImage, OcrWord, PageError
from sandarbha.errors import UserError
from sandarbha.text.languages import Language
from sandarbha.text.normalisation import with_atomic_chillus

_DOUBTFUL_CONFIDENCE = 80  # a word below this is tried in English too
_ENGLISH_MARGIN, _MIN_ENGLISH_CONFIDENCE = 10, 65  # the English word must be surer by the margin, and fairly sure
_SPACE_EMS = 0.25  # the width of a space between words, which is also the margin that the program gets around a line
_CUT_MARGIN_PX, _CROP_MARGIN_PX = 2, 3  # kept beside a word when it is cut from its line: by its ink, and by its box
# Each image is one line of dark text, and the words come back as a table.
_PROGRAM_OPTIONS = ("--psm", "7", "-c", "tessedit_do_invert=0", "-c", "tessedit_create_tsv=1")
_UNUSED_NON_JOINER = regex.compile(r"\u200c(?![\p{L}\p{M}])")
# In Telugu, Kannada and Malayalam, the digit zero and the anusvara (the nasal sign) are both a small circle.
_ZERO_FOR_ANUSVARA = regex.compile(r"(?<=[\p{L}\p{M}])[ంಂം]?([౦೦൦])[ంಂം]?(?!\d)")
_ANUSVARAS = {"౦": "ం", "೦": "ಂ", "൦": "ം"}


class Installation(NamedTuple):
    """The `tesseract` program on this machine."""

    version: str
    models: frozenset[str]  # such as "kan"
    folder: Path | None  # of the models; Tesseract 4 does not say


@cache
def find_installation() -> Installation:
    """Ask the program for its version and models. Raises UserError if it is not installed."""
    if not shutil.which("tesseract"):
        raise UserError("Tesseract is not installed. Run `apt-get install tesseract-ocr` or `brew install tesseract`.")
    version = subprocess.run(["tesseract", "--version"], capture_output=True, text=True).stdout.splitlines()
    languages = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True).stdout.splitlines()
    folder = regex.search('"(.+)"', "".join(languages[:1]))
    return Installation(version[0], frozenset(languages[1:]), Path(folder[1]) if folder else None)


def _is_batching_on() -> bool:
    return os.environ.get("SANDARBHA_BATCHED_OCR") != "0"


@cache
def _load_network(model: str) -> Network | None:
    """The model loaded into this process, or None if only the program can run it."""
    folder = find_installation().folder
    try:
        return Network(read_traineddata(folder / f"{model}.traineddata")) if folder else None
    except UnsupportedModelError:
        return None


@dataclass(frozen=True)
class Tesseract:
    """The default `OcrEngine`. It reads with the language's model, and tries English on the doubtful words."""

    time_limit_seconds: float = 120  # for one model's pass over one page

    def signature(self, language: Language) -> str:
        """Tesseract's version, the model's size, and whether batching is off, which changes results a little."""
        version, models, folder = find_installation()
        for model in (language.tesseract, "eng"):
            if model not in models:
                raise UserError(
                    f"Tesseract has no {model!r} data, which reading {language.name} needs. "
                    f"Run `apt-get install tesseract-ocr-{model}` or `brew install tesseract-lang`."
                )
        # The fast and the best models have the same names, so only the size tells them apart.
        size = f" {(folder / f'{language.tesseract}.traineddata').stat().st_size}" if folder else ""
        return version + size + ("" if _is_batching_on() else " unbatched")

    def recognise(self, lines: Sequence[LineImage], language: Language, is_sample: bool = False) -> list[list[OcrWord]]:
        """The words of each line, from left to right. A sample is not tried in English."""
        self.signature(language)
        if is_sample:
            return self._read_word_by_word(lines, language.tesseract)
        words = self._read(lines, language.tesseract)
        return words if language.tesseract == "eng" else self._retry_in_english(lines, words)

    def _read_word_by_word(self, lines: Sequence[LineImage], model: str) -> list[list[OcrWord]]:
        """Read a few lines quickly. A batch takes as long as its longest image, so the lines are cut into words."""
        pieces_by_line = [_cut_at_spaces(line) for line in lines]
        words_by_piece = iter(self._read([piece for pieces in pieces_by_line for piece in pieces], model))
        return [[word for _ in pieces for word in next(words_by_piece)] for pieces in pieces_by_line]

    def _retry_in_english(self, lines: Sequence[LineImage], words: list[list[OcrWord]]) -> list[list[OcrWord]]:
        """Read each run of doubtful words again. Indic models lack Latin letters, and `kan+eng` is far slower."""
        runs = [
            (index, is_doubtful, list(run))
            for index, line_words in enumerate(words)
            for is_doubtful, run in groupby(line_words, lambda word: word.confidence < _DOUBTFUL_CONFIDENCE)
        ]
        english = iter(self._read([_crop(lines[index], run) for index, is_doubtful, run in runs if is_doubtful], "eng"))
        merged: list[list[OcrWord]] = [[] for _ in words]
        for index, is_doubtful, run in runs:
            merged[index] += _choose_script(run, next(english)) if is_doubtful else run
        return merged

    def _read(self, lines: Sequence[LineImage], model: str) -> list[list[OcrWord]]:
        if not lines:
            return []
        try:
            network, limit = _load_network(model) if _is_batching_on() else None, self.time_limit_seconds
            words = read_lines(network, lines, limit) if network else _run_program(model, lines, limit)
        except (TimeoutError, subprocess.TimeoutExpired):
            raise PageError(f"Tesseract hit its time limit of {self.time_limit_seconds:g} seconds") from None
        return [[word._replace(text=_fix_spelling(word.text)) for word in line_words] for line_words in words]


def _run_program(model: str, lines: Sequence[LineImage], time_limit_seconds: float) -> list[list[OcrWord]]:
    """Send the lines as the frames of one TIFF, so that the model loads once and Tesseract does no layout."""
    margins = [max(2, round(_SPACE_EMS * line.size)) for line in lines]
    padded = [np.pad(line.pixels, margins[index], constant_values=WHITE) for index, line in enumerate(lines)]
    first_frame, *more_frames = map(Image.fromarray, padded)
    tiff = io.BytesIO()
    first_frame.save(tiff, "TIFF", save_all=True, append_images=more_frames, dpi=(300, 300))
    command = ["tesseract", "stdin", "stdout", "-l", model, *_PROGRAM_OPTIONS]
    env = os.environ | {"OMP_THREAD_LIMIT": "1"}  # its threads spin against each other when several copies run
    process = subprocess.run(command, input=tiff.getvalue(), capture_output=True, timeout=time_limit_seconds, env=env)
    if process.returncode:
        raise PageError(f"Tesseract ended with code {process.returncode}: {process.stderr.decode()[-200:].strip()}")
    words: list[list[OcrWord]] = [[] for _ in lines]
    for row in process.stdout.decode().split("\n")[1:-1]:
        _, frame, *_, left, _, width, _, confidence, text = row.split("\t")
        if text.strip():
            index = int(frame) - 1
            box = lines[index].box
            start = box.left + int(left) - margins[index]
            start, end = (min(max(edge, box.left), box.right) for edge in (start, start + int(width)))
            words[index].append(OcrWord(text, start, end, float(confidence)))
    return words


def _fix_spelling(word: str) -> str:
    """Undo the models' habits: a zero for an anusvara, a non-joiner after a word, and old Malayalam spellings."""
    word = _ZERO_FOR_ANUSVARA.sub(lambda match: _ANUSVARAS[match[1]], word.strip())
    return _UNUSED_NON_JOINER.sub("", with_atomic_chillus(word))


def _cut_at_spaces(line: LineImage) -> list[LineImage]:
    ink_xs = line.box.left + ink_columns(line.pixels)
    cuts = ink_xs[1:][np.diff(ink_xs) > _SPACE_EMS * line.size] - _CUT_MARGIN_PX
    return [line.crop(*edges) for edges in pairwise([line.box.left, *cuts, line.box.right])]


def _crop(line: LineImage, words: list[OcrWord]) -> LineImage:
    return line.crop(words[0].left - _CROP_MARGIN_PX, max(word.right for word in words) + _CROP_MARGIN_PX)


def _choose_script(indic: list[OcrWord], english: list[OcrWord]) -> list[OcrWord]:
    """Choose between two readings of the same ink, separately for each stretch between spaces that both of them see."""
    stretches: list[dict[str, list[OcrWord]]] = []
    stretch_end = -1.0
    tagged = [(word, "indic") for word in indic] + [(word, "english") for word in english]
    for word, script in sorted(tagged, key=lambda pair: pair[0].left):
        if word.left >= stretch_end:
            stretches.append({"indic": [], "english": []})
        stretches[-1][script].append(word)
        stretch_end = max(stretch_end, word.right)
    chosen = []
    for stretch in stretches:
        needed = max(mean_confidence(stretch["indic"]) + _ENGLISH_MARGIN, _MIN_ENGLISH_CONFIDENCE)
        chosen += stretch["english" if mean_confidence(stretch["english"]) > needed else "indic"]
    return chosen
