"""From a word as someone spelt it to the Indic letters that they may have meant.

A word first becomes a phonetic key, whose letters are SLP1's: capitals for long vowels and aspirates, `f` for ṛ, `w`
and `q` for ṭ and ḍ, `S` and `z` for ś and ṣ. The key then becomes a profile, which has a column for each position in
the word. A column gives every letter a weight from 0 to 1, for how well it fits there.

A spelling is `exact` if it is in IAST or an Indic script. Everyday spelling, as in Krishna, tells fewer letters apart.
"""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from sandarbha.files.arrays import Floats
from sandarbha.text.phonetic_keys import LETTERS, VOWELS, single_after_r
from sandarbha.text.romanisation import normalise_iast

CODES = {letter: code for code, letter in enumerate(LETTERS, 1)}  # code 0 is the end of a passage
WORD_START = 64  # added to the code of a letter that opens a written word

# Letters that everyday spelling does not tell apart, and then wider groups that it often confuses.
_ALIKE = "aA iI uU nNYRM tw TW dq DQ sSz lL".split()
_CONFUSABLE = "aA iI uU nNYRMm tTwW dDqQ sSz lL kK gG cC jJ pP bBv".split()
_CONFUSABLE_IN_TAMIL = "aA iI uU nNYRMm tTwWdDqQ sSzcCjJ lL kKgGh pPbB".split()  # it has one letter for several stops
_CONFUSION_WEIGHT = 0.2  # of a confusable letter
# Confusions that are a region's usual spelling, by the typed letter: Seetha, Yashodha, Bishnu.
_USUAL = {"T": {"t": 0.7}, "D": {"d": 0.6}, "b": {"v": 0.7, "B": 0.4}, "v": {"b": 0.5, "B": 0.3}, "m": {"M": 1.0}}
_USUAL |= {"t": {"T": 0.4, "W": 0.6}, "d": {"D": 0.4}, "c": {"C": 0.5}}
_BREAK_WEIGHT = 0.3  # of a space inside the word
# A shorter word than usual matches by chance more often, so each of its misfits costs more. See `strictness`.
_USUAL_WORD_LETTERS, _MIN_STRICTNESS, _STEEPNESS = 7, 0.7, 1.3
_INSIDE_WEIGHT = 0.4  # of a match that begins or ends within a compound
_OTHER_FIRST_WEIGHT, _OTHER_LAST_WEIGHT = 0.01, 0.05  # of a letter that no rule gives for a first or last vowel
_MIN_CORE_LETTERS = 3  # a vowel is set apart from the core only if this many letters remain

_VOCALIC_LIQUIDS = str.maketrans({"f": "ri", "F": "ri", "x": "li", "X": "li"})
_DOUBLED = re.compile(rf"([^{VOWELS} \n])(?=\1)|k(?=K)|g(?=G)|c(?=C)|j(?=J)|w(?=W)|q(?=Q)|t(?=T)|d(?=D)|b(?=B)")
# The Latin spellings that differ from a key's letters: single ones, IAST's pairs, and those of everyday spelling.
_ROMAN_TO_KEY = {
    **dict(zip("āīūṛṝḷṃḥṅñṭḍṇśṣwfzq", "AIUfFxMHNYwqRSzvPLk", strict=True)),
    **dict(zip("kh gh ch jh ṭh ḍh th dh ph bh ai au".split(), "KGCJWQTDPBEO", strict=True)),
    **dict(zip("chh sh ṣh ṛi zh x aa ee ii oo uu ou ow".split(), "C s z f L ks A I I U U O O".split(), strict=True)),
}
# Before a vowel, the w of `ow` is a consonant: Gowri, but Gowardhan.
_ROMAN_LETTER = re.compile("|".join(sorted(_ROMAN_TO_KEY, key=len, reverse=True)).replace("ow", "ow(?![aeiou])"))
_LAST_SH = re.compile("sh$")
_VOCALIC_R = re.compile(rf"(?<![{VOWELS}])r(?![{VOWELS}])")  # as in Krsna
_NASAL = re.compile("[nN](?=[kKgG])|[nY](?=[cCjJ])|[nR](?=[wWqQ])|n(?=[tTdDn])|m(?=[pPbBmsSzhkgvjtdc]|$)")
_DOUBLED_NASAL = re.compile(r"([nm])(?=\1)")
_NOT_A_LETTER = re.compile(rf"[^{LETTERS}]")
# What sandhi and declension make of a word's first and last vowels.
_FIRST_VOWELS = {"a": "aAeo", "A": "A", "i": "iIe", "I": "Ie", "u": "uUo", "U": "Uo", "e": "eE", "o": "oO"}
_LAST_VOWELS = {"a": "aAeoEO", "A": "AaeoEO", "i": "iIye", "I": "Iiy", "u": "uUvo", "U": "Uuv", "o": "oa", "e": "ea"}
_CASE_ENDING_LETTERS = "HMmsSnRyr"
_LAST_CONSONANTS = "tdkcjn"  # in which a stem may end
_DROPPED_VOWEL_WEIGHT = 0.3  # of a last i or u that was not typed


def as_heard(key: str) -> str:
    """Simplify a phonetic key to how it sounds: ṛ is `ri`, ḷ is `li`, and a doubled consonant is single."""
    return single_after_r(_DOUBLED.sub("", key.translate(_VOCALIC_LIQUIDS)))


def roman_key(word: str, exact: bool) -> str:
    """The phonetic key of a word in IAST if `exact`, and else in everyday spelling, such as Krishna or Krsna."""
    word = _LAST_SH.sub("ś", normalise_iast(word))  # which is no plural
    key = _ROMAN_LETTER.sub(lambda letter: _ROMAN_TO_KEY[letter[0]], word if exact else word.replace("ch", "c"))
    key = _NOT_A_LETTER.sub("", unicodedata.normalize("NFD", key))
    return single_after_r((_NASAL if exact else _DOUBLED_NASAL).sub("M", _VOCALIC_R.sub("f", key)))


