"""The ways in which a name's spelling may differ from the text's, as weighted edits of its phonetic key.

An edit reads some typed letters as others. Its weight, from 0 to 1, says how usual that is. The edits are grouped by
*habit*, such as Bengali's. Whoever has a habit shows it throughout a word, so a habit's own weight is paid only once.
Letters that `spelling` counts as confusable, such as b and v, or t and th, need no edit.

`readings` tries the edits from left to right, best first, and gives up on a reading as soon as the text lacks its
start. To add a kind of spelling, add a row to `_HABITS`. Its patterns match keys, whose letters `spelling` explains.
"""

import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from functools import lru_cache
from heapq import heappop, heappush
from typing import NamedTuple

from sandarbha.retrieval.scorers.spelling import as_heard
from sandarbha.text.phonetic_keys import VOWELS

_CACHED_JOINS = 1 << 13
_MAX_STEPS = 3000  # for one word, which bounds its time


class Reach(IntEnum):
    """How far from the typed word a search goes. Endings are always tried."""

    PLAIN = 0
    EDITIONS = 1  # the variants that texts have among themselves
    REGIONS = 2  # those, and the habits of modern languages
    SLIPS = 3  # one typing slip


class _Habit(NamedTuple):
    reach: Reach
    weight: float
    # Each has a pattern, its replacements (`-` is nothing) and a weight. C is a consonant and V a vowel if in braces.
    edits: list[tuple[str, str, float]]


