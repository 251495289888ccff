"""Part a written word of Sanskrit into the words and members of compounds that best explain it.

A *joint* is a place in the word's phonetic key at which one part could end and the next begin, with the sandhi there
undone. A dynamic programme picks the joints. A part gains its English word's expected count, and costs a little for
being a part and for each letter. Letters that nothing explains are left as a part without English.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sandarbha.retrieval.glosses.function_words import FUNCTION_WORDS
from sandarbha.text.phonetic_keys import VOWELS

MAX_PART_LETTERS = 16
_MIN_PART_LETTERS = 3  # but for function words
_MAX_GAIN = 1.0
_PART_COST, _LETTER_COST = 0.06, 0.02
_UNKNOWN_PART_COST, _UNKNOWN_LETTER_COST = 0.15, 0.012
_MERGED_VOWEL_COST = 0.03
_FUNCTION_LETTER_GAIN = 0.045  # for each letter of a function word inside a longer word

# The first vowels of a word that a vowel may hide, and the last vowel of the word before.
_MERGED = {"A": ("a", "aA"), "I": ("i", "iI"), "U": ("u", "uU"), "e": ("a", "iI"), "o": ("a", "u"), "E": ("a", "e")}
_BEFORE_VOWEL = {"m": "M", "r": "r", "d": "d", "n": "n", "g": "g", "y": "i", "v": "u"}  # a word's last letter, restored
_BEFORE_CONSONANT = re.compile(rf"(?:[{VOWELS}](?:[MHrdtcjlnkgNwq]|M?s(?=[tT])|M?S(?=[cC]))?)")
_ONSET = re.compile(rf"(?:[^{VOWELS}MHNYRwWQ][ryv]?|s[tTpPkKmn][ry]?|[kSmpgh]l|kz|jY|Sm|hn|Gn)[{VOWELS}]")
_VOWEL = re.compile(f"[{VOWELS}]")
_VISARGA = re.compile(rf"(?<=[{VOWELS}])[sS]$|(?<=[iIuUeoEO])r$")
# Function words that are so short that they are looked for only at an edge of a written word.
_LEADING = frozenset("ca na sa tu hi sva".split())
_TRAILING = frozenset("ca tu hi te me na naH saH vE taM".split())
_MIN_FREE_LETTERS = 4
_FREE = frozenset("api eva iva iti tat yat aTa iha".split())  # short, but seldom anything else
_FIRST_IN_WORD = frozenset("tat yat".split())


@dataclass(frozen=True)
class GlossPart:
    """A word, or a member of a compound."""

    text: str  # in IAST. Where two vowels had merged, the length of each is a guess
    english: str  # empty if it is not known. A name has a capital


class Joint(NamedTuple):
    """Where one part of a key may end and the next begin."""

    end: int  # of the part before
    last_letter: str  # which that part has in place of the one written
    start: int  # of the part after
    first_letter: str

    def following(self, key: str) -> str:
        """The most that the part after can be."""
        return self.first_letter + key[self.start + 1 : self.start + MAX_PART_LETTERS]


class Part(NamedTuple):
    """A part as the dynamic programme finds it."""

    start: int
    key: str
    english: str


def find_joints(key: str) -> list[Joint]:
    """The joints that Sanskrit's sounds allow in a key, in order, from its start to its end."""
    joints = [Joint(0, "", 0, key[0])]
    vowels = [vowel.start() for vowel in _VOWEL.finditer(key)]
    for at in range(vowels[0], vowels[-1] + 1) if vowels else ():
        letter, before = key[at], key[at - 1] if at else ""
        if letter not in VOWELS:
            last_vowel = max(vowel for vowel in vowels if vowel < at)
            ending = _BEFORE_CONSONANT.match(key, last_vowel)
            if ending and at in (last_vowel + 1, ending.end()) and _ONSET.match(key, at):
                joints.append(Joint(at, before, at, letter))
            if before == "a" and key.startswith("rz", at):  # as in devarṣi
                joints.append(Joint(at, before, at, "f"))
        elif before:
            is_semivowel = before in "yv"
            if before in _BEFORE_VOWEL and at > 1 and is_semivowel != (key[at - 2] in VOWELS + "M" * (before == "n")):
                joints.append(Joint(at, _BEFORE_VOWEL[before], at, letter))
            if letter in _MERGED and at < vowels[-1]:
                last_letter, first_letters = _MERGED[letter]
                joints += [Joint(at + 1, last_letter, at, first) for first in first_letters]
    return [*joints, Joint(len(key), key[-1], len(key), "")]


def _function_word(text: str, written: str, left: Joint, right: Joint, key: str) -> tuple[str, str] | None:
    """The function word that a part of a longer word is, if it is likely to be one there."""
    if not (
        found := FUNCTION_WORDS.get(text)
        or FUNCTION_WORDS.get(written)
        or (right.start < right.end and FUNCTION_WORDS.get(text[:-1] + "A"))
    ):
        return None
    word = found[0]
    before_vowel = right.first_letter != "" and right.first_letter in VOWELS
    after_consonant = left.start > 0 and left.end == left.start and key[left.start - 1] in "sSdHMr"
    is_first, is_last = left.start == 0, right.start == len(key)
    if word in _LEADING and (is_first or after_consonant) and (before_vowel or word == "sva"):
        return found
    if (
        word in _TRAILING
        and after_consonant
        and is_last
        and (key[left.start - 1] != "r" or word in ("hi", "me", "naH"))
    ):
        return found
    if len(word) < _MIN_FREE_LETTERS and word not in _FREE:
        return None
    if word in _FIRST_IN_WORD or word[0] not in VOWELS:  # after a vowel, these are mostly the endings of other words
        return found if is_first or after_consonant else None
    return found if is_last or is_first or before_vowel or word in _FREE else None


def best_parts(key: str, joints: Sequence[Joint], meaning: Callable[[int, str], tuple[float, str]]) -> list[Part]:
    """Choose among a key's joints. `meaning` gives the gain and the English of a text that follows a joint."""
    # For each joint, the best score of the parts before it, and those parts.
    best: list[tuple[float, list[Part]]] = [(0, [])]
    for right in joints[1:]:
        top, top_parts = float("-inf"), []
        for number, (left, (score, parts)) in enumerate(zip(joints, best, strict=False)):
            if (length := right.end - left.start) < 2 or right.start <= left.start or score < top - _MAX_GAIN:
                continue
            written = left.first_letter + key[left.start + 1 : right.end]
            text = written[:-1] + right.last_letter
            options = []
            if length >= _MIN_PART_LETTERS and not (parts and not parts[-1].english):
                options.append((-_UNKNOWN_PART_COST - _UNKNOWN_LETTER_COST * length, text, ""))
            if _MIN_PART_LETTERS <= length <= MAX_PART_LETTERS and (found := meaning(number, text))[1]:
                options.append((min(found[0], _MAX_GAIN) - _PART_COST - _LETTER_COST * length, text, found[1]))
            if function_word := _function_word(text, written, left, right, key):
                options.append((_FUNCTION_LETTER_GAIN * len(function_word[0]) - _PART_COST, *function_word))
            for gain, shown, english in options:
                if (total := score + gain - _MERGED_VOWEL_COST * (right.start < right.end)) > top:
                    shown = _VISARGA.sub("H", shown) if right.first_letter else shown
                    top, top_parts = total, [*parts, Part(left.start, shown, english)]
        best.append((top, top_parts))
    return best[-1][1] or [Part(0, key, "")]
