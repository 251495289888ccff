"""Treat as one word a name that was typed as two (Bal Ram), or with a title (Narad Muni)."""

import re

from sandarbha.retrieval.scorers.query_words import QueryWord
from sandarbha.retrieval.scorers.sound_search import GOOD_MATCH, SoundSearch
from sandarbha.text.romanisation import has_diacritics

_TITLE = re.compile(
    r"(?i)sh?r(?:i|ee)(?:ma[nd]|mat[hi]?i)?|bhag[a]?[vw]aa?n|prabhu|s[wv]am[iy]|(?:maha|dev|brahma)?r[iu]?shi|muni"
    r"|(?:maha)?ra(?:ja?|ni)|ma[a]?|mata|maiy+a|amma|devi|baba|sant|bhak?ta?|guru|ji|garu"
)
_PART_WEIGHT = 0.3  # of each half of a name, beside the whole, which the text may also write apart
_MAX_BARE_WORDS = 3  # a query this short is taken for a name, even in lower case


def _as_one(first: QueryWord, second: QueryWord, text: str, search: SoundSearch, bare: bool) -> QueryWord | None:
    for title, name in ((first, second), (second, first)):
        if _TITLE.fullmatch(title.text) and name.sound_fit > GOOD_MATCH:
            return name._replace(text=text)
    # In a sentence, only capitalised words are tried, and not those in IAST or which the lexicon knows both of.
    if not bare and not (text.isascii() and text.istitle() and not (first.terms and second.terms)):
        return None
    sounds = search.find_joined(first.text, second.text, has_diacritics(text))
    if not sounds:
        return None
    sounds += [part._replace(weight=part.weight * _PART_WEIGHT, readings={}) for part in first.sounds + second.sounds]
    terms = {term: weight * _PART_WEIGHT for term, weight in (first.terms | second.terms).items()}
    return QueryWord(text, terms, sounds, is_name=True)


def join_names(words: list[QueryWord], query: str, search: SoundSearch) -> list[QueryWord]:
    """Replace by one word each pair of neighbours that the text has as one, or of which one is a title."""
    joined: list[QueryWord] = []
    bare = len(query.split()) <= _MAX_BARE_WORDS
    for word in words:
        pairs = (f"{joined[-1].text}{gap}{word.text}" for gap in " -") if joined else ()
        text = next((pair for pair in pairs if pair in query), None)
        if text and (one := _as_one(joined[-1], word, text, search, bare)):
            joined[-1] = one
        else:
            joined.append(word)
    return joined
