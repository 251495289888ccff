"""Check a translation, without a reference, for signs that it lost part of its source or fell into a loop."""

import unicodedata

import regex

from sandarbha.models.translators.engine import EngineOutput
from sandarbha.text.normalisation import words
from sandarbha.text.sentences import split_sentences

_NUMBER = regex.compile(r"\d+(?:[.,]\d+)*")
# A number in thousands or lakhs, perhaps with decimals, once every separator is a point: 187.500 or 1.87.500.25.
_GROUPED_NUMBER = regex.compile(r"(?P<whole>\d{1,3}(?:\.\d{2,3})*\.\d{3})(?P<decimals>(?:\.\d{1,2})?)")
_GROUPING_SPACE = regex.compile(r"(?<=\d)\s(?=\d{2,3}\b)")  # as in 187 500
_MAX_NUMBERS_LISTED = 5  # in a flag
_LOOP_REPEATS, _MAX_LOOP_WORDS = 4, 30  # a loop is a phrase of up to 30 words that stands 4 times in a row
_SHORT_SOURCE_CHARS = 60  # up to this, the ratio of lengths says too little
# The least share of its source's characters that a translation should have. With fewer sentences, it needs more.
_MIN_LENGTH_RATIO, _MIN_LENGTH_RATIO_IF_FEWER = 0.5, 0.72


def _number_parts(number: str) -> list[str]:
    """Spell a number in ASCII digits without grouping. A date gives several parts, and a decimal keeps its point."""
    plain = "".join(str(unicodedata.digit(character)) if character.isdigit() else "." for character in number)
    if match := _GROUPED_NUMBER.fullmatch(plain):
        return [match["whole"].replace(".", "") + match["decimals"]]
    return [part.lstrip("0") for part in plain.split(".")] if plain.count(".") != 1 else [plain]


def _lost_numbers(source: str, translation: str) -> list[str]:
    """List the source's numbers that the translation lacks, except single digits, which may well be spelt out."""
    translated = _NUMBER.findall(f"{translation} | {_GROUPING_SPACE.sub('', translation)}")
    parts = {part for number in translated for part in _number_parts(number)}
    return [number for number in _NUMBER.findall(source) if len(number) > 1 and not parts >= set(_number_parts(number))]


def _is_too_short(source: str, translation: str) -> bool:
    has_fewer_sentences = len(split_sentences(translation)) < len(split_sentences(source))
    min_ratio = _MIN_LENGTH_RATIO_IF_FEWER if has_fewer_sentences else _MIN_LENGTH_RATIO
    return not translation or (len(source) > _SHORT_SOURCE_CHARS and len(translation) < min_ratio * len(source))


def _has_loop(text: str) -> bool:
    tokens = words(text)
    for period in range(1, _MAX_LOOP_WORDS + 1):
        streak = 0  # of words that come again one period later
        for word, later_word in zip(tokens, tokens[period:], strict=False):
            streak = streak + 1 if word == later_word else 0
            if streak >= (_LOOP_REPEATS - 1) * period:
                return True
    return False


def quality_flags(source: str, output: EngineOutput) -> list[str]:
    """Return the reasons to doubt one piece's translation, as phrases for the user. Usually there are none."""
    flags = []
    if not output.ended:
        flags.append("the translation ran into the length limit")
    if _has_loop(output.text) and not _has_loop(source):
        flags.append("the translation repeats itself")
    if _is_too_short(source, output.text):
        flags.append("the translation is much shorter than its source")
    if lost := _lost_numbers(source, output.text):
        more = " and more" if len(lost) > _MAX_NUMBERS_LISTED else ""
        flags.append(f"the translation lacks {', '.join(lost[:_MAX_NUMBERS_LISTED])}{more}")
    return flags
