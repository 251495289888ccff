"""Check that a text layer says what the page shows.

Many Indian-language PDFs draw the right glyphs but map them to the wrong characters. Such errors come with a font, so
each font is judged separately, by two tests: its words must obey their script's spelling rules, and must agree with OCR
of a sample of its lines.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from rapidfuzz import fuzz

from sandarbha.documents.image.line_detection import find_lines
from sandarbha.documents.image.preprocess import PreprocessedPage
from sandarbha.documents.ocr.engine import OcrEngine
from sandarbha.documents.records import Box, LineImage, Pixels, TextLayer, Word
from sandarbha.text.languages import Language
from sandarbha.text.normalisation import match_key
from sandarbha.text.scripts import is_malformed

_LayerLine = list[Word]
_SAME_BASELINE_PX = 4  # about a point


def _layer_lines(words: Sequence[Word]) -> list[_LayerLine]:
    """Group the words that follow each other on a baseline, less than an em apart."""
    lines: list[_LayerLine] = []
    for word in sorted(words, key=lambda word: (round(word.baseline / _SAME_BASELINE_PX), word.left)):
        last = lines[-1][-1] if lines else None
        if last and abs(word.baseline - last.baseline) < _SAME_BASELINE_PX and abs(word.left - last.right) < word.size:
            lines[-1].append(word)
        else:
            lines.append([word])
    return lines


# A line's print is sought this far beside it, and above and below its baseline, so that no vowel sign is cut.
_BESIDE_EMS, _ABOVE_EMS, _BELOW_EMS = 0.25, 1.3, 0.9


def _line_image(page: PreprocessedPage, line: _LayerLine) -> LineImage | None:
    """The print under a line of the layer, without its neighbours' ink, or None if there is none."""
    size, baseline = max(word.size for word in line), line[0].baseline
    left, right = line[0].left - _BESIDE_EMS * size, line[-1].right + _BESIDE_EMS * size
    rows, columns = Box(left, baseline - _ABOVE_EMS * size, right, baseline + _BELOW_EMS * size).window
    crop = replace(page, pixels=page.pixels[rows, columns], pictures=np.zeros((1, 1), bool))
    images = find_lines(crop) if crop.pixels.size else []
    level = [image for image in images if abs(rows.start + image.baseline - baseline) < size / 2]
    return max(level, key=lambda image: image.box.width, default=None)


_MIN_LETTERS = 3  # anything shorter may match by accident
_SURE_CONFIDENCE = 85  # only words that OCR is this sure of count against the layer
# A line that is less alike than this, out of 100, is strong evidence, and its words count so many times.
_UNRELATED_SCORE, _UNRELATED_WEIGHT = 45, 3


def _compare_with_ocr(
    samples: dict[str, list[_LayerLine]], page: PreprocessedPage, engine: OcrEngine, language: Language
) -> dict[str, tuple[int, int]]:
    """For each font, how many of the words that OCR is sure of in its sample are not in the layer, and of how many."""
    lines = [(font, line, image) for font in samples for line in samples[font] if (image := _line_image(page, line))]
    counts = dict.fromkeys(samples, (0, 0))
    recognised = engine.recognise([image for _, _, image in lines], language, is_sample=True)
    for (font, layer_words, _), ocr_words in zip(lines, recognised, strict=True):
        layer_text, ocr_text = ("".join(match_key(word.text) for word in words) for words in (layer_words, ocr_words))
        keys = [match_key(word.text) for word in ocr_words if word.confidence >= _SURE_CONFIDENCE]
        sure = [key for key in keys if len(key) >= _MIN_LETTERS]
        wrong = sum(key not in layer_text for key in sure)
        weight = _UNRELATED_WEIGHT if wrong and fuzz.partial_ratio(layer_text, ocr_text) < _UNRELATED_SCORE else 1
        counts[font] = (counts[font][0] + weight * wrong, counts[font][1] + weight * len(sure))
    return counts


