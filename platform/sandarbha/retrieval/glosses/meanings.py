"""Read a lexicon backwards: from a stretch of Indic letters to the English word that it best accounts for."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import regex

from sandarbha.files.arrays import Floats, Integers
from sandarbha.retrieval.lexicon.ngrams import gram_lengths, look_up_grams
from sandarbha.retrieval.lexicon.table import Lexicon
from sandarbha.text.english import stem
from sandarbha.text.romanisation import key_in_iast

_MIN_COUNT = 0.1  # the expected count in a translation that a term needs, to be a gloss
_MIN_RATE = 0.003  # weaker entries, which are most of a lexicon, are left out
# A name's count is multiplied by the first if the letters sound like it. Otherwise they may be its bearer's epithet,
# but more often they only stood near it in the training text.
_ALIKE_NAME_WEIGHT, _OTHER_NAME_WEIGHT = 1.5, 0.4
_NAME_LETTERS = 6  # how many are compared
_CACHED_NAMES = 4096

_UNHEARD = regex.compile(r"h|(?<=r)i|(.)(?=\1)")
_ALIKE = str.maketrans("āīūṛṝḷṃḥṅñṭḍṇśṣmwb", "aiurrlnhnntdnssnvv")
_NAME_ENDING = regex.compile(r"(?<=...)[aeiouy]s?$")
# Snowball's commonest cuts, undone: citi, battl, forgiv, rejoic, sacrific, rescu and caus.
_LOST_ENDINGS = [(r"(?<=[^aeiou])i$", "y"), (r"(?<=[^aeioulr]l|[vcuz]|[^su]s|[aeo]us|[dr]g|[^aeiou]r)$", "e")]


@lru_cache(_CACHED_NAMES)
def _roughly(word: str) -> str:
    """A word in Latin letters, without the differences that everyday spelling loses."""
    return _UNHEARD.sub("", word.translate(_ALIKE))


def _opens_with(key: str, name: str) -> bool:
    """Whether a phonetic key starts as a name does, which is in everyday spelling and lower case."""
    return _roughly(key_in_iast(key)).startswith(_NAME_ENDING.sub("", _roughly(name))[:_NAME_LETTERS])


def _unstemmed(term: str) -> str:
    """A word that has this stem, if a simple rule gives one."""
    words = (regex.sub(pattern, ending, term) for pattern, ending in _LOST_ENDINGS)
    return next((word for word in words if word != term and stem(word) == term), term)


class Meanings:
    """A lexicon's stronger entries, in the order of their grams."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._words = lexicon, lexicon.words or list(lexicon.term_numbers)
        terms, grams, rates = lexicon.entries(_MIN_RATE)
        order = grams.argsort()
        self._terms, self._rates = terms[order], rates[order]
        self._starts = np.append(0, np.bincount(grams, minlength=len(lexicon.grams)).cumsum())
        self._are_names = np.array([lexicon.has_capital(term) for term in range(len(self._words))])

    def english(self, term: int) -> str:
        """A term as a word. A name has a capital."""
        if self._are_names[term]:
            return self._words[term].capitalize()
        return self._words[term] if self._lexicon.words else _unstemmed(self._words[term])

    def of_prefixes(self, keys: Sequence[str]) -> tuple[Integers, Floats]:
        """The best term for each prefix of each key, and its expected count if the prefix were a word.

        Both have a row for each key, and a column for each length from 0. The count is 0 where no term will do.
        """
        lengths = np.array([len(key) for key in keys])
        width, term_count = lengths.max() + 1, len(self._words)
        # Each gram counts for the prefixes that reach its last letter. Keys are padded as `ngrams` describes.
        grams, middles = look_up_grams(keys, self._lexicon.grams)
        offsets = np.append(0, (lengths + len("  \n")).cumsum())
        rows = np.repeat(np.arange(len(keys)), np.diff(offsets))[middles]
        ends = np.minimum(middles - offsets[rows] + (gram_lengths(self._lexicon.grams[grams]) - 1) // 2, lengths[rows])

        # Sum the grams' rates for each pair of a key and a term, by prefix. A pair that can never do is dropped first.
        sizes = self._starts[grams + 1] - self._starts[grams]
        entries = np.repeat(self._starts[grams] - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())
        pairs, pair_of_entry = np.unique(
            np.repeat(rows, sizes) * term_count + self._terms[entries], return_inverse=True
        )
        rates = self._rates[entries]
        is_kept = np.bincount(pair_of_entry, rates, len(pairs)) * _ALIKE_NAME_WEIGHT >= _MIN_COUNT
        rows, terms = np.divmod(pairs[is_kept], term_count)
        in_kept = is_kept[pair_of_entry]
        cells = (is_kept.cumsum() - 1)[pair_of_entry[in_kept]] * width + np.repeat(ends, sizes)[in_kept]
        counts = np.bincount(cells, rates[in_kept], len(rows) * width).reshape(-1, width).cumsum(axis=1, dtype=float)
        for pair in self._are_names[terms].nonzero()[0].tolist():
            is_alike = _opens_with(keys[rows[pair]], self._words[terms[pair]])
            counts[pair] *= _ALIKE_NAME_WEIGHT if is_alike else _OTHER_NAME_WEIGHT

        # Keep the best term of each prefix.
        pair_numbers, columns = (counts >= _MIN_COUNT).nonzero()
        cells, values = rows[pair_numbers] * width + columns, counts[pair_numbers, columns]
        best_terms, best_counts = np.zeros(len(keys) * width, int), np.zeros(len(keys) * width)
        np.maximum.at(best_counts, cells, values)
        is_best = values == best_counts[cells]
        best_terms[cells[is_best]] = terms[pair_numbers[is_best]]
        return best_terms.reshape(-1, width), best_counts.reshape(-1, width)
