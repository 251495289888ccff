"""Find where a written word of Sanskrit may be parted, and how likely each place is.

A *joint* is a place in the word's phonetic key at which one word, or member of a compound, could end and the next
begin, with the sandhi there undone. Sanskrit's sounds allow many. The lexicon's grams include spaces, so they tell
which are likely: those where the letters after often open a word, the letters before often close one, and the letters
on both sides are seldom seen together.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from sandarbha.retrieval.lexicon.ngrams import pack_grams
from sandarbha.retrieval.lexicon.table import Lexicon
from sandarbha.text.phonetic_keys import VOWELS

MAX_PART_LETTERS = 16

# These are log-odds, rounded from a fit to the hyphens and spaces of one chapter as scholars part it. First those of
# a joint by its kind: after a vowel, between two merged vowels, after the anusvara, after what only a word's end
# turns into (s before t, ś before c), between m and a vowel, and after any other consonant.
_AFTER_VOWEL, _MERGED_VOWELS, _AFTER_ANUSVARA = -4.1, -4.1, -3.6
_AFTER_SIBILANT, _AFTER_M, _AFTER_CONSONANT = 0.0, -1.1, -2.4
# Then the weights of how common some grams are. Each is a slice of the six letters that open, close or cross a joint.
_OPENING, _CLOSING, _CROSSING = range(3)
_GRAM_WEIGHTS = [
    (_OPENING, slice(0, 4), 0.55),
    (_OPENING, slice(0, 5), 0.35),
    (_OPENING, slice(0, 6), 0.1),
    (_CLOSING, slice(1, 6), 0.25),
    (_CLOSING, slice(0, 6), 0.2),
    (_CROSSING, slice(0, 6), -0.65),
    (_CROSSING, slice(1, 5), -0.35),
]
_MIN_LOG_ODDS = -4.5

# For a vowel that two may have merged into: the last of the word before, and those that the next may begin with.
_MERGED = {"A": ("a", "aA"), "I": ("i", "iI"), "U": ("u", "uU"), "e": ("a", "iI"), "o": ("a", "u"), "E": ("a", "e")}
_BEFORE_VOWEL = {"m": "M", "r": "r", "d": "d", "n": "n", "g": "g", "y": "i", "v": "u"}  # a last letter, restored
_WORD_END = re.compile(rf"[{VOWELS}](?:M?s(?=[tT])|M?S(?=[cC])|[MHrdtcjlnkgNwq])?")  # before a consonant
_ONSET = re.compile(rf"(?:[^{VOWELS}MHNYRwWQ][ryv]?|s[tTpPkKmn][ry]?|[kSmpgh]l|kz|jY|Sm|hn|Gn)[{VOWELS}]")
_VOWEL = re.compile(f"[{VOWELS}]")


class Joint(NamedTuple):
    """Where one part of a key may end and the next begin. A vowel that two have merged into is in both."""

    end: int  # of the part before
    last_letter: str  # which that part has in place of the one written
    start: int  # of the part after
    first_letter: str
    log_odds: float = 0

    def following(self, key: str) -> str:
        """The most that the part after can be."""
        return self.first_letter + key[self.start + 1 : self.start + MAX_PART_LETTERS]


def ends_of(key: str) -> list[Joint]:
    """The joints at a key's start and end."""
    return [Joint(0, "", 0, key[0]), Joint(len(key), key[-1], len(key), "")]


def _possible_joints(key: str) -> Iterator[Joint]:
    """The joints that Sanskrit's sounds allow within a key, in order."""
    vowels = [vowel.start() for vowel in _VOWEL.finditer(key)]
    for at, next_vowel in pairwise(vowels):
        if at and key[at] in _MERGED:
            last_letter, first_letters = _MERGED[key[at]]
            yield from (Joint(at + 1, last_letter, at, first, _MERGED_VOWELS) for first in first_letters)
        if key.startswith("arz", at):  # as in devarṣi
            yield Joint(at + 1, "a", at + 1, "f", _AFTER_VOWEL)
        ending = _WORD_END.match(key, at)
        for end in dict.fromkeys((at + 1, ending.end() if ending else at + 1)):
            if _ONSET.match(key, end):
                by_letter = {"s": _AFTER_SIBILANT, "S": _AFTER_SIBILANT, "M": _AFTER_ANUSVARA, key[at]: _AFTER_VOWEL}
                yield Joint(end, key[end - 1], end, key[end], by_letter.get(key[end - 1], _AFTER_CONSONANT))
        # Before a vowel, a final i or u is y or v, and a final n may be doubled.
        between, last = key[at + 1 : next_vowel], key[next_vowel - 1]
        if last in _BEFORE_VOWEL and (len(between) > 1 if last in "yv" else between in (last, "Mn")):
            log_odds = _AFTER_M if last == "m" else _AFTER_CONSONANT
            yield Joint(next_vowel, _BEFORE_VOWEL[last], next_vowel, key[next_vowel], log_odds)


def _surroundings(key: str, joint: Joint) -> tuple[str, str, str]:
    """The six letters that open the part after a joint, that close the one before, and that cross it as written."""
    closing = f" {key[max(joint.end - 5, 0) : joint.end - 1]}{joint.last_letter} "[-6:]
    crossing = f"\n\n {key} \n\n"[joint.start : joint.start + 6]
    return f" {joint.following(key)} "[:6].ljust(6, "\n"), closing.rjust(6, "\n"), crossing


class JointFinder:
    """Finds the likelier joints of keys, by a lexicon's grams."""

    def __init__(self, lexicon: Lexicon) -> None:
        # A lexicon does not keep how common a gram is, but a commoner one has been seen with more terms.
        self._grams, self._commonness = lexicon.grams, np.log1p(lexicon.terms_by_gram(), dtype=np.float32)

    def find(self, keys: Sequence[str]) -> list[list[Joint]]:
        """Each key's joints in order, from its start to its end."""
        possible = [list(_possible_joints(key)) for key in keys]
        around = [_surroundings(key, joint) for key, joints in zip(keys, possible, strict=True) for joint in joints]
        evidence = np.zeros(len(around))
        for side, letters, weight in _GRAM_WEIGHTS:
            grams = pack_grams([texts[side][letters] for texts in around], letters.stop - letters.start)
            indices = np.minimum(self._grams.searchsorted(grams), len(self._grams) - 1)
            evidence += weight * self._commonness[indices] * (self._grams[indices] == grams)
        found, in_order = [], iter(evidence.tolist())
        for key, joints in zip(keys, possible, strict=True):
            totals = (
                (joint, joint.log_odds + more)
                for joint, more in zip(joints, islice(in_order, len(joints)), strict=True)
            )
            first, last = ends_of(key)
            found.append(
                [first, *(Joint(*joint[:-1], total) for joint, total in totals if total > _MIN_LOG_ODDS), last]
            )
        return found
