"""Which written words of a passage answer a query."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
import regex

from sandarbha.retrieval.scorers.lexical import Lexical, Terms
from sandarbha.retrieval.scorers.spelling import sounds
from sandarbha.text.english import stem
from sandarbha.text.normalisation import word_spans
from sandarbha.text.phonetic_keys import phonetic_key
from sandarbha.text.romanisation import Scheme, in_devanagari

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
    is_devanagari = in_devanagari(text, scheme) == text
    heads = (text[:end] for _, end in written_words(text))
    prefixes = [phonetic_key(own if is_devanagari else in_devanagari(own, scheme), sanskrit) for own in heads]
    marked: list[set[int]] = []
    heard = [len(sounds(key).replace(" ", "")) for key in prefixes]
    start, end = lexical.names.starts[passage : passage + 2].tolist()
    for matches, _ in terms.sounds:
        marked.append(set())
        for place in range(*matches.starts.searchsorted(np.array([start, end], matches.starts.dtype))):
            if matches.weights[place] >= matches.best / 5:
                first = int(matches.starts[place]) - start
                last = min(bisect_right(heard, first + matches.length - 1), len(heard) - 1)
                marked[-1].update(range(bisect_right(heard, first + 1), last + 1))
    if lexical.lexicon and terms.rows:
        evidence = lexical.lexicon.evidence(terms.rows, prefixes[-1])
        so_far = np.hstack([np.zeros((len(evidence), 1)), evidence.cumsum(axis=1)])
        counts = np.diff(so_far[:, np.minimum([0, *map(len, prefixes)], evidence.shape[1])])
        are_sources = counts >= np.maximum(_LEAST_COUNT, _LEAST_SHARE * counts.max(axis=1, keepdims=True))
        marked += [set(own.nonzero()[0].tolist()) for own in are_sources]
    return list(filter(None, marked))


def matching_stems(english: str, wanted: Sequence[str]) -> list[Span]:
    return [(start, end) for start, end in word_spans(english) if stem(english[start:end]) in wanted]