_MAX_MALFORMED_SHARE = 0.03  # of a font's words, which allows for a few misprints


def _misspelt_fonts(words: Sequence[Word]) -> dict[str, str]:
    """The fonts with too many words that break their script's spelling rules, each with the reason to give."""
    totals = Counter(word.font for word in words)
    malformed = Counter(word.font for word in words if is_malformed(word.text))
    fonts = [font for font in totals if malformed[font] > _MAX_MALFORMED_SHARE * totals[font]]
    reason = "{} of {} words in its text layer break the script's spelling rules"
    return {font: reason.format(malformed[font], totals[font]) for font in fonts}


def _longest_lines(lines: list[_LayerLine], font: str) -> list[_LayerLine]:
    """The lines that have enough letters in a font to test it, those with the most first."""

    def letters(line: _LayerLine) -> int:
        return sum(len(match_key(word.text)) for word in line if word.font == font)

    return sorted((line for line in lines if letters(line) >= _MIN_LETTERS), key=letters, reverse=True)


# OCR is slow, so it reads a few lines of each font, and more only if over the first share of their sure words are
# wrong. Over the second share, the font is rejected.
_FIRST_SAMPLE_LINES, _FULL_SAMPLE_LINES = 2, 12
_DOUBTFUL_SHARE, _REJECTED_SHARE = 0.15, 0.3
_MIN_WORDS = 3  # fewer sure words do not clear a font, and fewer wrong ones do not reject it


def _bad_fonts(words: Sequence[Word], page: PreprocessedPage, engine: OcrEngine, language: Language) -> dict[str, str]:
    """The fonts whose text cannot be trusted, each with the reason."""
    lines, reasons = _layer_lines(words), _misspelt_fonts(words)
    by_font = {font: _longest_lines(lines, font) for font in sorted({word.font for word in words} - reasons.keys())}
    first = _compare_with_ocr({font: by_font[font][:_FIRST_SAMPLE_LINES] for font in by_font}, page, engine, language)
    doubtful = [font for font, (wrong, sure) in first.items() if wrong > _DOUBTFUL_SHARE * sure or sure < _MIN_WORDS]
    more_lines = {font: by_font[font][_FIRST_SAMPLE_LINES:_FULL_SAMPLE_LINES] for font in doubtful}
    for font, counts in _compare_with_ocr(more_lines, page, engine, language).items():
        wrong, sure = np.add(first[font], counts)
        if wrong >= _MIN_WORDS and wrong > _REJECTED_SHARE * sure:
            reasons[font] = "its text layer disagrees with OCR of a sample of lines"
    return reasons


_INK_REACH_EMS, _FAINT_INK_GREY = 0.3, 235  # generous, so that punctuation and pale text count as visible
_MIN_TRUSTED_SHARE = 0.8  # of the words; with no more than this, OCR reads the whole page rather than its gaps


def _is_visible(pixels: Pixels, word: Word) -> bool:
    left, top, right, bottom = (max(0, int(edge)) for edge in word.box)
    reach = int(_INK_REACH_EMS * word.size) + 1
    return bool((pixels[max(0, top - reach) : bottom + reach, left : right + 1] < _FAINT_INK_GREY).any())


def validate_layer(words: list[Word], page: PreprocessedPage, engine: OcrEngine, language: Language) -> TextLayer:
    """The words that are visible and in trusted fonts, and why the commonest other font was rejected."""
    if not (visible := [word for word in words if _is_visible(page.pixels, word)]):
        return TextLayer([], "its text layer is hidden")
    if not (reasons := _bad_fonts(visible, page, engine, language)):
        return TextLayer(visible)
    trusted = [word for word in visible if word.font not in reasons]
    worst_font = max(reasons, key=lambda font: sum(word.font == font for word in visible))
    return TextLayer(trusted if len(trusted) > _MIN_TRUSTED_SHARE * len(visible) else [], reasons[worst_font])
