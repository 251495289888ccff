"""The default scorer: a query's English words through the lexicon, and its names and Indic words by their sound.

A word is translated if the lexicon has it (see `psq`), or has words near it in meaning. It is looked up by sound (see
`sound_search`) if it is in an Indic script, has a capital or diacritics, or is unknown to the lexicon. Some words get
both. Either way it gives gains, which `query_likelihood` adds up. The best documents are then scored by their subject
too (see `subjects`). The numbers below were chosen on the search benchmark's queries for tuning.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import regex

from sandarbha.files.arrays import Floats, Integers
from sandarbha.retrieval.lexicon.table import Lexicon
from sandarbha.retrieval.scorers.fusion import Scores, best_first
from sandarbha.retrieval.scorers.name_phrases import join_names
from sandarbha.retrieval.scorers.names import SoundIndex
from sandarbha.retrieval.scorers.psq import FIRST_TABLE_FORMAT, open_psq
from sandarbha.retrieval.scorers.query_likelihood import QueryLikelihood, Totals, log_sums
from sandarbha.retrieval.scorers.query_words import QueryWord
from sandarbha.retrieval.scorers.sound_search import GOOD_MATCH, ROMAN_WORD, SCHEME_MARK, WHOLE_MATCH, SoundSearch
from sandarbha.retrieval.scorers.subjects import SubjectIndex
from sandarbha.text.english import stem
from sandarbha.text.language_detection import is_english
from sandarbha.text.phonetic_keys import phonetic_key
from sandarbha.text.romanisation import has_diacritics, key_in_iast

_WELL_KNOWN_USES = 10  # in training. With fewer, a name is not translated if its sound matches well
_WELL_KNOWN_SOUND_WEIGHT = 0.35  # such a name is also translated, so its sound counts for less
_LONE_NAME_TERM_WEIGHT = 0.35  # but in a query that is only that name, its translation does
_OPENING_NAME_WEIGHT = 1.3  # since a query that opens with a name is mostly about that one
_BRIDGE_TERMS, _MIN_BRIDGE_FIT = 3, 0.04  # of the related terms that stand for a word which the lexicon lacks
_RESCORED_DOCUMENTS, _SUBJECT_WEIGHT = 40, 0.75
_LENGTH_PENALTY = 0.66  # at 1, a document would score by the mean of its passages' likelihoods, and not their sum
_ADJACENT_WEIGHT = 0.15  # of the better of the chapters before and after, since a story runs on through several
_INDIC_MARKED_SHARE = 0.25  # of a query's Latin words that have a scheme's marks, if it is romanised Sanskrit

_HYPHEN_AT_LINE_END = regex.compile(r"(?<=\p{L})- (?=\p{Ll})")
_INDIC_WORD = regex.compile(r"[^\P{L}\p{Latin}]\S*")


def is_indic(query: str) -> bool:
    """Whether a query is in the collection's language, in any script, and not in English."""
    roman, indic = ROMAN_WORD.findall(query), _INDIC_WORD.findall(query)
    marked = sum(has_diacritics(word) or SCHEME_MARK.search(word) is not None for word in roman)
    return len(indic) > len(roman) or (marked > _INDIC_MARKED_SHARE * len(roman) and not is_english(query))


def _bridge(lexicon: Lexicon, word_stem: str) -> dict[int, float]:
    """The terms that stand for a word which the lexicon lacks. The nearer they are, the more they weigh together."""
    related = lexicon.related.of_new_stem(word_stem) if lexicon.related else {}
    fits = {term: fit for term, fit in list(related.items())[:_BRIDGE_TERMS] if fit > _MIN_BRIDGE_FIT}
    return {term: fit / sum(fits.values()) ** 0.5 for term, fit in fits.items()}


def _by_sound_first(word: QueryWord) -> QueryWord:
    """Someone who types only a name wants the chapters that have it, and only then those with its epithets."""
    if not (word.is_name and word.terms and word.sound_fit > GOOD_MATCH):
        return word
    terms = dict.fromkeys(word.terms, _LONE_NAME_TERM_WEIGHT)
    return word.with_sounds_scaled(1 / word.sounds[0].weight)._replace(terms=terms)


def _term_weights(words: Sequence[QueryWord]) -> dict[int, float]:
    """The weight of each of the words' terms. A term that several words share counts once."""
    weighted = (pair for word in words for pair in word.terms.items())
    return dict(sorted(weighted, key=lambda pair: pair[1]))


