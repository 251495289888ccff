"""Judge whether a document is likely to answer a query, and name the query's words that it lacks.

Some document always ranks first, and a long query always has a few words that a verse matches by chance. So a hit is
weighed by its best passage, in the units of the ranking's gains:

    evidence = the sum of the words' gains, each times how far the index can be trusted for that word
               + a bonus for the worst-matched word's gain, and one for a name that is found by its sound
               + the words' usual gain anywhere, since a word that is all through the collection can gain little more
               - what chance gives to a query of so many words

The hit is weak if that is below 0. The weights were fitted to right answers and to off-topic questions.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sandarbha.files.arrays import Floats
from sandarbha.retrieval.scorers.lexical import LexicalScorer
from sandarbha.retrieval.scorers.query_words import QueryWord
from sandarbha.retrieval.scorers.sound_search import GOOD_MATCH
from sandarbha.text.english import stems

_WORST_WORD_WEIGHT, _NAME_WEIGHT, _USUAL_GAIN_WEIGHT = 1.7, 2.7, 2.9
_CHANCE_FOR_ONE_WORD, _CHANCE_BY_LOG_WORDS = 11.8, 2.3
# A gain is a word's rate here over its rate in the whole collection, so a small collection gives smaller ones.
_FITTED_PASSAGES, _SIZE_POWER, _ADDED_PASSAGES = 14_000, 0.3, 10
_HALF_TRUSTED_SHARE = 1e-4  # of all the uses that the lexicon was trained on
_POSTINGS_ALLOWANCE = 2.0  # for an older index, which did not store its smaller gains
_SAMPLED_PASSAGES = 500  # from which a word's usual gain is estimated
_TRUSTED_SOUND_FIT = 0.45
_SMALL_LEXICON_TERMS, _MAX_EXCUSED_SHARE = 2000, 1 / 3
_MATCHED_GAIN = 1.2  # a document has a word if some passage gains this much by it
_ENGLISH_DOCUMENT_GAIN, _ENGLISH_NEIGHBOUR_GAIN, _ENGLISH_PASSAGE_GAIN = 1.5, 3.0, 4.5  # where its English has the word


class Verdict(NamedTuple):
    """What a `Hit` is told of how well it answers."""

    weak: bool
    unmatched: list[str]


def _whole_fit(word: QueryWord) -> float:
    """How well the text spells the whole word. Pieces of it, which any long word may have, do not count."""
    return max((sound.matches.best_weight for sound in word.sounds if sound.readings), default=0)


def _english_gains(words: Sequence[QueryWord], english: Sequence[str]) -> Floats:
    """A row for each word, with its gain at each passage from being in a document's English."""
    by_passage = [set(stems(text)) for text in english]
    by_word = [stems(word.text) for word in words]
    present = np.array([[not found.isdisjoint(wanted) for found in by_passage] for wanted in by_word])
    padded = np.pad(present, ((0, 0), (1, 1)))
    places = [present, padded[:, :-2] | padded[:, 2:], present.any(axis=1, keepdims=True)]
    return np.select(places, [_ENGLISH_PASSAGE_GAIN, _ENGLISH_NEIGHBOUR_GAIN, _ENGLISH_DOCUMENT_GAIN])


class Judge:
    """Gives the verdicts on one index's hits."""

    def __init__(self, scorer: LexicalScorer) -> None:
        self._scorer = scorer
        self._half_trusted_uses = _HALF_TRUSTED_SHARE * sum(scorer.lexicon.uses) if scorer.lexicon else 0
        sizes = np.log([_FITTED_PASSAGES, scorer.model.passage_count + _ADDED_PASSAGES])
        self._gain_scale = (sizes[0] / sizes[1]) ** _SIZE_POWER
        count = scorer.model.passage_count
        self._sample = np.arange(0, count, count // _SAMPLED_PASSAGES + 1)

    def _trust(self, word: QueryWord) -> float:
        """How far a word's gains can be believed, from 0 to 1. The lexicon only guesses at one that it seldom saw."""
        lexicon = self._scorer.lexicon
        uses = max((lexicon.uses[term] for term in word.terms), default=0) if lexicon and not word.is_bridged else 0
        return max(uses and uses / (uses + self._half_trusted_uses), min(_whole_fit(word) / _TRUSTED_SOUND_FIT, 1))

    def _excused(self, words: Sequence[QueryWord]) -> NDArray[np.bool_]:
        """Which words are not held against a hit. A small lexicon lacks everyday words, so a few may be missing."""
        unknown = np.array([not (word.terms or word.is_name or word.sound_fit > GOOD_MATCH) for word in words])
        is_small = self._scorer.lexicon is not None and len(self._scorer.lexicon.uses) < _SMALL_LEXICON_TERMS
        return unknown if is_small and unknown.mean() <= _MAX_EXCUSED_SHARE else np.zeros_like(unknown)

    def verdicts(
        self, words: Sequence[QueryWord], documents: Sequence[int], english: Sequence[Sequence[str]]
    ) -> list[Verdict]:
        """Judge each document. `english` has the English of each one's passages, which is empty where it has none."""
        if not (words and documents):
            return [Verdict(False, []) for _ in documents]
        passages, firsts = self._scorer.model.passages_of(np.array(documents))
        gains = self._gain_scale * np.array([self._scorer.gains(word, passages) for word in words])
        trust = np.array([self._trust(word) for word in words])[:, None]
        usual_gain = np.mean([self._scorer.gains(word, self._sample) for word in words])
        needed = _CHANCE_FOR_ONE_WORD + _CHANCE_BY_LOG_WORDS * np.log(len(words)) - _USUAL_GAIN_WEIGHT * usual_gain
        needed -= _POSTINGS_ALLOWANCE if self._scorer.has_older_postings else 0
        by_document = zip(np.split(gains, firsts[1:], axis=1), english, strict=True)
        return [self._verdict(words, document_gains, trust, texts, needed) for document_gains, texts in by_document]

    def _verdict(
        self, words: Sequence[QueryWord], gains: Floats, trust: Floats, english: Sequence[str], needed: float
    ) -> Verdict:
        trusted = gains * trust
        if has_english := any(english):
            literal = _english_gains(words, english)
            gains, trusted = np.maximum(gains, literal), np.maximum(trusted, literal)
        lacking = [word for word, row in zip(words, gains, strict=True) if row.max() < _MATCHED_GAIN * self._gain_scale]
        if not (self._scorer.lexicon or has_english or all(word.is_name for word in words)):
            return Verdict(False, [word.text for word in lacking if word.is_name])  # only a neural model read the rest
        best = trusted.sum(axis=0).argmax()
        named = (
            word for word, gain in zip(words, gains[:, best], strict=True) if word.is_name and gain > _MATCHED_GAIN
        )
        is_only_a_sound = [bool(word.sounds and not word.terms) for word in words]  # which may fit poorly
        worst_gain = np.where(is_only_a_sound, trusted[:, best], gains[:, best])[~self._excused(words)].min()
        bonus = _WORST_WORD_WEIGHT * worst_gain + _NAME_WEIGHT * max(map(_whole_fit, named), default=0)
        return Verdict(bool(trusted[:, best].sum() + bonus < needed), [word.text for word in lacking])
