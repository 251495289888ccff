"""Reading one page: the text layer where it is sound, and OCR for the rest of the ink."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sandarbha.documents.image.line_detection import Strip, find_strips
from sandarbha.documents.image.preprocess import Pixels, Surface, find_surface, find_turn, turn
from sandarbha.documents.layout.columns import find_columns
from sandarbha.documents.layout.paragraphs import find_blocks
from sandarbha.documents.ocr.engine import OcrEngine, Reading, mean_confidence
from sandarbha.documents.records import Box, Method, Page, Word
from sandarbha.documents.sources.page_files import PageFile
from sandarbha.documents.text_layer.validation import unsound_fonts
from sandarbha.text.languages import Language
from sandarbha.text.normalisation import match_key

_UPRIGHT_CONFIDENCE = 75


@dataclass(frozen=True)
class _View:
    """A page turned one way."""

    surface: Surface
    to_original: Pixels

    @classmethod
    def of(cls, image: Pixels, degrees: float) -> "_View":
        turned, to_original = turn(image, degrees)
        return cls(find_surface(turned), to_original)

    @cached_property
    def strips(self) -> list[Strip]:
        return find_strips(self.surface)


def _untyped_strips(surface: Surface, words: Sequence[Word]) -> list[Strip]:
    paper = surface.paper.copy()
    for word in words:
        left, right = word.left - 0.25 * word.size, word.right + 0.25 * word.size
        top, bottom = word.baseline - 1.1 * word.size, word.baseline + 0.7 * word.size
        paper[max(0, int(top)) : max(0, int(bottom)), max(0, int(left)) : max(0, int(right))] = 255
    return find_strips(replace(surface, paper=paper))


def _has_ink(paper: Pixels, word: Word) -> bool:
    left, top, right, bottom = (max(0, int(edge)) for edge in word.box)
    reach = int(0.3 * word.size) + 1
    return bool((paper[max(0, top - reach) : bottom + reach, left : right + 1] < 235).any())


def _sound_words(surface: Surface, typed: list[Word], engine: OcrEngine, language: Language) -> tuple[list[Word], str]:
    faults = unsound_fonts(typed, surface.paper, engine, language)
    sound = [word for word in typed if word.font not in faults]
    if not faults:
        return sound, ""
    worst = max(faults, key=lambda font: sum(word.font == font for word in typed))
    return sound if len(sound) > 0.8 * len(typed) else [], faults[worst]


def _may_be_text(strip: Strip, surface: Surface) -> bool:
    if strip.is_bullet or strip.box.height < 15 or strip.stroke > 0.3 * strip.size:
        return False
    if surface.is_on_picture(strip.box):
        return strip.marks > 3 and strip.box.width > 3 * strip.box.height and strip.stroke < 0.2 * strip.size
    return strip.size < 150 or (strip.marks > 2 and strip.box.width > 2 * strip.box.height)


def _fitted_to_ink(strip: Strip, readings: Sequence[Reading]) -> list[Word]:
    """An engine's word boxes are rough, and it may read a dash into a wide space. Either would hide a gutter."""
    inked = strip.box.left + np.flatnonzero(strip.pixels.min(axis=0) < 160)
    readings = [r for r in readings if match_key(r.text) or ((inked > r.left + 2) & (inked < r.right - 2)).any()]
    if not (readings and len(inked)):
        return []
    edges = [inked[0]]
    for before, after in pairwise(readings):
        start, end = (before.left + 2 * before.right) / 3, (2 * after.left + after.right) / 3
        gaps = np.diff(inked) * ((inked[1:] > start) & (inked[:-1] < end) & (inked[:-1] >= edges[-1]))
        edges += inked[gaps.argmax() :][:2].tolist() if gaps.any() else [max(before.right, edges[-1])] * 2
    edges.append(max(inked[-1], edges[-1]))
    return [
        strip.word(reading.text, float(left), float(right) + 1)
        for reading, left, right in zip(readings, edges[::2], edges[1::2], strict=True)
    ]


def _are_neighbours(one: Word, other: Word) -> bool:
    is_near = (
        abs(one.baseline - other.baseline) < 2.2 * other.size and one.left < other.right and other.left < one.right
    )
    return is_near and 0.75 < one.size / other.size < 1.33 and 0.75 < one.stroke / other.stroke < 1.33


def _needed_confidence(letters: int, on_picture: bool) -> float:
    """Dirt and the shapes in pictures read as a few letters, so those need more."""
    needed = 70 if letters < 3 else 50 if letters < 8 else 25
    return min(needed + 35, 92) if on_picture else needed


