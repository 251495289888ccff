"""Find which written words of a passage answer which words of a query."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

import numpy as np
import regex

from sandarbha.files.arrays import Floats, chunks
from sandarbha.retrieval.collection.verses import Passage
from sandarbha.retrieval.index.results import Mark, WordMatch
from sandarbha.retrieval.lexicon.table import Lexicon
from sandarbha.retrieval.scorers import names, spelling
from sandarbha.retrieval.scorers.lexical import LexicalScorer, is_indic
from sandarbha.retrieval.scorers.query_words import QueryWord
from sandarbha.text.english import split_words, stem, stems
from sandarbha.text.normalisation import word_spans
from sandarbha.text.phonetic_keys import phonetic_key
from sandarbha.text.romanisation import Scheme, from_roman

_WRITTEN_WORD = regex.compile(r"(?:[^\s।॥|/]|(?<=[aiufxeoAIUFXEO])/(?=[A-Za-z]))+")  # that slash is SLP1's accent
_MAX_WEIGHT_RATIO = 5  # a sound is marked unless the best match in the collection weighs over this many times more
# A word is marked as the source of a term if it adds this much to the term's count, and this share of the best word's.
_MIN_COUNT, _MIN_SHARE_OF_BEST = 0.03, 0.5
_MIN_NAME_WEIGHT = 0.05  # a poorer match, such as one with a typo, is not glossed as the name that was asked for
_KEY_SEPARATOR = " \n "  # no gram crosses it, so that many keys are looked up as one
_BATCH_CELLS = 1 << 21  # terms times letters. It bounds the memory that a long query takes


def written_words(text: str) -> list[Mark]:
    """The runs of text between spaces and bars. Sandhi may have joined several words into one of them."""
    return [word.span() for word in _WRITTEN_WORD.finditer(text)]


@dataclass
class MarkedPassage:
    """A passage, and what a `Highlighter` has found in it. Words are referred to by their indices."""

    number: int  # in the whole index
    passage: Passage
    scheme: Scheme | None
    answers: set[tuple[int, str]] = field(default_factory=set)  # a written word, and the query's word that it answers
    names: set[tuple[int, str, str]] = field(default_factory=set)  # the same for names, and the letters as heard
    term_count: int = 0  # how many of the query's terms it has

    @cached_property
    def indic_text(self) -> str:
        """Its text in an Indic script."""
        return from_roman(self.passage.text, self.scheme) if self.scheme else self.passage.text

    @cached_property
    def indic_words(self) -> list[str]:
        """Each of its written words, in an Indic script."""
        as_written, words = _WRITTEN_WORD.findall(self.passage.text), _WRITTEN_WORD.findall(self.indic_text)
        if self.scheme and len(words) != len(as_written):  # a scheme's full stop has become a bar
            return [from_roman(word, self.scheme) for word in as_written]
        return words


def _word_ends(words: list[str], key: str, key_of: Callable[[str], str]) -> list[int]:
    """Where each written word ends in the key of all of them."""
    apart = key_of(" | ".join(words)).split()
    letters = [position + 1 for position, letter in enumerate(key) if letter != " "]
    if len(apart) == len(words) and sum(map(len, apart)) == len(letters):
        return [letters[count - 1] for count in accumulate(map(len, apart))]
    # A word has no letters, or two have shared one. The slow way is right for those too.
    return [len(key_of(" ".join(words[:count]))) for count in range(1, len(words) + 1)]


def _sound_offsets(matches: names.Matches, start: int, end: int) -> Iterator[int]:
    """Where a sound's good matches start, in the passage whose letters run from `start` to `end`."""
    for match in range(*matches.starts.searchsorted(np.array([start, end], matches.starts.dtype))):
        if matches.weights[match] >= matches.best_weight / _MAX_WEIGHT_RATIO:
            yield int(matches.starts[match]) - start