_HABITS = {
    "endings": _Habit(Reach.PLAIN, 1, [
        ("(?<=...{V})H$", "-", 1),
        ("(?<=...{V})[Mm]$", "-", 0.8),  # Bhagavatam
        ("(?<=...[aA])n(?=(?:ji)?$)", "-", 0.7),  # a stem in -an, or a Tamil name: Sudhāman, Krishnan
        ("(?<=...i)n$", "-", 0.5),  # Keśin
        ("(?<=..[vm][aA])(?:t|[nM]ta?)$", "-", 0.7),  # Satyavat, Satyavanta
        ("(?<=..[aAiIuU])s$", "-", 0.7),  # an English plural, or a stem in -as
    ]),
    "editions": _Habit(Reach.EDITIONS, 1, [
        ("(?<=...{C})l(?=..)", "r", 0.8),  # Prahlāda and Prahrāda
        ("(?<=...{C})r(?=..)", "l", 0.8),
        ("(?<=.)[lL]", "r q", 0.3),  # elsewhere it more often makes another word: Ilā and Iḍā, but Śukla and Śukra
        ("(?<=.)[rq]", "l", 0.3),
        ("^n[aA]ra?(?={C})", "nri", 0.6),  # Narasiṃha and Nṛsiṃha
        ("^n(?:f|ri)", "nara", 0.6),
        ("^f", "ar", 0.5),  # after a word in -a
        ("(?<=...[iuf])t$", "d", 0.8),  # Parīkṣit before a voiced sound
        ("(?<=...[iu])d$", "t", 0.8),  # Balabhid at the end of a line
        ("(?<=...[iuf])[cjS]$", "k g", 0.8),  # Yajñabhuj and Yajñabhuk
        ("(?<=.{V}{C})(?={C}{V}...)", "a", 0.7),  # the metre may drop a vowel: Janmejaya and Janamejaya
        ("(?<=t)f$", "A ar u", 0.7),  # Dhātṛ, as Dhātā or Dhātuḥ
    ]),
    "dropped vowels": _Habit(Reach.REGIONS, 1, [
        ("(?<={C})(?={C})", "a", 0.8),  # Devki, Balram
        ("(?<={C})(?={C})", "u i", 0.3),  # Parshram
        ("(?<={C})f", "ar ara", 0.4),  # r that has lost its vowel reads as ṛ
        ("(?<={C})f$", "ra", 0.9),  # Indr
        ("(?<=[iI])(?=[aAu])", "y", 0.9),  # Kalia
        ("(?<={C})[iI](?=[aA])", "y", 0.7),  # Ahalia
        ("(?<={C})y(?!{V})", "i", 0.9),  # Parvathy
        ("E", "aya", 0.6),  # Vijai
        ("ay(?!{V})", "E", 0.4),
        ("eo", "eva", 0.8),  # Baldeo
        ("O", "ava", 0.5),  # Madhau
        ("O", "o", 0.4),
        ("o", "O", 0.5),  # Dropadi
        ("e", "E", 0.4),  # Kekeyi
    ]),
    "added vowels": _Habit(Reach.REGIONS, 0.7, [
        ("(?<={C})[aiu](?=[rlyvnmR])", "-", 0.6),  # Prahalad, Dharam, Sathiya
        ("(?<=[rl])[aiu](?={C})", "-", 0.5),
        ("(?<={C})ur(?={C})", "ru", 0.8),  # Dhurva
        ("(?<=^[pkgtdbB])ar(?={C})", "ra", 0.4),  # Pardyumn
        ("(?<={C})[ae]r$", "ra", 0.9),  # Gajender
    ]),
    "vocalic r": _Habit(Reach.REGIONS, 1, [
        ("(?<!{V})r[uU](?={C})", "ri", 0.8),  # Krushna
        ("(?<={C})(?:ir[iu]|[aiu]r|r[ae])(?={C})", "ri", 0.35),  # Kirushnan, Pirthu
    ]),
    "conjuncts": _Habit(Reach.REGIONS, 1, [
        ("g+[ny]|dny|jy(?=[aA])", "jY", 0.8),  # Yagya, Yagna, Yadnya
        ("[nM][gG]h?(?![rl])", "Mh", 0.8),  # Narsingh
        ("[nM][gv](?=[sS])", "M", 0.8),  # Kangsa
        ("lh", "hl hr", 0.8),  # Pralhad
        ("[Mm]h", "hm", 0.8),  # Bramha
        ("nh", "hn", 0.8),  # Janhavi
        ("c?C|k?K|[tk]c", "ks", 0.5),  # Lachhman, Dakkha, Meenatchi
        ("kK", "ksm", 0.5),  # Lakkhan
        ("[Mm](?=v)", "Mb Mba", 0.6),  # Jamvant
    ]),
    "Hindi": _Habit(Reach.REGIONS, 0.8, [
        ("j", "y", 0.8),  # Jamuna
        ("(?<={C})ya(?={C})", "i", 0.5),  # Hiranyakashyap
        ("(?<={C})i(?={C})", "a", 0.25),  # Dwarika
        ("(?<={C})a(?={C})", "i", 0.25),  # Rukmani
        ("(?<=[kgpbvmdt])i(?=s)", "ri", 0.6),  # Kishan
        ("(?<={V}[rst])a(?=[nm]$)", "-", 0.9),  # Karan, Dharam
        ("^[ie](?=s{C})", "-", 0.7),  # Iskand
        ("(?<={V})r(?!{C})", "q", 0.6),  # Garur
        ("L", "j", 0.6),  # typed z
    ]),
    "Bengali and Odia": _Habit(Reach.REGIONS, 0.6, [
        ("o", "a", 0.9),  # Boloram
        ("j", "y", 0.9),
        ("^n[ao]ro?(?={C})", "nri", 0.6),
        ("gg", "jY", 0.9),  # Joggo
        ("(?<=([tdsnlbk]))\\1", "y v", 0.7),  # a doubled consonant for a conjunct: Shotto, Bisshamitra
        ("oi", "E", 0.9),
    ]),
    "Tamil": _Habit(Reach.REGIONS, 0.5, [
        ("[kK]", "g h", 0.6),  # one letter serves for voiced and unvoiced stops
        ("[gG]", "k h", 0.7),
        ("h", "g k", 0.4),
        ("[tT]", "d D", 0.7),
        ("[dD]", "t", 0.7),
        ("p", "b B", 0.6),
        ("[bB]", "p", 0.6),
        ("s", "c j", 0.5),
        ("c", "s j", 0.5),
        ("j", "c", 0.5),
        ("(?<={V})(?=c)", "s", 0.5),  # Arichandran
        ("^[aiu](?=[rly])", "-", 0.8),  # Iraman
        ("^(?=[aAiI])", "h", 0.8),  # Anuman
        ("^e", "ya", 0.6),  # Eman
        ("(?<={C})[iu](?=[rlyvnm])", "-", 0.9),  # Thuruvan
        ("(?<={C})[iu](?={C})", "-", 0.5),
    ]),
    "southern endings": _Habit(Reach.REGIONS, 1, [
        ("(?<=..{C})(?:[aA]r|u[dq]u|ulu|E|[ae]y)$", "a", 0.7),  # Naradar, Krishnudu, Seethai
        ("(?<=..{C})[eu]$", "a", 0.4),  # Seethe, Ramu
        ("(?<=..[iu])(?:vu|du|yar|yan)$", "-", 0.7),  # Vishnuvu
    ]),
    "honorifics": _Habit(Reach.REGIONS, 1, [
        ("(?<=....)(?:j[iI]|d[eE]v[aiI]?|deo|d[eE]bo?|devudu|muni|r[iu]si|mahar[aA]ja?|s[vu]?am[iy]|n[aA]Ta?|mata|"
         "Baga?van|garu)$", "-", 0.7),
        ("(?<=^.{V}{C})(?:j[iI]|d[eE]v)$", "a", 0.7),  # after a short name that has lost its last vowel: Shivji
        ("(?<=..{C})(?:[aA]c[aA]r(?:ya?|i)|[aA]sur(?:a|an|udu)?|aMma|appa|ayya|Eah)$", "a", 0.6),  # Shukracharya
        ("(?<=..[iI])y?aMma$", "-", 0.6),
        ("^(?:sr[iI]|Tiru)(?=....)", "-", 0.6),
    ]),
    "slips": _Habit(Reach.SLIPS, 1, [
        ("(?<=.){V}(?=.)", "a i u e o", 0.1),
        ("(?<=.){C}", "k g c j t d n p b m y r l v s h", 0.04),
        ("(?<=.).", "-", 0.04),
        ("(?<=.)(?=.)", "a i u n m y r v s h", 0.04),
    ]),
}  # fmt: skip
_CLASSES = {"C": f"[^{VOWELS}]", "V": f"[{VOWELS}]"}
_RULES = {
    reach: [
        (
            re.compile(pattern.format(**_CLASSES)),
            replacements.replace("-", "").split(" "),
            weight,
            habit.weight,
            1 << bit,
        )
        for bit, habit in enumerate(_HABITS.values())
        if habit.reach in (Reach.PLAIN, reach) or (habit.reach, reach) == (Reach.EDITIONS, Reach.REGIONS)
        for pattern, replacements, weight in habit.edits
    ]
    for reach in Reach
}


