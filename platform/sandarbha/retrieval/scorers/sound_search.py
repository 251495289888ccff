"""Look up a query's names and Indic words by their sound, in all the spellings that the text has for them."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import regex

from sandarbha.retrieval.scorers import spelling
from sandarbha.retrieval.scorers.names import MAX_WORD_LETTERS, NO_MATCHES, Matches, SoundIndex, merge
from sandarbha.retrieval.scorers.query_likelihood import Postings, QueryLikelihood
from sandarbha.retrieval.scorers.spelling_rules import Reach, readings
from sandarbha.retrieval.scorers.written_names import PassageKey, written_names
from sandarbha.text.language_detection import is_english
from sandarbha.text.phonetic_keys import VOWELS, phonetic_key
from sandarbha.text.romanisation import ASCII_SCHEMES, SLP1_ACCENT, Scheme, from_roman, has_diacritics

GOOD_MATCH = 0.3  # a word whose best match weighs more than this is probably in the text
WHOLE_MATCH, _POOR_MATCH = 0.7, 0.05  # under these weights, the regions' habits and then slips are tried
# The least weight of a match by the regions' habits, of one for a word that may not be a name, and of one with a slip.
_MIN_LOOSE_FIT, _MIN_UNLIKELY_FIT, _MIN_SLIP_FIT = 0.08, 0.2, 0.01
_MIN_SHARE_OF_BEST = 0.25  # that a reading's best match must have, to be searched beside the best reading
_MODERN_SPELLING = 0.4  # the weight of reading IAST or an Indic script as loosely as everyday spelling
_CHANCE = 0.5  # that a loose reading is an accident, if the text never has it as a whole word
_MIN_SLIP_LETTERS, _MAX_ENGLISH_LETTERS = 6, 14
_MAX_NAMES = 4  # that are listed as spellings, or as suggestions
_MIN_SUGGESTION_LETTERS, _MIN_SUGGESTION_WEIGHT, _MIN_SUGGESTION_USES = 5, 0.035, 1.5
_PIECE_LETTERS = 8  # a longer name that is not found is looked for in pieces, which overlap by half
_MIN_PART_LETTERS, _COMPOUND_PART_WEIGHT = 4, 0.7  # of each of the two words that a name is found as
_CACHED_WORDS = 2048

ROMAN_WORD = regex.compile(r"\p{Latin}[\p{Latin}\u0300-\u036f]*")
_LETTER_MARK = regex.compile(r"[a-z][A-Z]|\b[A-Z]{2}[a-z]|~[nN]|\^[iI]")  # as in kRSNa or j~nAna, and not in English
SCHEME_MARK = regex.compile(f"{_LETTER_MARK.pattern}|{SLP1_ACCENT.pattern}")
_ACCENTED_WORD = regex.compile(rf"\b(?:[A-Za-z]++{SLP1_ACCENT.pattern})+[A-Za-z]*")
# Letters and endings that English has, and Indic names in Latin letters do not.
_ENGLISH_SPELLING = regex.compile(r"[fqz]|c(?!c?h)|e[au]|oa|io|wh|(?:[^aeiou]e[sd]?|ing|ly|ent|ess|ous|ism|ists?)$")
_SCHEME_WORD = regex.compile(r"[A-Za-z~](?:[A-Za-z~^']|\.(?=[A-Za-z]))*")


class SoundTerm(NamedTuple):
    """A word, or a piece of one, that was found by its sound."""

    matches: Matches
    postings: Postings
    weight: float  # 1 for a whole word
    readings: Mapping[str, Matches] = {}  # the keys that `matches` were found by, each with its own


def _looks_english(word: str) -> bool:
    is_plain = word.isascii() and word.islower() and len(word) <= _MAX_ENGLISH_LETTERS
    return is_plain and _ENGLISH_SPELLING.search(word) is not None


class SoundSearch:
    """Turns words into the terms that they are searched by. A word that is not found has none."""

    def __init__(self, index: SoundIndex, model: QueryLikelihood) -> None:
        self.index, self._model = index, model
        self._sound_terms = lru_cache(_CACHED_WORDS)(self._search_by_sound)

    def find_indic(self, key: str) -> list[SoundTerm]:
        """Find a word that was typed in an Indic script, given its phonetic key."""
        return self._sound_terms(key, True, Reach.SLIPS, 1.0)

    def find_roman(self, word: str, exact: bool, is_name: bool, as_spelt: bool = False) -> list[SoundTerm]:
        """Find a word in Latin letters, which are IAST if `exact`. Only a name is tried with slips, or in pieces.

        With `as_spelt`, no other spelling is tried.
        """
        reach = Reach.PLAIN if as_spelt or _looks_english(word) else Reach.SLIPS if is_name else Reach.REGIONS
        return self._sound_terms(spelling.roman_key(word, exact), exact, reach, 1.0)

    def find_joined(self, first: str, second: str, exact: bool) -> list[SoundTerm]:
        """Find two words in Latin letters as one. There is no term unless the text has that word."""
        terms = self._sound_terms(spelling.roman_key(first + second, exact), exact, Reach.REGIONS, 1.0)
        return [term for term in terms if term.matches.best_weight > GOOD_MATCH]

    def spellings(self, terms: list[SoundTerm], passage_key: PassageKey) -> list[str]:
        """How the text spells what these terms found, in IAST, the commonest first."""
        names = (name for term in terms for name in written_names(self.index, term.readings.items(), passage_key))
        return list(dict.fromkeys(names))[:_MAX_NAMES]

    def suggestions(self, word: str, passage_key: PassageKey) -> list[str]:
        """The text's words, in IAST, near a word in Latin letters that it does not plainly have."""
        key = spelling.roman_key(word, exact := has_diacritics(word))
        if _looks_english(word) or not _MIN_SUGGESTION_LETTERS <= len(key) <= MAX_WORD_LETTERS:
            return []
        searched = self.find_roman(word, exact, is_name=True)
        if any(term.readings and term.matches.best_weight >= WHOLE_MATCH for term in searched):
            return []
        near: dict[str, tuple[float, Matches]] = {}
        for reach in [Reach.SLIPS, Reach.REGIONS] if spelling.strictness(len(key)) <= 1 else [Reach.SLIPS]:
            for heard, weight in readings(key, reach, self.index.ranks, lambda: _MIN_SUGGESTION_WEIGHT):
                if len(heard) >= _MIN_SUGGESTION_LETTERS and heard not in near:
                    matches = self.index.find(heard, exact=False)
                    whole = self.index.count_uses(heard, matches)[0] if matches.best_weight >= WHOLE_MATCH else 0
                    near[heard] = (weight * whole if whole >= _MIN_SUGGESTION_USES else 0, matches)
        best = sorted((heard for heard in near if near[heard][0]), key=lambda heard: -near[heard][0])[:_MAX_NAMES]
        names = [written_names(self.index, [(heard, near[heard][1])], passage_key)[0] for heard in best]
        shown = self.spellings(searched, passage_key)
        return [name for name in dict.fromkeys(names) if name not in shown]

    def _add_readings(
        self, found: dict[str, Matches], key: str, exact: bool, reach: Reach, floor: float, prior: float = 1
    ) -> float:
        """Add to `found` the readings of a key that fit better than `floor`, and return the best weight in it.

        Their weights are multiplied by `prior`. A reading of the key's endings or variants is added however it fits.
        """
        best = max((matches.best_weight for matches in found.values()), default=0.0)
        root, is_loose = 1 / spelling.strictness(len(key)), reach >= Reach.REGIONS

        def min_weight() -> float:
            return float((max(floor, _MIN_SHARE_OF_BEST * best) / prior) ** root)

        for heard, weight in readings(key, reach, self.index.ranks, min_weight):
            known = found.get(heard, NO_MATCHES).best_weight
            weight = prior * weight ** spelling.strictness(min(len(key), len(heard) + 1))
            if len(heard) <= 1 or (known if is_loose else known >= weight):
                continue
            matches = self.index.find(heard, exact)
            if is_loose and matches.best_weight:
                weight *= 1 - _CHANCE / (1 + self.index.count_uses(heard, matches)[0])
            if weight * matches.best_weight > (floor if is_loose else known):
                found[heard] = matches.scaled(weight)
                best = max(best, found[heard].best_weight)
        return best

    def _find_spellings(self, key: str, exact: bool, reach: Reach) -> dict[str, Matches]:
        """The matches of each reading of a key that the text has. The search widens only while they are poor."""
        found: dict[str, Matches] = {}
        best = close = self._add_readings(found, key, exact, min(reach, Reach.EDITIONS), _MIN_SHARE_OF_BEST)
        if reach >= Reach.REGIONS and best < (_POOR_MATCH if exact else WHOLE_MATCH):
            floor = _MIN_LOOSE_FIT if reach == Reach.SLIPS else _MIN_UNLIKELY_FIT
            best = self._add_readings(found, key, False, Reach.REGIONS, floor, _MODERN_SPELLING if exact else 1)
        if reach == Reach.SLIPS and best < _POOR_MATCH and len(key) >= _MIN_SLIP_LETTERS:
            best = self._add_readings(found, key, exact, Reach.SLIPS, _MIN_SLIP_FIT)
        if best > close:  # the word that was meant may have variants too
            meant = max(found, key=lambda heard: found[heard].best_weight)
            self._add_readings(found, meant, exact, Reach.EDITIONS, 0, prior=best)
        return {heard: matches for heard, matches in found.items() if matches.best_weight > _MIN_SHARE_OF_BEST * best}

    def _term(self, matches: Matches, weight: float, found: Mapping[str, Matches]) -> SoundTerm:
        counts = matches.weights * np.sqrt(matches.weights / matches.best_weight)  # so that doubtful ones do not add up
        return SoundTerm(matches, self._model.postings(self.index.passages(matches), counts), weight, found)

    def _compound_parts(self, key: str, exact: bool) -> list[Matches]:
        """The matches of the two words that a name is made of, as Plakṣadvīpa is, if the text has both."""
        if len(heard := spelling.as_heard(key)) > MAX_WORD_LETTERS:
            return []
        cuts = [cut for cut in range(_MIN_PART_LETTERS, len(heard) - _MIN_PART_LETTERS + 1) if heard[cut - 1] in VOWELS]
        pairs = ([self.index.find(part, exact) for part in (heard[:cut], heard[cut:])] for cut in cuts)
        found = (pair for pair in pairs if min(matches.best_weight for matches in pair) > GOOD_MATCH)
        return max(found, key=lambda pair: pair[0].best_weight * pair[1].best_weight, default=[])

    def _search_by_sound(self, key: str, exact: bool, reach: Reach, weight: float) -> list[SoundTerm]:
        """One term for a word that is found whole, or else one for each part or piece of a name that is found."""
        if len(spelling.as_heard(key).removesuffix("s")) <= 1:  # one letter would match everywhere
            return []
        if len(key) <= MAX_WORD_LETTERS and (found := self._find_spellings(key, exact, reach)):
            return [self._term(merge(list(found.values())), weight, found)]
        if reach == Reach.SLIPS and (parts := self._compound_parts(key, exact)):
            return [self._term(matches, weight * _COMPOUND_PART_WEIGHT, {}) for matches in parts]
        if len(key) <= _PIECE_LETTERS or reach < Reach.SLIPS:
            return []
        starts = [*range(0, len(key) - _PIECE_LETTERS, _PIECE_LETTERS // 2), len(key) - _PIECE_LETTERS]
        pieces = (key[start : start + _PIECE_LETTERS] for start in starts)
        terms = (term for piece in pieces for term in self._sound_terms(piece, exact, Reach.PLAIN, weight / 2))
        return [term._replace(readings={}) for term in terms]  # a piece is no spelling to show

    def transliterate(self, query: str) -> str:
        """Put words in Harvard-Kyoto, ITRANS or SLP1 into Devanagari, by the scheme that best fits the collection."""
        in_english = is_english(query)

        def convert(scheme: Scheme, word: regex.Match[str]) -> str:
            return word[0] if in_english and not _LETTER_MARK.search(word[0]) else from_roman(word[0], scheme)

        def fit(reading: str) -> float:
            """Long words that the collection has count for a reading, and Latin letters left in it count against."""
            words = (word[:MAX_WORD_LETTERS] for word in phonetic_key(reading).split() if len(word) > 1)
            matches = (self.index.find(spelling.as_heard(word), exact=True) for word in words)
            return sum(match.best_weight**0.5 * match.length for match in matches) - len(ROMAN_WORD.findall(reading))

        def read_accents(word: regex.Match[str]) -> str:
            """A slash may also stand between two words, so it is an accent only if the collection has the whole."""
            heard = spelling.as_heard(phonetic_key(devanagari := from_roman(word[0], "slp1")))[:MAX_WORD_LETTERS]
            return devanagari if heard and self.index.find(heard, exact=True).best_weight > GOOD_MATCH else word[0]

        query = _ACCENTED_WORD.sub(read_accents, query)
        if not _LETTER_MARK.search(query):
            return query
        return max((_SCHEME_WORD.sub(partial(convert, scheme), query) for scheme in ASCII_SCHEMES), key=fit)
