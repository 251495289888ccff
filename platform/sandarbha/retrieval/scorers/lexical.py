"""The default scorer: a query's English words through the lexicon, and its names and Indic words by their sound.

A word is translated if the lexicon has it (see `psq`). It is looked up by sound (see `sound_search`) if it is in an
Indic script, has a capital or diacritics, or is unknown to the lexicon. Some words get both. Either way it becomes
postings, which `query_likelihood` adds up. The numbers below were chosen on half of the search benchmark's queries.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex

from sandarbha.retrieval.lexicon.table import Lexicon
from sandarbha.retrieval.scorers import psq
from sandarbha.retrieval.scorers.fusion import Scores
from sandarbha.retrieval.scorers.name_phrases import join_names
from sandarbha.retrieval.scorers.names import SoundIndex
from sandarbha.retrieval.scorers.query_likelihood import Postings, QueryLikelihood
from sandarbha.retrieval.scorers.sound_search import GOOD_MATCH, ROMAN_WORD, SCHEME_MARK, SoundSearch, SoundTerm
from sandarbha.text.english import stem
from sandarbha.text.language_detection import is_english
from sandarbha.text.phonetic_keys import phonetic_key
from sandarbha.text.romanisation import has_diacritics

_WELL_KNOWN_USES = 5  # in training. With fewer, a name is not translated if its sound matches well
_WELL_KNOWN_SOUND_WEIGHT = 0.4  # such a name is also translated, so its sound counts for less
_NAME_CAPITALISED_SHARE = 0.3  # a term is a name if more than this share of its uses in training had a capital
_INDIC_MARKED_SHARE = 0.25  # of a query's Latin words that have a scheme's marks, if it is romanised Sanskrit

_HYPHEN_AT_LINE_END = regex.compile(r"(?<=\p{L})- (?=\p{Ll})")
_INDIC_WORD = regex.compile(r"[^\P{L}\p{Latin}]\S*")


class QueryWord(NamedTuple):
    """A word of a query, and what it is searched by. With no terms and no sounds, the index does not know it."""

    text: str
    terms: dict[int, float]  # the weight of each of the lexicon's terms that stands for it, by the term's number
    sounds: list[SoundTerm]


def is_indic(query: str) -> bool:
    """Whether a query is in the collection's language, in any script, and not in English."""
    roman, indic = ROMAN_WORD.findall(query), _INDIC_WORD.findall(query)
    marked = sum(has_diacritics(word) or SCHEME_MARK.search(word) is not None for word in roman)
    return len(indic) > len(roman) or (marked > _INDIC_MARKED_SHARE * len(roman) and not is_english(query))


class LexicalScorer:
    """Scores in two steps, `words` and then `scores`, since the words also serve to mark the verses."""

    def __init__(
        self, folder: Path, model: QueryLikelihood, language: str, lexicon: Lexicon | None, index_format: int
    ) -> None:
        self._model, self._language, self.lexicon = model, language, lexicon
        self.sounds = SoundSearch(SoundIndex(folder / "sounds", language, index_format), model)
        self._psq = psq.PsqIndex(folder / "psq") if lexicon else None

    def words(self, query: str, translate: bool) -> list[QueryWord]:
        """Decide how each word of a query is searched for. Without `translate`, every word goes by its sound."""
        query = _HYPHEN_AT_LINE_END.sub("", query)
        if self._language == "sa" and SCHEME_MARK.search(query) and not has_diacritics(query):
            query = self.sounds.transliterate(query)
        indic_keys = () if query.isascii() else dict.fromkeys(phonetic_key(query, self._language == "sa").split())
        words = [QueryWord(key, {}, self.sounds.find_indic(key)) for key in indic_keys]
        lexicon, translated = self.lexicon if translate else None, set()
        in_iast, in_english = has_diacritics(query), is_english(query)
        for position, word in enumerate(dict.fromkeys(ROMAN_WORD.findall(query))):
            if not (word_stem := stem(word)):  # a stop word
                continue
            term = lexicon.term_numbers.get(word_stem, -1) if lexicon else -1
            uses, capitalised = (lexicon.uses[term], lexicon.capitalised[term]) if lexicon and term >= 0 else (0, 0)
            # The first word of an English sentence has a capital whether or not it is a name.
            has_capital = word[0].isupper() and not word.isupper() and (position > 0 or not in_english)
            sounds, is_well_known = [], uses >= _WELL_KNOWN_USES
            if not uses or has_capital or not word.isascii() or capitalised > _NAME_CAPITALISED_SHARE * uses:
                is_name = not word.isascii() or word[0].isupper() or not in_english
                weight = _WELL_KNOWN_SOUND_WEIGHT if is_well_known else 1.0
                found = self.sounds.find_roman(word, in_iast and is_name, is_name)
                sounds = [sound._replace(weight=sound.weight * weight) for sound in found]
            terms = {}
            if uses and (is_well_known or not any(sound.matches.best_weight > GOOD_MATCH for sound in sounds)):
                terms = {term: float(term not in translated)}
                translated.add(term)
            words.append(QueryWord(word, terms, sounds))
        return join_names(words, query, self.sounds)

    def scores(self, words: list[QueryWord]) -> Scores:
        """Score every document by the likelihood of the words."""
        weighted = [(sound.postings, sound.weight) for word in words for sound in word.sounds]
        if self._psq:
            weighted += [(self._psq.postings(term), weight) for word in words for term, weight in word.terms.items()]
        return self._model.scores([Postings(slots, gains * np.float32(weight)) for (slots, gains), weight in weighted])

    def unmatched(self, words: list[QueryWord], document: int) -> list[str]:
        """The words that a document has nothing for."""
        return [word.text for word in words if self.scores([word]).documents[document] == -np.inf]
