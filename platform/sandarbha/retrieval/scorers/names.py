"""Find a word by its sound, wherever sandhi or a compound has put it.

The collection is stored as one array of letter codes, without spaces. A suffix array lists its positions in the order
of the letters that follow them, with letters that are easily confused counted as one. Each further letter of a word
narrows it to the positions at which the word may be. Each then gets a weight from 0 to 1: the product, over the letters
there, of their weights in the word's profile.

`spelling` defines the terms. A *profile* says, for each letter of a word, how well every letter of a text would match
it. Its *core* is the part that sandhi and case endings leave alone, which is what is searched for. *Rough* codes give
easily confused letters one code, and `WORD_START` is added to the code of a letter that follows a space.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sandarbha.files.arrays import Floats, Integers, open_arrays, save_arrays
from sandarbha.retrieval.scorers.spelling import (
    CODES,
    ENDS_WORD,
    STEM_VOWELS,
    WORD_START,
    as_heard,
    rough_codes,
    word_profile,
)
from sandarbha.text.phonetic_keys import DOUBLED_AFTER_R, LETTERS, VOWELS

MAX_WORD_LETTERS = 24  # a longer word is looked for in pieces
_SORTED_LETTERS, _BITS_PER_LETTER = 10, 6  # suffixes are sorted by as many letters as fit in 64 bits
_MARGIN_LETTERS = 2 * MAX_WORD_LETTERS + 4  # zeros at both ends, so that no lookup runs off the text
_MIN_WEIGHT, _MIN_SHARE_OF_BEST = 0.002, 0.1  # a match must beat this weight, and this share of the best match's
_MAX_FRAGMENT_LETTERS, _WHOLE_SHARE = 6, 0.15  # a word this short should stand whole in this share of its uses
_SAME_PLACE_LETTERS = 1  # matches that start this close are one
_MANY_PLACES = 1000  # among more, those that fall far behind are dropped as the letters are weighed
_CACHED_PREFIXES = 1 << 14
_LETTERS_BY_CODE = f" {LETTERS}".ljust(256).encode()  # a letter that opens a word is a space


class Matches(NamedTuple):
    """Where one word occurs in the collection's letters."""

    starts: Integers  # in ascending order
    weights: Floats
    length: int  # in letters, without the word's ending
    best_weight: float  # 0 if there is no match

    def scaled(self, factor: float) -> "Matches":
        """The same matches, with each weight multiplied."""
        if (best := self.best_weight * factor) <= 2 * _MIN_WEIGHT:
            return NO_MATCHES
        return self if factor == 1 else Matches(self.starts, self.weights * factor, self.length, best)


NO_MATCHES = Matches(np.zeros(0, np.intp), np.zeros(0, np.float32), 0, 0)


def _good_matches(starts: Integers, weights: Floats, length: int) -> Matches:
    best = float(weights.max())
    good = (weights > max(_MIN_WEIGHT, _MIN_SHARE_OF_BEST * best)).nonzero()[0]
    return Matches(starts[good], weights[good], length, best) if len(good) else NO_MATCHES


def merge(spellings: Sequence[Matches]) -> Matches:
    """The matches of several spellings of one word. A place that several match is counted once, at its best."""
    if len(spellings) == 1:
        return spellings[0]
    starts = np.concatenate([matches.starts for matches in spellings])
    weights = np.concatenate([matches.weights for matches in spellings])
    order = starts.argsort(kind="stable")
    starts = starts[order]
    places = np.append(True, np.diff(starts) > _SAME_PLACE_LETTERS).nonzero()[0]
    length = min(matches.length for matches in spellings)
    return _good_matches(starts[places], np.maximum.reduceat(weights[order], places), length)


def _suffix_array(codes: Integers, language: str) -> Integers:
    rough = np.frombuffer(codes.tobytes().translate(rough_codes(language)), np.uint8)
    prefixes = np.zeros(len(rough) - _SORTED_LETTERS, np.uint64)
    for offset in range(_SORTED_LETTERS):
        prefixes <<= np.uint64(_BITS_PER_LETTER)
        prefixes |= rough[offset : offset + len(prefixes)]
    return np.argsort(prefixes).astype(np.uint32)


def write_sound_index(folder: Path, keys: Sequence[str], language: str) -> None:
    """Store the letter codes of the passages' phonetic keys, their suffix array, and where each passage starts."""
    codes_by_byte = np.zeros(256, np.uint8)  # 0 for what is not a letter
    codes_by_byte[[ord(letter) for letter in CODES]] = list(CODES.values())
    margin = "\0" * _MARGIN_LETTERS
    text = np.frombuffer((margin + as_heard("".join(f" {key}\n" for key in keys)) + margin).encode(), np.uint8)
    codes, is_space = codes_by_byte[text], text == ord(" ")
    codes[1:][is_space[:-1] & (codes[1:] > 0)] += WORD_START  # so that the spaces can go
    codes, passage_ends = codes[~is_space], np.flatnonzero(text[~is_space] == ord("\n"))
    passage_starts = np.append(_MARGIN_LETTERS, passage_ends + 1).astype(np.uint32)
    save_arrays(folder, codes=codes, order=_suffix_array(codes, language), starts=passage_starts)