class LexicalScorer:
    """Scores in two steps, `words` and then `scores`, since the words also serve to mark the verses.

    `adjacent` has two rows, with the numbers of the chapters before and after each document, or -1.
    """

    def __init__(
        self,
        folder: Path,
        model: QueryLikelihood,
        language: str,
        lexicon: Lexicon | None,
        index_format: int,
        adjacent: Integers,
    ) -> None:
        self.model, self._language, self.lexicon, self._adjacent = model, language, lexicon, adjacent
        self.sounds = SoundSearch(SoundIndex(folder / "sounds", language, index_format), model)
        self._psq = open_psq(folder / "psq", model, index_format) if lexicon else None
        self.has_older_postings = index_format < FIRST_TABLE_FORMAT
        self._subjects = None
        if lexicon and lexicon.vectors and (folder / "subjects").is_dir():
            self._subjects = SubjectIndex(folder / "subjects", lexicon, lexicon.vectors)

    def words(self, query: str, translate: bool) -> list[QueryWord]:
        """Decide how each word of a query is searched for. Without `translate`, every word goes by its sound."""
        query = _HYPHEN_AT_LINE_END.sub("", query)
        if self._language == "sa" and SCHEME_MARK.search(query) and not has_diacritics(query):
            query = self.sounds.transliterate(query)
        indic_keys = () if query.isascii() else dict.fromkeys(phonetic_key(query, self._language == "sa").split())
        words = [QueryWord(key_in_iast(key), {}, self.sounds.find_indic(key), is_name=True) for key in indic_keys]
        lexicon, in_iast, in_english = self.lexicon if translate else None, has_diacritics(query), is_english(query)
        roman = [word for word in dict.fromkeys(ROMAN_WORD.findall(query)) if stem(word)]  # without the stop words
        for word in roman:
            # The first word of an English sentence has a capital whether or not it is a name.
            has_capital = word[0].isupper() and not word.isupper() and not (in_english and query.startswith(word))
            words.append(self._roman_word(word, lexicon, has_capital, in_iast, in_english))
        words = join_names(words, query, self.sounds)
        if len(words) == 1:
            return [_by_sound_first(words[0])]
        if words and query.startswith(words[0].text) and not indic_keys:
            words[0] = words[0].with_sounds_scaled(_OPENING_NAME_WEIGHT)
        return words

    def _roman_word(
        self, word: str, lexicon: Lexicon | None, has_capital: bool, in_iast: bool, in_english: bool
    ) -> QueryWord:
        term = lexicon.term_numbers.get(stem(word), -1) if lexicon else -1
        uses, is_known_name = (lexicon.uses[term], lexicon.is_name(term)) if lexicon and term >= 0 else (0, False)
        if uses and word.isascii() and not has_capital and not is_known_name:
            return QueryWord(word, {term: 1.0}, [])
        may_be_name = not word.isascii() or word[0].isupper() or not in_english
        is_name = has_capital or is_known_name or not word.isascii()
        bridge = _bridge(lexicon, stem(word)) if lexicon and not (uses or is_name) else {}
        # A word that is plainly English is not worth the slow search for other spellings.
        is_english_word = bool(bridge) or (uses >= _WELL_KNOWN_USES and not is_known_name)
        sounds = self.sounds.find_roman(word, in_iast and may_be_name, may_be_name, as_spelt=is_english_word)
        by_sound = QueryWord(word, {}, sounds, is_name)
        if uses >= _WELL_KNOWN_USES:
            return by_sound.with_sounds_scaled(_WELL_KNOWN_SOUND_WEIGHT)._replace(terms={term: 1.0})
        if uses:
            return by_sound if by_sound.sound_fit > GOOD_MATCH else by_sound._replace(terms={term: 1.0})
        return QueryWord(word, bridge, [], is_bridged=True) if bridge and by_sound.sound_fit < WHOLE_MATCH else by_sound

    def scores(self, words: Sequence[QueryWord]) -> Scores:
        """Score every document by the likelihood of the words."""
        totals, terms = Totals(self.model.passage_count, self.model.document_count), _term_weights(words)
        for word in words:
            for sound in word.sounds:
                totals.add(sound.postings, sound.weight)
        if self._psq:
            self._psq.add_to(totals, terms)
        has_subject = any(word.terms and not word.is_name for word in words)
        documents, starts = self.model.document_scores(totals), self.model.document_starts
        if self._subjects and has_subject and len(best := best_first(documents, _RESCORED_DOCUMENTS)):
            passages, firsts = self.model.passages_of(best)
            gains = totals.passages[passages]
            totals.passages[passages] = rescored = gains + _SUBJECT_WEIGHT * self._subjects.z_scores(terms, passages)
            documents[best] += log_sums(rescored, firsts) - log_sums(gains, firsts)
        if not self.has_older_postings:  # such an index ranks English words as it did
            documents -= _LENGTH_PENALTY * self.model.log_lengths
            beside = np.append(documents, 0)[self._adjacent].max(axis=0)
            documents += _ADJACENT_WEIGHT * np.maximum(np.minimum(beside, documents), 0)
        return Scores(documents, lambda document: totals.passages[starts[document] : starts[document + 1]])

    def related_words(self, word: QueryWord) -> list[str]:
        """The lexicon's words that a word is searched as, if the lexicon lacks it."""
        spelt = self.lexicon.words if self.lexicon and word.is_bridged else None
        return [spelt[term] for term in word.terms] if spelt else []

    def gains(self, word: QueryWord, passages: Integers) -> Floats:
        """What one word adds to the score of each of these passages."""
        parts = [sound.weight * self.model.gains_at(sound.postings, passages) for sound in word.sounds]
        parts += [weight * self._psq.at(term, passages) for term, weight in word.terms.items()] if self._psq else []
        return sum(parts, np.zeros(len(passages)))