_SLIP = 1 << list(_HABITS).index("slips")  # the one habit that may show only once
_cached_as_heard = lru_cache(_CACHED_JOINS)(as_heard)


def _join(letters: str, more: str) -> str:
    """Add to letters that are as heard, and keep them so."""
    return letters[:-2] + _cached_as_heard(letters[-2:] + more)


def readings(
    key: str, reach: Reach, text_has: Callable[[str], object], min_weight: Callable[[], float]
) -> Iterator[tuple[str, float]]:
    """Yield the keys that a typed key may stand for, each with its weight, best first.

    `text_has` says whether the text has some letters anywhere. `min_weight` may rise between readings.
    """
    edits: list[list[tuple[int, list[str], float, float, int]]] = [[] for _ in key]  # by the letter they start at
    for pattern, replacements, weight, habit_weight, habit in _RULES[reach]:
        is_slip = habit == _SLIP
        for match in pattern.finditer(key):
            if not is_slip or text_has(_cached_as_heard(key[match.end() : -2])):  # the rest must be right
                edits[match.start()].append((match.end(), replacements, weight, habit_weight, habit))
    # A state has its negated weight, how many typed letters it has read and as what, its habits, and where it inserted.
    queue, floor = [(-1.0, 0, "", 0, -1)], min_weight()
    seen: set[tuple[int, str]] = set()
    while queue and -queue[0][0] >= floor and len(seen) < _MAX_STEPS:
        negated, start, letters, habits, inserted_at = heappop(queue)
        for at in range(start, len(key) + 1):  # go on without an edit, and queue those that are passed
            # Sandhi may change a first or a last vowel, so those are not looked for.
            if letters and letters[-1] not in VOWELS and not text_has(letters[letters[0] in VOWELS :]):
                break
            if (at, letters) in seen:
                break
            seen.add((at, letters))
            if at == len(key):
                yield letters, -negated
                floor = min_weight()
                break
            for end, replacements, weight, habit_weight, habit in edits[at]:
                edited = negated * (weight if habits & habit else weight * habit_weight)
                if -edited >= floor and end != inserted_at and not habits & habit & _SLIP:
                    for more in replacements:
                        heappush(queue, (edited, end, _join(letters, more), habits | habit, at if end == at else -1))
            letters = _join(letters, key[at])
