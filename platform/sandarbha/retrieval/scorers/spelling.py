"""A word as someone spelt it, and how likely each letter of a text is to be what they meant."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sandarbha.text.phonetic_keys import LETTERS, VOWELS
from sandarbha.text.romanisation import normalise_iast

WORD_START = 64  # added to a letter's code
CODES = {letter: code for code, letter in enumerate(LETTERS, 1)}
Column = NDArray[np.float32]  # a weight for each code

# Letters that plain Roman spelling does not tell apart, and then those that it often confuses.
_ALIKE = "aA iI uU nNYRM tw TW dq DQ sSz lL".split()
_NEAR = "aA iI uU nNYRMm tTwW dDqQ sSz lL kK gG cC jJ pP bBv".split()
_NEAR_IN_TAMIL = "aA iI uU nNYRMm tTwWdDqQ sSzcCjJ lL kKgGh pPbB".split()
_SLIP = 0.2
_TYPO = 0.02
_INSIDE = 0.4  # for a word that begins or ends within a compound

_SOUND_CHANGES = str.maketrans({"f": "ri", "F": "ri", "x": "li", "X": "li"})
_DOUBLED = re.compile(rf"([^{VOWELS} \n])(?=\1)|k(?=K)|g(?=G)|c(?=C)|j(?=J)|w(?=W)|q(?=Q)|t(?=T)|d(?=D)|b(?=B)")
_ROMAN = {
    **dict(zip("āīūṛṝḷṃḥṅñṭḍṇśṣwfzq", "AIUfFxMHNYwqRSzvPLk", strict=True)),
    **dict(zip("kh gh ch jh ṭh ḍh th dh ph bh ai au".split(), "KGCJWQTDPBEO", strict=True)),
    "chh": "C",
    "sh": "s",
    "ṣh": "z",
    "ṛi": "f",
    "zh": "L",
    "x": "ks",
    "aa": "A",
    "ee": "I",
    "ii": "I",
    "oo": "U",
    "uu": "U",
    "ou": "O",
    "ow": "O",
}
_ROMAN_LETTER = re.compile("|".join(sorted(_ROMAN, key=len, reverse=True)))
_BARE_R = re.compile(rf"(?<![{VOWELS}])r(?![{VOWELS}])")
_NASAL = re.compile("[nN](?=[kKgG])|[nY](?=[cCjJ])|[nR](?=[wWqQ])|n(?=[tTdDn])|m(?=[pPbBmsSzhkgvjtdc]|$)")
_RU = re.compile(rf"(?<![{VOWELS}])ru(?=[^{VOWELS}])")
_HONORIFIC = re.compile("(?<=.{4})(?:carya|deva?|muni|maharaja?|svami|ji)$")
_NOT_A_LETTER = re.compile(rf"[^{LETTERS}]")
_ENDING = re.compile(rf"(?<=[^{VOWELS}])([aAiIuUeoEO])(?:[HM]|(?<=[aAi])n|(?<=a)[ts])?$")
# What sandhi and declension make of a word's first and last vowels.
_FIRST = {"a": "aAeo", "A": "A", "i": "iIe", "I": "Ie", "u": "uUo", "U": "Uo", "e": "eE", "o": "oO"}
_LAST = {"a": "aAeoEO", "A": "AaeoEO", "i": "iIye", "I": "Iiy", "u": "uUvo", "U": "Uuv", "o": "oa", "e": "ea"}
_ENDING_LETTERS = "HMmsSnRyr"


def sounds(key: str) -> str:
    """A key as it is heard: ṛ is `ri`, and a doubled consonant is single."""
    return _DOUBLED.sub("", key.translate(_SOUND_CHANGES))


def roman_key(word: str, exact: bool) -> str:
    """The key of a word in IAST if `exact`, and else in everyday spelling, such as Krishna or Krsna."""
    word = normalise_iast(word)
    key = _ROMAN_LETTER.sub(lambda found: _ROMAN[found[0]], word if exact else word.replace("ch", "c"))
    key = _NOT_A_LETTER.sub("", unicodedata.normalize("NFD", key))
    return _NASAL.sub("M", _BARE_R.sub("f", key))


def other_spellings(key: str) -> set[str]:
    """As in Krushna for Kṛṣṇa, Yagna for Yajña, and Shukracharya for Śukra."""
    return {_RU.sub("f", key), re.sub("g[ny]", "jY", key), _HONORIFIC.sub("", key)} - {key}


def _group(letter: str, groups: list[str]) -> str:
    return next((group for group in groups if letter in group), letter)


def _near(language: str) -> list[str]:
    return _NEAR_IN_TAMIL if language == "ta" else _NEAR


@cache
def rough_codes(language: str) -> bytes:
    """A table for `bytes.translate` that gives one code to letters that may be confused."""
    table = bytearray(256)
    for letter, code in CODES.items():
        table[code] = table[code + WORD_START] = CODES[_group(letter, _near(language))[0]]
    return bytes(table)


def _column(weights: dict[str, float], other: float = 0) -> Column:
    column = np.full(2 * WORD_START, other, np.float32)
    for letter, weight in weights.items():
        column[[CODES[letter], CODES[letter] + WORD_START]] = weight
    return column


@cache
def _letter(letter: str, exact: bool, language: str, other: float, opens: bool) -> Column:
    weights = dict.fromkeys(_group(letter, _near(language)), _SLIP**2 if exact else _SLIP)
    weights |= dict.fromkeys(_group(letter, _ALIKE), _SLIP if exact else 1) | {letter: 1}
    column = _column(weights, other)
    column[0] = 0  # the end of a passage
    column[:WORD_START] *= _INSIDE if opens else 1
    return column


@cache
def _first_vowel(letter: str, exact: bool) -> Column:
    usual = "".join(_FIRST.get(own, own) for own in (letter if exact else _group(letter, _ALIKE)))
    column = _column(dict.fromkeys(usual, _INSIDE), 0.01)
    column[[CODES[own] + WORD_START for own in (letter if exact else _group(letter, _ALIKE))]] = 1
    return column


@cache
def _last_vowel(letter: str) -> Column:
    return _column(dict.fromkeys(_LAST.get(letter, letter), 1), 0.05)


_AFTER_VOWEL = _column(dict.fromkeys(_ENDING_LETTERS, 1), _INSIDE)
_AFTER_VOWEL[0] = _AFTER_VOWEL[WORD_START:] = 1


class Profile(NamedTuple):
    core: bytes  # the codes of the letters that sandhi and declension leave alone
    before: int  # how many columns come before the core's
    columns: list[Column]


def profile(key: str, exact: bool, language: str, typos: bool = False) -> Profile:
    core, head, tail = sounds(key), [], []
    if (ending := _ENDING.search(core)) and ending.start() >= 3:
        core, tail = core[: ending.start()], [_last_vowel(ending[1]), _AFTER_VOWEL]
    if core[0] in VOWELS and len(core) > 3:
        core, head = core[1:], [_first_vowel(core[0], exact)]
    other = _TYPO if typos else 0
    middle = [_letter(letter, exact, language, other, not (place or head)) for place, letter in enumerate(core)]
    return Profile(bytes(CODES[letter] for letter in core), len(head), head + middle + (tail or [_AFTER_VOWEL]))
