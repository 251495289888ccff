"""Look up a query's names and Indic words by their sound, trying other spellings of one that is not found."""

from functools import lru_cache, partial
from typing import NamedTuple

import regex

from sandarbha.retrieval.scorers import spelling
from sandarbha.retrieval.scorers.names import MAX_WORD_LETTERS, Matches, SoundIndex
from sandarbha.retrieval.scorers.query_likelihood import Postings, QueryLikelihood
from sandarbha.text.language_detection import is_english
from sandarbha.text.phonetic_keys import phonetic_key
from sandarbha.text.romanisation import ASCII_SCHEMES, Scheme, from_roman

GOOD_MATCH, _POOR_MATCH = 0.3, 0.05  # under these weights, other spellings and then typos are tried
_PIECE_LETTERS = 8  # a longer name that is not found is looked for in pieces, which overlap by half
_CACHED_WORDS = 2048

ROMAN_WORD = regex.compile(r"\p{Latin}[\p{Latin}\u0300-\u036f]*")
SCHEME_MARK = regex.compile(r"[a-z][A-Z]|\b[A-Z]{2}[a-z]|~[nN]|\^[iI]")  # as in kRSNa or j~nAna, and not in English
_SCHEME_WORD = regex.compile(r"[A-Za-z~](?:[A-Za-z~^']|\.(?=[A-Za-z]))*")


class SoundTerm(NamedTuple):
    """A word, or a piece of one, that was found by its sound."""

    matches: Matches
    postings: Postings
    weight: float  # 1 for a whole word


class SoundSearch:
    """Turns words into the terms that they are searched by. A word that is not found has none."""

    def __init__(self, index: SoundIndex, model: QueryLikelihood) -> None:
        self.index, self._model = index, model
        self._sound_terms = lru_cache(_CACHED_WORDS)(self._search_by_sound)

    def find_indic(self, key: str) -> list[SoundTerm]:
        """Find a word that was typed in an Indic script, given its phonetic key."""
        return self._sound_terms(key, True, False, True, 1.0)

    def find_roman(self, word: str, exact: bool, is_name: bool) -> list[SoundTerm]:
        """Find a word in Latin letters, which are IAST if `exact`. Only a name is tried with typos, or in pieces."""
        return self._sound_terms(spelling.roman_key(word, exact), exact, word[-1] in "sS", is_name, 1.0)

    def _best_matches(self, key: str, exact: bool, ends_in_s: bool, allow_typos: bool) -> Matches:
        """Try a word without and with its English plural `s`, then in other spellings, and then with a typo."""
        tries = [self.index.find(form, exact) for form in ([key[:-1], key] if ends_in_s else [key])]
        if not exact and max(matches.best_weight for matches in tries) < GOOD_MATCH:
            tries += [self.index.find(form, exact) for form in spelling.alternative_keys(key)]
        if allow_typos and max(matches.best_weight for matches in tries) < _POOR_MATCH:
            tries.append(self.index.find_misspelt(key[:-1] if ends_in_s else key, exact))
        return max(tries, key=lambda matches: matches.best_weight)

    def _search_by_sound(self, key: str, exact: bool, ends_in_s: bool, is_name: bool, weight: float) -> list[SoundTerm]:
        """One term for a word that is found whole, or else one for each piece of a long name that is found."""
        if len(spelling.as_heard(key)) <= (2 if ends_in_s else 1):  # one letter would match everywhere
            return []
        matches = self._best_matches(key, exact, ends_in_s, is_name) if len(key) <= MAX_WORD_LETTERS else None
        if matches and matches.best_weight:
            return [SoundTerm(matches, self._model.postings(self.index.passages(matches), matches.weights), weight)]
        if len(key) <= _PIECE_LETTERS or not is_name:
            return []
        starts = [*range(0, len(key) - _PIECE_LETTERS, _PIECE_LETTERS // 2), len(key) - _PIECE_LETTERS]
        pieces = (key[start : start + _PIECE_LETTERS] for start in starts)
        return [term for piece in pieces for term in self._sound_terms(piece, exact, False, False, weight / 2)]

    def transliterate(self, query: str) -> str:
        """Put words in Harvard-Kyoto, ITRANS or SLP1 into Devanagari, by the scheme that best fits the collection."""
        in_english = is_english(query)

        def convert(scheme: Scheme, word: regex.Match[str]) -> str:
            return word[0] if in_english and not SCHEME_MARK.search(word[0]) else from_roman(word[0], scheme)

        def fit(reading: str) -> float:
            """Long words that the collection has count for a reading, and Latin letters left in it count against."""
            words = (word[:MAX_WORD_LETTERS] for word in phonetic_key(reading).split() if len(word) > 1)
            matches = (self.index.find(word, exact=True) for word in words)
            return sum(match.best_weight**0.5 * match.length for match in matches) - len(ROMAN_WORD.findall(reading))

        return max((_SCHEME_WORD.sub(partial(convert, scheme), query) for scheme in ASCII_SCHEMES), key=fit)
