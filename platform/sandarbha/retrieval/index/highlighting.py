"""Choose the verses that a search shows, and mark the words in them that match the query."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import regex

from sandarbha.retrieval.collection.documents import Document
from sandarbha.retrieval.lexicon.table import Lexicon
from sandarbha.retrieval.scorers import names, spelling
from sandarbha.retrieval.scorers.lexical import LexicalScorer, QueryWord
from sandarbha.text.english import stem, stems
from sandarbha.text.normalisation import word_spans
from sandarbha.text.phonetic_keys import phonetic_key
from sandarbha.text.romanisation import Scheme, in_devanagari

Mark = tuple[int, int]  # where a word starts and ends, in characters

_WRITTEN_WORD = regex.compile(r"[^\s।॥|/]+")
_MAX_WEIGHT_RATIO = 5  # a sound is marked unless the best match in the collection weighs over this many times more
# A word is marked as the source of a term if it adds this much to the term's count, and this share of the best word's.
_MIN_COUNT, _MIN_SHARE_OF_BEST = 0.03, 0.5


@dataclass(frozen=True)
class Verse:
    """A passage of a hit, with the words that match the query."""

    reference: str  # its number in the text, if it has one
    text: str
    marks: list[Mark]  # where the matching words start and end in `text`
    translation: str  # empty unless the index has English for it
    translation_marks: list[Mark]


def _written_words(text: str) -> list[Mark]:
    """The runs of text between spaces and bars. Sandhi may have joined several words into one of them."""
    return [word.span() for word in _WRITTEN_WORD.finditer(text)]


def _words_by_sound(matches: names.Matches, start: int, end: int, word_ends: list[int]) -> Iterator[int]:
    """The words that a sound's matches cover, in the passage whose letters run from `start` to `end`."""
    for match in range(*matches.starts.searchsorted(np.array([start, end], matches.starts.dtype))):
        if matches.weights[match] >= matches.best_weight / _MAX_WEIGHT_RATIO:
            first_letter = int(matches.starts[match]) - start
            last_word = min(bisect_right(word_ends, first_letter + matches.length - 1), len(word_ends) - 1)
            # Counted from the second letter, since sandhi may have put the first into the word before.
            yield from range(bisect_right(word_ends, first_letter + 1), last_word + 1)


def _words_by_translation(lexicon: Lexicon, terms: list[int], prefix_keys: list[str]) -> list[set[int]]:
    """For each term, the words that give rise to most of its expected count."""
    by_letter = lexicon.counts_by_letter(terms, prefix_keys[-1])
    running_totals = np.hstack([np.zeros((len(terms), 1)), by_letter.cumsum(axis=1)])
    by_word = np.diff(running_totals[:, np.minimum([0, *map(len, prefix_keys)], by_letter.shape[1])])
    are_sources = by_word >= np.maximum(_MIN_COUNT, _MIN_SHARE_OF_BEST * by_word.max(axis=1, keepdims=True))
    return [set(row.nonzero()[0].tolist()) for row in are_sources]


@dataclass(frozen=True)
class Highlighter:
    """Turns passages into marked verses, for one query."""

    scorer: LexicalScorer
    words: list[QueryWord]
    query_stems: list[str]
    is_sanskrit: bool
    transliterate: Callable[[str, Scheme | None], str] | None  # into the script that verses are shown in

    def best_verses(self, document: Document, first_passage: int, candidates: list[int]) -> list[Verse]:
        """Mark the passages at the indices `candidates`, which come best first. Returns those that have a term.

        A passage also scores by its neighbours, so here those with more of the query's terms move to the front. If
        none has any, the first is returned. `first_passage` is the number of the document's first in the index.
        """
        marked = [self._mark(document, index, first_passage + index) for index in candidates]
        marked.sort(key=lambda counted_verse: -counted_verse[0])
        return [verse for term_count, verse in marked if term_count] or [marked[0][1]]

    def _mark(self, document: Document, index: int, passage_number: int) -> tuple[int, Verse]:
        """How many of the query's terms a passage has, and the passage as a verse."""
        passage = document.passages[index]
        scheme = document.scheme_of(passage) if self.is_sanskrit else None
        text = self.transliterate(passage.text, scheme) if self.transliterate else passage.text
        by_term = self._matching_words(passage.text, scheme, passage_number)
        matching = set().union(*by_term)
        marks = [mark for word, mark in enumerate(_written_words(text)) if word in matching] or self._mark_english(text)
        term_count = len(by_term) + len(set(self.query_stems).intersection(stems(f"{text} {passage.translation}")))
        translation_marks = self._mark_english(passage.translation)
        return term_count, Verse(passage.reference, text, marks, passage.translation, translation_marks)

    def _matching_words(self, text: str, scheme: Scheme | None, passage_number: int) -> list[set[int]]:
        """For each of the query's terms that a passage has, the indices of the written words that match it."""
        # Keys join and drop letters, so each word's end in the key is found from the key of the text up to it.
        prefixes = [text[:end] for _, end in _written_words(text)]
        if in_devanagari(text, scheme) != text:
            prefixes = [in_devanagari(prefix, scheme) for prefix in prefixes]
        keep_doubled = self.scorer.lexicon is not None and self.scorer.lexicon.keeps_doubled
        prefix_keys = [phonetic_key(prefix, self.is_sanskrit, keep_doubled=keep_doubled) for prefix in prefixes]
        word_ends = [len(spelling.as_heard(key).replace(" ", "")) for key in prefix_keys]
        start, end = self.scorer.sounds.index.passage_starts[passage_number : passage_number + 2].tolist()
        sounds = (sound for word in self.words for sound in word.sounds)
        by_term = [set(_words_by_sound(sound.matches, start, end, word_ends)) for sound in sounds]
        if self.scorer.lexicon and (terms := list({term for word in self.words for term in word.terms})):
            by_term += _words_by_translation(self.scorer.lexicon, terms, prefix_keys)
        return list(filter(None, by_term))

    def _mark_english(self, text: str) -> list[Mark]:
        return [(start, end) for start, end in word_spans(text) if stem(text[start:end]) in self.query_stems]
