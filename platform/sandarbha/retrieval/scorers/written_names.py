"""Write what a search by sound found as a reader would look it up: in IAST, and without a case ending.

The sound index has letters only as they are heard, with `ri` for ṛ and no consonant doubled. So a word's letters are
taken from a passage that has it, and its last vowel from how all its matches end.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from sandarbha.retrieval.scorers.names import Matches, SoundIndex
from sandarbha.retrieval.scorers.spelling import as_heard, split_word
from sandarbha.text.phonetic_keys import VOWELS
from sandarbha.text.romanisation import key_in_iast

PassageKey = Callable[[int], str]  # gives the phonetic key of the passage that has a number

_SAMPLE_MATCHES, _MAX_SPELLINGS = 80, 3  # of one reading
_MIN_SHARE_OF_COMMONEST = 0.05  # of the commonest spelling's total weight, for another to be listed
_SHARPNESS = 4  # the power of a weight in that total, so that many poor matches do not outweigh a few good ones
# How a stem may end, given the end of its core and its reading's last vowel. Each ending has a pattern for the two
# letters that follow the core in its cases, and the share of the uses that must fit. The first that does is taken.
_ENDINGS = [
    ("[vm]a?$", "ān", "[aA][tdnM]", 0.7),  # Hanumān
    ("i[td]$", "", f"[^{VOWELS}]", 0.05),  # Parīkṣit
    ("[tdkj]$", "", f"[^{VOWELS}]", 0.3),
    (f"(?:a|[^{VOWELS}])$", "ā", "A[ Mmy]|ay", 0.5),
    (f"(?:i|[^{VOWELS}])$", "ī", "[Iy]", 0.5),
    (f"[^{VOWELS}]$", "i", "i", 0.5),
    (f"[^{VOWELS}]$", "u", "u", 0.5),
    ("u$", "ū", "U", 0.5),
]


class _Use(NamedTuple):
    weight: float
    start: int
    following: str  # the two letters after the core, of which the second is a space if it opens a word


def _ending(core: str, last_vowel: str, uses: list[_Use]) -> str:
    """What follows a core in the word's stem, in IAST."""
    last_vowel = last_vowel.replace("o", "a")  # by sandhi, or in Bengali
    for stem, ending, cases, share in _ENDINGS:
        fitting = sum(re.match(cases, use.following) is not None for use in uses)
        if fitting > share * len(uses) and re.search(stem, core + last_vowel.lower()):
            return ending
    return key_in_iast(last_vowel) or "a"


def _as_written(key: str, start: int, end: int) -> str:
    """The letters of a passage's key that are heard from `start` up to `end`."""

    def source(heard: int) -> int:  # where the written letters begin that make this heard one
        return bisect_right(range(1, len(key) + 1), heard, key=lambda at: len(as_heard(key[:at]).replace(" ", "")))

    return key[source(start) : max(source(end), source(end - 1) + 1)].replace(" ", "")


def _spell(index: SoundIndex, reading: str, uses: list[_Use], passage_key: PassageKey) -> str:
    """One spelling of a reading, given the matches that have it."""
    (first, core, last), start = split_word(reading), max(uses).start
    passage = int(index.passage_starts.searchsorted(start + len(first), "right")) - 1
    offset = start + len(first) - int(index.passage_starts[passage])
    if first and index.opens_word(start):
        first = index.letters(start, 1)
    if core.endswith("r") and last == "i":  # the two may be one written ṛ
        has_vocalic_r = _as_written(passage_key(passage), offset + len(core) - 1, offset + len(core)) == "f"
        core, last = (core + last, "") if has_vocalic_r else (core, last)
    name = key_in_iast(first + _as_written(passage_key(passage), offset, offset + len(core)))
    name = re.sub("ṃ$", "m", name)
    ending = "" if core[-1] in VOWELS else _ending(core, last, uses)
    return name + ending if ending else re.sub("d$", "t", name)  # a last t is voiced only by sandhi


def written_names(index: SoundIndex, found: Iterable[tuple[str, Matches]], passage_key: PassageKey) -> list[str]:
    """The text's spellings of the readings that were found, the commonest first."""
    totals: dict[str, float] = defaultdict(float)
    for reading, matches in found:
        powers = matches.weights.astype(float) ** _SHARPNESS
        sample, skipped = np.argsort(-powers, kind="stable")[:_SAMPLE_MATCHES], len(split_word(reading)[0])
        scale = powers.sum() / powers[sample].sum()
        by_core: dict[str, list[_Use]] = defaultdict(list)
        for match in sample:
            start = int(matches.starts[match])
            letters = index.letters(start, matches.length + 2)
            following = f"{letters[-2]} " if index.opens_word(start + matches.length + 1) else letters[-2:]
            by_core[letters[skipped:-2]].append(_Use(float(matches.weights[match]), start, following))
        spellings = sorted((scale * sum(use.weight**_SHARPNESS for use in uses), uses) for uses in by_core.values())
        for total, uses in spellings[-_MAX_SPELLINGS:]:
            totals[_spell(index, reading, uses, passage_key)] += total
    enough = _MIN_SHARE_OF_COMMONEST * max(totals.values(), default=0)
    return sorted((name for name in totals if totals[name] >= enough), key=lambda name: -totals[name])
