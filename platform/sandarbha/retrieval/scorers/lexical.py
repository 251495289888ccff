"""The default scorer: a query's English words through the lexicon, and its names and Indic words by their sound."""

from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex

from sandarbha.retrieval.lexicon.table import Lexicon
from sandarbha.retrieval.scorers.fusion import Scores
from sandarbha.retrieval.scorers.names import MAX_WORD_LETTERS, Matches, Names
from sandarbha.retrieval.scorers.psq import Psq
from sandarbha.retrieval.scorers.query_likelihood import Layout, Postings
from sandarbha.retrieval.scorers.spelling import other_spellings, roman_key, sounds
from sandarbha.text.english import is_english, stem
from sandarbha.text.phonetic_keys import phonetic_key
from sandarbha.text.romanisation import ASCII_SCHEMES, Scheme, from_roman, has_diacritics

_ALSO_TRANSLATED = 0.4  # the weight of a name's sound when the lexicon knows the name too
_OFTEN_CAPITALISED = 0.3
_WELL_KNOWN_USES = 5  # with fewer, a name goes by its sound alone, if that is found
_POOR_MATCH, _GOOD_MATCH = 0.05, 0.3
_PIECE_LETTERS = 8
_CACHED_WORDS = 2048

_BROKEN_WORD = regex.compile(r"(?<=\p{L})- (?=\p{Ll})")
_ROMAN_WORD = regex.compile(r"\p{Latin}[\p{Latin}\u0300-\u036f]*")
_INDIC_WORD = regex.compile(r"[^\P{L}\p{Latin}]\S*")
_SCHEME_WORD = regex.compile(r"[A-Za-z~](?:[A-Za-z~^']|\.(?=[A-Za-z]))*")
_SCHEME_MARK = regex.compile(r"[a-z][A-Z]|\b[A-Z]{2}[a-z]|~[nN]|\^[iI]")


class Sound(NamedTuple):
    matches: Matches
    postings: Postings


class Terms(NamedTuple):
    rows: list[int]  # of the lexicon
    sounds: list[Sound]


def is_indic(query: str) -> bool:
    """Whether a query is in the collection's language, in any script, and not in English."""
    roman, indic = _ROMAN_WORD.findall(query), _INDIC_WORD.findall(query)
    marked = sum(has_diacritics(word) or _SCHEME_MARK.search(word) is not None for word in roman)
    return len(indic) > len(roman) or (marked > len(roman) / 4 and not is_english(query))


class Lexical:
    def __init__(self, folder: Path, layout: Layout, language: str, lexicon: Lexicon | None) -> None:
        self._layout, self._language, self.lexicon = layout, language, lexicon
        self.names = Names(folder / "sounds", language)
        self._psq = Psq(folder / "psq") if lexicon else None
        self._sounds = lru_cache(_CACHED_WORDS)(self._look_for)

    def _best_matches(self, key: str, exact: bool, plural: bool, typos: bool) -> Matches | None:
        found = [self.names.find(own, exact) for own in ([key[:-1], key] if plural else [key])]
        if not exact and max(own.best for own in found) < _GOOD_MATCH:
            found += [self.names.find(other, exact) for other in other_spellings(key)]
        if typos and max(own.best for own in found) < _POOR_MATCH:
            found.append(self.names.find_misspelt(key[: len(key) - plural], exact))
        best = max(found, key=lambda own: own.best)
        return best if best.best else None

    def _look_for(self, key: str, exact: bool, plural: bool, is_name: bool, weight: float) -> list[Sound]:
        if len(sounds(key)) < 2 + plural:
            return []
        if len(key) <= MAX_WORD_LETTERS and (found := self._best_matches(key, exact, plural, is_name)):
            places, gains = self._layout.postings(self.names.passages(found), found.weights)
            return [Sound(found, Postings(places, gains * np.float32(weight)))]
        if len(key) <= _PIECE_LETTERS or not is_name:
            return []
        starts = [*range(0, len(key) - _PIECE_LETTERS, _PIECE_LETTERS // 2), len(key) - _PIECE_LETTERS]
        pieces = (key[start : start + _PIECE_LETTERS] for start in starts)
        return [sound for piece in pieces for sound in self._sounds(piece, exact, False, False, weight / 2)]

    def _indic_sounds(self, text: str) -> list[Sound]:
        words = dict.fromkeys(phonetic_key(text, self._language == "sa").split())
        return [sound for word in words for sound in self._sounds(word, True, False, True, 1.0)]

    def _without_schemes(self, query: str) -> str:
        """Words in Harvard-Kyoto, ITRANS or SLP1 go into Devanagari, by the scheme that the collection bears out."""
        in_english = is_english(query)

        def read(scheme: Scheme, word: regex.Match[str]) -> str:
            return word[0] if in_english and not _SCHEME_MARK.search(word[0]) else from_roman(word[0], scheme)

        def support(reading: str) -> float:
            words = phonetic_key(reading).split()
            found = (self.names.find(word[:MAX_WORD_LETTERS], True) for word in words if len(word) > 1)
            return sum(own.best**0.5 * own.length for own in found) - len(_ROMAN_WORD.findall(reading))

        return max((_SCHEME_WORD.sub(partial(read, scheme), query) for scheme in ASCII_SCHEMES), key=support)

    def terms(self, query: str, translate: bool) -> Terms:
        query = _BROKEN_WORD.sub("", query)
        if self._language == "sa" and _SCHEME_MARK.search(query) and not has_diacritics(query):
            query = self._without_schemes(query)
        rows, heard = [], [] if query.isascii() else self._indic_sounds(query)
        lexicon, in_iast, is_prose = self.lexicon if translate else None, has_diacritics(query), is_english(query)
        for place, word in enumerate(dict.fromkeys(_ROMAN_WORD.findall(query))):
            if not (term := stem(word)):
                continue
            row = lexicon.rows.get(term) if lexicon else None
            uses, capitalised = (lexicon.uses[row], lexicon.capitalised[row]) if lexicon and row is not None else (0, 0)
            has_capital = word[0].isupper() and not word.isupper() and (place > 0 or not is_prose)
            found, is_well_known = [], uses >= _WELL_KNOWN_USES
            if not uses or has_capital or not word.isascii() or capitalised > _OFTEN_CAPITALISED * uses:
                exact = in_iast and (not word.isascii() or word[0].isupper() or not is_prose)
                is_name = not word.isascii() or word[0].isupper() or not is_prose
                weight = _ALSO_TRANSLATED if is_well_known else 1.0
                found = self._sounds(roman_key(word, exact), exact, word[-1] in "sS", is_name, weight)
            heard += found
            if row is not None and (is_well_known or not any(own.matches.best > _GOOD_MATCH for own in found)):
                rows.append(row)
        return Terms(list(dict.fromkeys(rows)), heard)

    def scores(self, terms: Terms) -> Scores:
        translated = [self._psq.postings(row) for row in terms.rows] if self._psq else []
        return self._layout.scores(translated + [sound.postings for sound in terms.sounds])