class SoundIndex:
    """Searches what `write_sound_index` stored. `exact` means that a key comes from IAST or an Indic script."""

    def __init__(self, folder: Path, language: str, index_format: int) -> None:
        self._codes, self._suffixes, self.passage_starts = open_arrays(folder, "codes", "order", "starts")
        self._language, self._to_rough = language, rough_codes(language)
        if index_format == 1:
            self._drop_doubled_letters()
        self._rough_text = memoryview(self._codes.tobytes().translate(self._to_rough))
        self._suffix_view = self._suffixes.data  # which gives single items faster than an array
        self.ranks = lru_cache(_CACHED_PREFIXES)(self._narrow)

    def _drop_doubled_letters(self) -> None:
        """Migrate format 1 in memory. It stored a nasal twice where it is doubled after r, which no query now has."""
        letters = self._codes.tobytes().translate(_LETTERS_BY_CODE).decode()
        if doubled := [match.end() - 1 for match in DOUBLED_AFTER_R.finditer(letters)]:
            self._codes = np.delete(self._codes, doubled)
            self._suffixes = _suffix_array(self._codes, self._language)
            dropped_before = np.searchsorted(doubled, self.passage_starts)
            self.passage_starts = (self.passage_starts - dropped_before).astype(np.uint32)

    def _narrow(self, letters: str) -> range:
        """The part of the suffix array where the text may have these letters, as heard. `ranks` caches this."""
        if not letters:
            return range(len(self._suffixes))
        if not (ranks := self.ranks(letters[:-1])):
            return ranks
        code, letter_at = self._to_rough[CODES[letters[-1]]], self._rough_text[len(letters) - 1 :].__getitem__
        suffixes, end = self._suffix_view, ranks.stop
        if len(letters) > _SORTED_LETTERS:  # the part cannot be narrowed any more, but it may be ruled out
            return ranks if code in map(letter_at, suffixes[ranks.start : end]) else range(0)
        first = bisect_left(suffixes, code, ranks.start, end, key=letter_at)
        if first == end or letter_at(suffixes[first]) != code:
            return range(0)
        if letter_at(suffixes[end - 1]) == code:
            return range(first, end)
        return range(first, bisect_right(suffixes, code, first, end, key=letter_at))

    def find(self, heard: str, exact: bool) -> Matches:
        """Find the word that has this key, as heard, allowing for sandhi, a case ending and confusable letters."""
        profile = word_profile(heard, exact, self._language)
        if not (ranks := self.ranks(profile.core)):
            return NO_MATCHES
        starts = np.sort(self._suffixes[ranks.start : ranks.stop]).astype(np.intp) - profile.core_offset
        weights = np.ones(len(starts), np.float32)
        # Where there are many places, a letter at a time rules most of them out. The rest are weighed all at once.
        offset = 0
        while len(starts) > _MANY_PLACES and offset < len(profile.columns):
            weights *= profile.columns[offset].take(self._codes[offset:].take(starts))
            if (offset := offset + 1) % 2 == 0:
                hopeful = (weights > _MIN_SHARE_OF_BEST * weights.max()).nonzero()[0]
                starts, weights = starts.take(hopeful), weights.take(hopeful)
        if not len(starts):
            return NO_MATCHES
        if offset < len(profile.columns):
            offsets = np.arange(offset, len(profile.columns))[:, None]
            cells = self._codes.take(starts + offsets) + offsets * len(profile.columns[0])
            weights *= np.concatenate(profile.columns).take(cells).prod(axis=0)
        matches = _good_matches(starts, weights, len(profile.core) + profile.core_offset)
        if exact or len(heard) > _MAX_FRAGMENT_LETTERS or profile.core[-1] in VOWELS:
            return matches
        # A few letters that hardly ever end a word, as Paris has in parisara, are only a piece of other words.
        whole, uses = self.count_uses(heard, matches)
        return matches.scaled(min(1, (whole / _WHOLE_SHARE + 1) / (uses + 1)))

    def count_uses(self, heard: str, matches: Matches) -> tuple[float, float]:
        """About how often a word surely ends after its stem's own vowel, and how often it has that vowel at all."""
        vowel, sign, after = (self._codes[matches.length + offset :].take(matches.starts) for offset in range(3))
        # Weights are squared, so that poor matches hardly count.
        uses = matches.weights**2 * STEM_VOWELS.get(heard[-1].lower(), STEM_VOWELS["a"]).take(vowel)
        return float(uses @ ENDS_WORD.take(np.where(sign == CODES["M"], after, sign))), float(uses.sum())

    def letters(self, start: int, count: int) -> str:
        """The letters from a position on, with a space for the end of a passage."""
        return bytes(self._codes[start : start + count] % WORD_START).translate(_LETTERS_BY_CODE).decode()

    def opens_word(self, position: int) -> bool:
        """Whether a written word starts at a position."""
        return bool(self._codes[position] >= WORD_START)

    def passages(self, matches: Matches) -> Integers:
        """The number of the passage in which each match ends."""
        last_letters = (matches.starts + matches.length - 1).astype(np.uint32)
        return np.asarray(self.passage_starts.searchsorted(last_letters, "right") - 1)