class _Recognised(NamedTuple):
    words: list[Word]
    unreadable: list[Word]  # of strips that do not read as text; specks give none
    confidence: float | None


def _recognise(strips: list[Strip], surface: Surface, engine: OcrEngine, language: Language) -> _Recognised:
    words = [strip.word("•", strip.box.left, strip.box.right) for strip in strips if strip.is_bullet]
    strips = [strip for strip in strips if _may_be_text(strip, surface)]
    doubtful, judged = [], []
    for strip, readings in zip(strips, engine.recognise(strips, language), strict=True):
        letters = len(match_key("".join(reading.text for reading in readings)))
        on_picture = surface.is_on_picture(strip.box)
        found = _fitted_to_ink(strip, readings)
        judged += readings if letters >= 8 and not on_picture else []
        if letters and mean_confidence(readings) >= _needed_confidence(letters, on_picture):
            words += found
        elif letters >= 3 and found and not on_picture:
            doubtful.append(found)
    # Tesseract has little confidence in a lone name, which justified text often gives a strip of its own.
    unreadable: list[Word] = []
    for found, is_text in [(found, any(_are_neighbours(found[0], word) for word in words)) for found in doubtful]:
        (words if is_text else unreadable).extend(found)
    return _Recognised(words, unreadable, round(mean_confidence(judged), 1) if len(judged) > 20 else None)


def _read_upright(image: Pixels, engine: OcrEngine, language: Language) -> tuple[_View, _Recognised]:
    """Geometry levels the lines, but only recognition can tell up from down."""

    def confidence(view: _View) -> float:
        longest = sorted(view.strips, key=lambda strip: -strip.box.width / strip.size)[:5]
        return mean_confidence([word for line in engine.recognise(longest, language) for word in line])

    degrees = find_turn(image)
    view = _View.of(image, degrees)
    read = _recognise(view.strips, view.surface, engine, language)
    if view.strips and (read.confidence or 0) < _UPRIGHT_CONFIDENCE:
        flipped = _View.of(image, degrees + 180)
        if confidence(flipped) > confidence(view) + (5 if abs(degrees) < 45 else 0):
            return flipped, _recognise(flipped.strips, flipped.surface, engine, language)
    return view, read


def _without_stray_bullets(words: list[Word]) -> list[Word]:
    """A bullet stands just before a word and takes its measures. Any other dot is dirt or decoration."""
    texts = [word for word in words if word.text != "•"]
    for dot in (word for word in words if word.text == "•"):
        level = [word for word in texts if abs(word.baseline - dot.baseline) < 0.5 * word.size]
        after = [word for word in level if 0 < word.left - dot.right < 3 * word.size]
        if after and not any(-word.size < dot.left - word.right < word.size for word in level):
            texts.append(replace(after[0], text="•", left=dot.left, right=dot.right))
    return texts


def read_page(pages: PageFile, number: int, language: Language, engine: OcrEngine, use_layer: bool = True) -> Page:
    image = pages.draw(number)
    height, width = image.shape
    typed, reason = pages.layer(number, width) if use_layer else ([], "OCR was asked for")
    view = None
    if typed:
        view = _View.of(image, 0)
        typed = [word for word in typed if _has_ink(view.surface.paper, word)]
        typed, reason = (
            _sound_words(view.surface, typed, engine, language) if typed else ([], "its text layer is hidden")
        )
    strips = _untyped_strips(view.surface, typed) if view and typed else []
    if view is None or not typed or sum(strip.box.width > 8 * strip.size for strip in strips) > len(typed) / 3:
        # A scan may be askew under a typed header, so it is read whole.
        reason = reason or "most of its print is not in its text layer"
        (view, read), typed = _read_upright(image, engine, language), []
    else:
        read = _recognise(strips, view.surface, engine, language)
    recognised, unreadable, confidence = read
    method: Method = "ocr" if not typed else "layer+ocr" if any(word.text != "•" for word in recognised) else "layer"
    if method == "layer+ocr":
        reason = reason or "some of its print is not in its text layer"

    def on_page(box: Box) -> Box:
        corners = np.array([(x, y, 1) for x in box[::2] for y in box[1::2]]) @ view.to_original.T / (width, height)
        return Box(*np.clip([*corners.min(axis=0), *corners.max(axis=0)], 0, 1).round(4).tolist())

    blocks, junk = (
        find_blocks(find_columns(words, panels), len(view.surface.paper), on_page)
        for words, panels in ((_without_stray_bullets(typed + recognised), view.surface.panels), (unreadable, []))
    )
    return Page(number, method, reason, blocks, junk, confidence)
