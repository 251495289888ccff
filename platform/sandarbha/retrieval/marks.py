"""Which written words of a passage answer a query."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
import regex

from sandarbha.retrieval.lexical import Lexical, Terms
from sandarbha.retrieval.spelling import sounds
from sandarbha.text.english import stem
from sandarbha.text.letters import letter_key
from sandarbha.text.normal import word_spans
from sandarbha.text.roman import Scheme, in_devanagari

Span = tuple[int, int]

_WRITTEN_WORD = regex.compile(r"[^\s।॥|/]+")
_LEAST_COUNT = 0.03  # of a term, for a word to be marked as its source
_LEAST_SHARE = 0.5  # of the best word's


def written_words(text: str) -> list[Span]:
    return [found.span() for found in _WRITTEN_WORD.finditer(text)]


def matching_words(
    text: str, scheme: Scheme | None, passage: int, terms: Terms, lexical: Lexical, sanskrit: bool
) -> list[set[int]]:
    """For each term that the passage has, its places in `written_words`."""
    # Keys join and drop letters, so each word's end is found by the key up to it.
    prefixes = [letter_key(in_devanagari(text[:end], scheme), sanskrit) for _, end in written_words(text)]
    marked: list[set[int]] = []
    heard = [len(sounds(key).replace(" ", "")) for key in prefixes]
    start, end = lexical.names.starts[passage : passage + 2].tolist()
    for matches, _ in terms.sounds:
        marked.append(set())
        for place in range(*np.searchsorted(matches.starts, [start, end])):
            if matches.weights[place] >= matches.best / 5:
                first = int(matches.starts[place]) - start
                last = min(bisect_right(heard, first + matches.length - 1), len(heard) - 1)
                marked[-1].update(range(bisect_right(heard, first + 1), last + 1))
    for evidence in (lexical.lexicon.evidence(row, prefixes[-1]) for row in terms.rows if lexical.lexicon):
        so_far = np.append(0, evidence.cumsum())
        counts = np.diff(so_far[np.minimum([0, *map(len, prefixes)], len(so_far) - 1)])
        marked.append(set(np.flatnonzero(counts >= max(_LEAST_COUNT, _LEAST_SHARE * counts.max())).tolist()))
    return list(filter(None, marked))


def matching_stems(english: str, wanted: Sequence[str]) -> list[Span]:
    return [(start, end) for start, end in word_spans(english) if stem(english[start:end]) in wanted]
