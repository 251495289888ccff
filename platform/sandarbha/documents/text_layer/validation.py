"""Whether a text layer says what the page shows. Each font is judged apart, since faults come with fonts."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz

from sandarbha.documents.image.line_detection import Strip, find_strips
from sandarbha.documents.image.preprocess import Pixels, Surface
from sandarbha.documents.ocr.engine import OcrEngine
from sandarbha.documents.records import Word
from sandarbha.text.languages import Language
from sandarbha.text.normalisation import match_key
from sandarbha.text.scripts import is_malformed

_MALFORMED_SHARE = 0.03
_CONFIDENT = 85
_LINES_AT_FIRST, _LINES_IN_DOUBT = 2, 12
_DISAGREEING_SHARE = 0.3

Line = list[Word]


def _lines(words: Sequence[Word]) -> list[Line]:
    lines: list[Line] = []
    for word in sorted(words, key=lambda word: (round(word.baseline / 4), word.left)):
        last = lines[-1][-1] if lines else None
        if last and abs(word.baseline - last.baseline) < 4 and -word.size < word.left - last.right < word.size:
            lines[-1].append(word)
        else:
            lines.append([word])
    return lines


def _ink(paper: Pixels, line: Line) -> Strip | None:
    """The print under a line of the layer, without its neighbours'."""
    size, baseline = max(word.size for word in line), line[0].baseline
    edges = (line[0].left - size / 4, baseline - 1.3 * size, line[-1].right + size / 4, baseline + 0.9 * size)
    left, top, right, bottom = (max(0, int(edge)) for edge in edges)
    window = paper[top:bottom, left:right]
    strips = find_strips(Surface(window, [], np.zeros((1, 1), bool))) if window.size else []
    level = [strip for strip in strips if abs(top + strip.baseline - baseline) < 0.5 * size]
    return max(level, key=lambda strip: strip.box.width, default=None)


def _letters(words: Sequence[Word], font: str) -> int:
    return sum(len(match_key(word.text)) for word in words if word.font == font)


def _misspelt_fonts(words: Sequence[Word]) -> dict[str, str]:
    flags = defaultdict(list)
    for word in words:
        flags[word.font].append(is_malformed(word.text))
    return {
        font: f"{sum(bad)} of {len(bad)} words in its text layer break the script's spelling rules"
        for font, bad in flags.items()
        if sum(bad) > _MALFORMED_SHARE * len(bad)
    }


def _disagreement(
    samples: dict[str, list[Line]], paper: Pixels, engine: OcrEngine, language: Language
) -> dict[str, tuple[int, int]]:
    """For each font, how many words that OCR is sure of are not in the layer, and out of how many."""
    lines = [(font, strip, line) for font, own in samples.items() for line in own if (strip := _ink(paper, line))]
    counts = dict.fromkeys(samples, (0, 0))
    recognised = engine.recognise([strip for _, strip, _ in lines], language, is_probe=True)
    for (font, _, words), readings in zip(lines, recognised, strict=True):
        typed = "".join(match_key(word.text) for word in words)
        sure = [key for r in readings if r.confidence >= _CONFIDENT and len(key := match_key(r.text)) > 2]
        wrong = sum(key not in typed for key in sure)
        if wrong and fuzz.partial_ratio(typed, "".join(match_key(r.text) for r in readings)) < 45:
            wrong, sure = 3 * wrong, 3 * sure  # a line with nothing in common is strong evidence
        counts[font] = (counts[font][0] + wrong, counts[font][1] + len(sure))
    return counts


def unsound_fonts(words: Sequence[Word], paper: Pixels, engine: OcrEngine, language: Language) -> dict[str, str]:
    """The fonts whose text cannot be trusted, each with the reason."""
    lines, faults = _lines(words), _misspelt_fonts(words)
    by_font = {
        font: sorted((line for line in lines if _letters(line, font) > 2), key=lambda line: -_letters(line, font))
        for font in sorted({word.font for word in words} - faults.keys())
    }
    first = _disagreement({font: found[:_LINES_AT_FIRST] for font, found in by_font.items()}, paper, engine, language)
    doubtful = [font for font, (wrong, sure) in first.items() if wrong > 0.15 * sure or sure < 3]
    more = _disagreement(
        {font: by_font[font][_LINES_AT_FIRST:_LINES_IN_DOUBT] for font in doubtful}, paper, engine, language
    )
    for font in doubtful:
        wrong, sure = first[font][0] + more[font][0], first[font][1] + more[font][1]
        if wrong > 2 and wrong > _DISAGREEING_SHARE * sure:
            faults[font] = "its text layer disagrees with OCR of a sample of lines"
    return faults
