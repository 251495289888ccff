"""Signs that a translation lost something."""

import unicodedata

import regex

from sandarbha.models.translators.engine import EngineOutput
from sandarbha.text.normalisation import words
from sandarbha.text.sentences import split_sentences

_NUMBER = regex.compile(r"\d+(?:[.,]\d+)*")
_GROUPED = regex.compile(r"(\d{1,3}(?:\.\d{2,3})*\.\d{3})(\.\d{1,2})?")
_GROUPED_BY_SPACES = regex.compile(r"(?<=\d)\s(?=\d{2,3}\b)")
_LOOP_REPEATS = 4
_LONGEST_LOOP = 30


def _parts(number: str) -> list[str]:
    """Digits of any script and grouping read alike. A date has several parts, and a decimal keeps its point."""
    plain = "".join(str(unicodedata.digit(mark)) if mark.isdigit() else "." for mark in number)
    if found := _GROUPED.fullmatch(plain):
        return [found[1].replace(".", "") + (found[2] or "")]
    return [part.lstrip("0") for part in plain.split(".")] if plain.count(".") != 1 else [plain]


def _lost_numbers(source: str, translation: str) -> list[str]:
    """One digit alone may well be spelt out."""
    found = _NUMBER.findall(f"{translation} | {_GROUPED_BY_SPACES.sub('', translation)}")
    kept = {part for number in found for part in _parts(number)}
    return [number for number in _NUMBER.findall(source) if len(number) > 1 and not kept.issuperset(_parts(number))]


def _is_short(source: str, translation: str) -> bool:
    has_fewer = len(split_sentences(translation)) < len(split_sentences(source))
    return not translation or (len(source) > 60 and len(translation) < (0.72 if has_fewer else 0.5) * len(source))


def _loops(text: str) -> bool:
    tokens = words(text)
    for period in range(1, _LONGEST_LOOP + 1):
        run = 0
        for one, other in zip(tokens, tokens[period:], strict=False):
            run = run + 1 if one == other else 0
            if run >= (_LOOP_REPEATS - 1) * period:
                return True
    return False


def quality_flags(source: str, output: EngineOutput) -> list[str]:
    found = []
    if not output.ended:
        found.append("the translation ran into the length limit")
    if _loops(output.text) and not _loops(source):
        found.append("the translation repeats itself")
    if _is_short(source, output.text):
        found.append("the translation is much shorter than its source")
    if lost := _lost_numbers(source, output.text):
        found.append(f"the translation lacks {', '.join(lost[:5])}{' and more' if lost[5:] else ''}")
    return found