def _group_of(letter: str, groups: list[str]) -> str:
    return next((group for group in groups if letter in group), letter)


def _confusable(letter: str, language: str) -> str:
    return _group_of(letter, _CONFUSABLE_IN_TAMIL if language == "ta" else _CONFUSABLE)


@cache
def rough_codes(language: str) -> bytes:
    """A table for `bytes.translate` that gives confusable letters one code, and forgets where words start."""
    table = bytearray(256)
    for letter, code in CODES.items():
        table[code] = table[code + WORD_START] = CODES[_confusable(letter, language)[0]]
    return bytes(table)


def _column(weights: dict[str, float], default: float) -> Floats:
    """A weight for every code, which is the same whether or not the letter opens a word."""
    column = np.full(2 * WORD_START, default, np.float32)
    for letter, weight in weights.items():
        column[[CODES[letter], CODES[letter] + WORD_START]] = weight
    return column


def strictness(letters: int) -> float:
    """The power to which the weight of each misfit is raised in a word of this length. It is higher in a short one."""
    return max(_MIN_STRICTNESS, float((_USUAL_WORD_LETTERS / letters) ** _STEEPNESS))


@cache
def _core_column(letter: str, exact: bool, language: str, is_first: bool, power: float) -> Floats:
    weights = dict.fromkeys(_confusable(letter, language), _CONFUSION_WEIGHT**2 if exact else _CONFUSION_WEIGHT)
    weights |= dict.fromkeys(_group_of(letter, _ALIKE), _CONFUSION_WEIGHT if exact else 1)
    weights |= dict.fromkeys(_group_of(letter, ["bv"]), _CONFUSION_WEIGHT) if exact else _USUAL.get(letter, {})
    column = _column(weights | {letter: 1}, 0)
    if is_first:
        column[:WORD_START] *= _INSIDE_WEIGHT
    else:
        column[WORD_START:] *= _BREAK_WEIGHT
    return column**power


@cache
def _first_vowel_column(letter: str, exact: bool, power: float) -> Floats:
    """The vowel fits fully where it opens a word, and less where sandhi has joined it to the word before."""
    vowels = letter if exact else _group_of(letter, _ALIKE)
    after_sandhi = "".join(_FIRST_VOWELS.get(vowel, vowel) for vowel in vowels)
    column = _column(dict.fromkeys(after_sandhi, _INSIDE_WEIGHT), _OTHER_FIRST_WEIGHT)
    column[[CODES[vowel] + WORD_START for vowel in vowels]] = 1
    return column**power


@cache
def _ending_columns(last: str, after_m: bool, is_whole: bool, power: float) -> list[Floats]:
    """The columns after a core. `last` is the word's last letter, or empty if that is a vowel inside the core."""
    # After a word may come its case ending, the end of the passage or a new word. Anything else is more of a compound.
    after = _column(dict.fromkeys(_CASE_ENDING_LETTERS, 1), _INSIDE_WEIGHT)
    after[0] = after[WORD_START:] = 1
    if not last:
        return [after**power]
    if last in VOWELS:
        weak_stem = dict.fromkeys("nR", 1.0) if after_m and last in "aA" else {}  # Aśvatthāmnā, from a stem in -man
        vowel = _column(dict.fromkeys(_LAST_VOWELS.get(last, last), 1.0) | weak_stem, _OTHER_LAST_WEIGHT)
    elif is_whole:  # a stem that ends in a consonant, after which keys have no space
        return []
    else:  # everyday spelling drops a last a, and now and then another vowel
        other = _INSIDE_WEIGHT if last in _LAST_CONSONANTS else _OTHER_LAST_WEIGHT
        vowel = _column(dict.fromkeys("iIuU", _DROPPED_VOWEL_WEIGHT) | dict.fromkeys(_LAST_VOWELS["a"], 1), other)
    return [vowel**power, after**power]


# What a stem's last vowel is in the nominative and accusative, and what leaves no doubt that a word ended there.
STEM_VOWELS = {vowels[0]: _column(dict.fromkeys(vowels, 1), 0) for vowels in ("aAo", "iI", "uU")}
ENDS_WORD = _column({"H": 1}, 0)
ENDS_WORD[0] = ENDS_WORD[WORD_START:] = 1


class Profile(NamedTuple):
    """What a word may look like in a text."""

    core: str  # the letters that sandhi and declension leave alone
    core_offset: int  # how many columns come before the core's
    columns: list[Floats]  # for each position, a weight for every code


def split_word(heard: str) -> tuple[str, str, str]:
    """Split a key, as heard, into its first vowel, its core and its last vowel. A short word keeps its vowels."""
    end = len(heard) - (heard[-1] in VOWELS and len(heard) > _MIN_CORE_LETTERS)
    start = int(heard[0] in VOWELS and end > _MIN_CORE_LETTERS)
    return heard[:start], heard[start:end], heard[end:]


def word_profile(heard: str, exact: bool, language: str) -> Profile:
    """Make the columns of a key, as heard: for its first vowel, its core and its ending."""
    (first, core, last), power = split_word(heard), strictness(len(heard))
    head = [_first_vowel_column(first, exact, power)] if first else []
    body = [_core_column(letter, exact, language, not (at or head), power) for at, letter in enumerate(core)]
    is_whole = exact or core.endswith(("it", "id"))  # as Parīkṣit has lost no vowel
    tail = _ending_columns(last or ("" if core[-1] in VOWELS else core[-1]), core[-1] == "m", is_whole, power)
    return Profile(core, len(head), [*head, *body, *tail])