def _counts_by_word(lexicon: Lexicon, terms: list[int], keys: list[str], ends: list[list[int]]) -> Iterator[Floats]:
    """For each key, the terms' expected counts: a row for each term, and a column for each written word."""
    batch_size = max(_BATCH_CELLS // (len(terms) * (max(map(len, keys)) + len(_KEY_SEPARATOR))), 1)
    for batch_keys, batch_ends in zip(chunks(keys, batch_size), chunks(ends, batch_size), strict=True):
        by_letter = lexicon.counts_by_letter(terms, _KEY_SEPARATOR.join(batch_keys))
        totals, start = np.hstack([np.zeros((len(terms), 1)), by_letter.cumsum(axis=1)]), 0
        for key, word_ends in zip(batch_keys, batch_ends, strict=True):
            at_ends = totals[:, [start + min(end, len(key)) for end in (0, *word_ends)]]
            yield at_ends[:, 1:] - at_ends[:, :-1]
            start += len(key) + len(_KEY_SEPARATOR)


class Highlighter:
    """Marks passages for one query."""

    def __init__(self, scorer: LexicalScorer, words: list[QueryWord], query: str, is_sanskrit: bool) -> None:
        self._scorer, self._words, self._is_sanskrit = scorer, words, is_sanskrit
        self._words_by_stem = {stem(word): word for word in reversed(split_words(query)) if stem(word)}
        # What an English query has by its sound is a name. The words of an Indic one say nothing of their meaning.
        self._names = set() if is_indic(query) else {word.text for word in words if word.text in query}

    def _key(self, text: str) -> str:
        keep_doubled = self._scorer.lexicon is not None and self._scorer.lexicon.keeps_doubled
        return phonetic_key(text, self._is_sanskrit, keep_doubled=keep_doubled)

    def mark(self, passages: Sequence[MarkedPassage]) -> None:
        """Fill in what each passage has of the query. Many at once take far less time than one by one."""
        keys = [self._key(marked.indic_text) for marked in passages]
        ends = [_word_ends(marked.indic_words, key, self._key) for marked, key in zip(passages, keys, strict=True)]
        for marked, key, word_ends in zip(passages, keys, ends, strict=True):
            self._mark_sounds(marked, key, word_ends)
            if english := marked.passage.translation + ("" if key and not marked.scheme else f" {marked.passage.text}"):
                marked.term_count += len(self._words_by_stem.keys() & stems(english))
        if self._scorer.lexicon and passages and any(word.terms for word in self._words):
            self._mark_translations(self._scorer.lexicon, passages, keys, ends)

    def _mark_sounds(self, marked: MarkedPassage, key: str, word_ends: list[int]) -> None:
        start, end = self._scorer.sounds.index.passage_starts[marked.number : marked.number + 2].tolist()
        sounds = ((word.text, sound.matches) for word in self._words for sound in word.sounds)
        found = [(label, matches, list(_sound_offsets(matches, start, end))) for label, matches in sounds]
        if not (found := [(label, matches, offsets) for label, matches, offsets in found if offsets]):
            return
        heard = spelling.as_heard(key).replace(" ", "")
        heard_ends = [len(spelling.as_heard(key[:word_end]).replace(" ", "")) for word_end in word_ends]
        marked.term_count += len(found)
        for label, matches, offsets in found:
            length, is_name = matches.length, label in self._names and matches.best_weight >= _MIN_NAME_WEIGHT
            for offset in offsets:
                last_word = min(bisect_right(heard_ends, offset + length - 1), len(heard_ends) - 1)
                # Counted from the second letter, since sandhi may have put the first into the word before.
                for word in range(bisect_right(heard_ends, offset + 1), last_word + 1):
                    marked.answers.add((word, label))
                    if is_name:
                        marked.names.add((word, label[0].upper() + label[1:], heard[max(offset, 0) : offset + length]))

    def _mark_translations(
        self, lexicon: Lexicon, passages: Sequence[MarkedPassage], keys: list[str], ends: list[list[int]]
    ) -> None:
        """For each query word, mark the written words that give rise to most of its terms' expected count."""
        words = [word for word in self._words if word.terms]
        terms = list({term for word in words for term in word.terms})
        weights = np.array([[word.terms.get(term, 0) for term in terms] for word in words])
        # A word's best term counts in full.
        weights /= np.maximum(weights.max(axis=1, keepdims=True), np.finfo(float).tiny)
        for marked, counts in zip(passages, _counts_by_word(lexicon, terms, keys, ends), strict=True):
            by_word = weights @ counts
            minimums = np.maximum(_MIN_COUNT, _MIN_SHARE_OF_BEST * by_word.max(axis=1, keepdims=True, initial=0))
            rows, columns = (indices.tolist() for indices in (by_word >= minimums).nonzero())
            marked.answers.update((column, words[row].text) for row, column in zip(rows, columns, strict=True))
            marked.term_count += len(set(rows))

    def matches(self, marked: MarkedPassage, text: str) -> list[WordMatch]:
        """The matches of a marked passage, whose `text` may be in another script."""
        spans = written_words(text)
        found = [WordMatch(*spans[word], label) for word, label in sorted(marked.answers) if word < len(spans)]
        return found or self.english_matches(text)

    def english_matches(self, text: str) -> list[WordMatch]:
        """The words of a text that have the stem of a query's word."""
        spans = ((start, end, stem(text[start:end])) for start, end in word_spans(text))
        return [
            WordMatch(start, end, self._words_by_stem[key]) for start, end, key in spans if key in self._words_by_stem
        ]
