"""Choose the joints at which a written word is parted, by dynamic programming.

A part gains its English word's expected count, and a joint its log-odds. A part costs a little for each letter, so
that it does not swallow its neighbours. Letters that nothing explains are left as a part without English.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sandarbha.retrieval.glosses.function_words import FUNCTION_WORDS
from sandarbha.retrieval.glosses.joints import MAX_PART_LETTERS, Joint
from sandarbha.text.phonetic_keys import VOWELS
from sandarbha.text.romanisation import key_in_iast

_MIN_PART_LETTERS = 3  # but for function words
_MIN_INNER_COUNT = 0.15  # of a gloss of less than the whole word, since a wrong joint may have made it
# Gains and costs, as expected counts.
_MAX_GAIN = 1.0
_LOG_ODDS_GAIN, _JOINT_GAIN = 0.12, 0.06
_LETTER_COST = 0.02
_UNKNOWN_PART_COST, _UNKNOWN_LETTER_COST = 0.08, 0.012
_FUNCTION_WORD_GAIN, _PREFIX_GAIN = 0.13, -0.03  # the second is for na and sa, since a wrong "not" misleads most

_VISARGA = re.compile(rf"(?<=[{VOWELS}])[sS]$|(?<=[iIuUeoEO])r$|(?<=[pu]na)r$")
# The shortest function words would be found everywhere, so within a longer word only these are looked for:
_BEFORE_VOWELS = frozenset("ca na sa tu hi sva".split())
_AFTER_CONSONANTS = frozenset("ca tu hi te me na naH saH vE sva tat yat".split())
_ANYWHERE = frozenset("api eva iva iti aTa iha".split())
_MIN_OTHER_LETTERS = 4
_ALSO_ENDINGS = frozenset("asya asyAH ataH itaH aho ayaM iyaM imaM imAM ime anena".split())  # as in rāmasya


@dataclass(frozen=True)
class GlossPart:
    """A word, or a member of a compound."""

    text: str  # in IAST. Where two vowels had merged, the length of each is a guess
    english: str  # empty if it is not known. A name has a capital


def _function_word(key: str, left: Joint, right: Joint, text: str) -> tuple[str, str] | None:
    """The function word that a part of a longer word is, if it is likely to be one there."""
    found = FUNCTION_WORDS.get(text)
    if not found and right.start < right.end:  # a merged vowel may have been long
        found = FUNCTION_WORDS.get(text[:-1] + text[-1].upper())
    if not found or found[0] in _ANYWHERE:
        return found
    word, before = found[0], key[left.start - 1] if left.start else ""
    # After a vowel or a nasal, as in santaṃ, most of these are the endings of other words.
    opens_word = not before or (word[0] not in VOWELS and before in "sSdtcr") or (before == "M" and word[0] != "t")
    before_vowel, is_last = right.first_letter in tuple(VOWELS), not right.first_letter
    if len(word) >= _MIN_OTHER_LETTERS:
        fits = opens_word or (word[0] in VOWELS and word not in _ALSO_ENDINGS and (is_last or before_vowel))
    elif before:
        fits = opens_word and word in _AFTER_CONSONANTS and (is_last or before_vowel or len(word) > 2)
    else:
        fits = (word in _BEFORE_VOWELS and before_vowel) or (len(word) > 2 and word[-1] not in "aAiI") or word == "sva"
    return found if fits else None


def best_parts(key: str, joints: Sequence[Joint], meaning: Callable[[int, str], tuple[float, str]]) -> list[GlossPart]:
    """Part a key. `meaning` gives the expected count and the English of a text that follows the joint of a number."""
    # For each joint, the best score of the parts before it, and their keys and English.
    best: list[tuple[float, list[tuple[str, str]]]] = [(0, [])]
    for right in joints[1:]:
        top, top_parts = float("-inf"), []
        for number, (left, (score, parts)) in enumerate(zip(joints, best, strict=False)):
            if (length := right.end - left.start) < 2 or score + _MAX_GAIN < top:
                continue
            text, options = left.first_letter + key[left.start + 1 : right.end - 1] + right.last_letter, []
            if length >= _MIN_PART_LETTERS or length == len(key):
                # What is left over beside a known word, or is too long for an ending, may be any function word.
                is_apart = length >= _MIN_OTHER_LETTERS or (parts and parts[-1][1])
                left_over = FUNCTION_WORDS.get(text) if is_apart and len(joints) > 2 else None
                options.append((-_UNKNOWN_PART_COST - _UNKNOWN_LETTER_COST * length, *(left_over or (text, ""))))
                count, english = meaning(number, text) if length <= MAX_PART_LETTERS else (0, "")
                if english and (count >= _MIN_INNER_COUNT or length == len(key)):
                    options.append((min(count, _MAX_GAIN) - _LETTER_COST * length, text, english))
            is_after_stub = parts and len(parts[-1][0]) <= _MIN_PART_LETTERS and not parts[-1][1]  # as in has-tena
            if len(joints) > 2 and not is_after_stub and (known := _function_word(key, left, right, text)):
                is_doubtful = known[0] in ("na", "sa") and right.start < right.end
                options.append((_PREFIX_GAIN if is_doubtful else _FUNCTION_WORD_GAIN, *known))
            if options and score + (option := max(options))[0] > top:
                shown = _VISARGA.sub("H", option[1]) if right.first_letter else option[1]
                top, top_parts = score + option[0], [*parts, (shown, option[2])]
        best.append((top + _JOINT_GAIN + _LOG_ODDS_GAIN * right.log_odds, top_parts))
    return [GlossPart(key_in_iast(text), english) for text, english in best[-1][1] or [(key, "")]]
