"""BlonDe and dBlonDe (Jiang et al. 2022), written from the paper. They are for English."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from statistics import geometric_mean
from typing import Any

import numpy as np

from sandarbha.errors import UserError, require_extra
from sandarbha.evaluation.metric import Statistics

SPACY_MODEL = "en_core_web_sm"
_TENSES = {"MD", "VB", "VBD", "VBG", "VBN", "VBP", "VBZ"}
_PRONOUNS = {"masculine": "he him his himself", "feminine": "she her hers herself"}
_MARKERS = {
    "comparison": "but, while, however, although, though, still, yet, whereas, on the other hand, in contrast, "
    "by contrast, by comparison, conversely",
    "cause": "if, because, so, since, thus, hence, as a result, therefore, thereby, accordingly, consequently, "
    "in consequence, for this reason",
    "conjunction": "also, in addition, moreover, additionally, besides, else, plus",
    "asynchronous": "when, after, then, before, until, later, once, afterward, next",
    "synchronous": "meantime, meanwhile, simultaneously",
}
_GENDER = {word: kind for kind, spelt in _PRONOUNS.items() for word in spelt.split()}
_SENSE = {tuple(marker.split()): kind for kind, spelt in _MARKERS.items() for marker in spelt.split(", ")}
_DISCOURSE_CATEGORIES = 4
_FLOOR = 1e-5  # a category with no match would otherwise make the mean 0

Counts = list[Counter[Any]]


@lru_cache(maxsize=1)
def _tagger() -> Any:
    require_extra("translate", "spacy")
    import spacy

    try:
        return spacy.load(SPACY_MODEL, exclude=["parser", "lemmatizer"])
    except OSError:
        raise UserError(f"BlonDe needs spaCy's English model. Run `python -m spacy download {SPACY_MODEL}`.") from None


def span_counts(document: Any) -> Counts:
    """Of a spaCy document, by category: people, tenses, pronouns, discourse markers, then 1- to 4-grams."""
    words = [token.lower_ for token in document]
    grams = [Counter(tuple(words[start : start + n]) for start in range(len(words) - n + 1)) for n in range(1, 5)]
    return [
        Counter(entity.text.removesuffix("'s").lower() for entity in document.ents if entity.label_ == "PERSON"),
        Counter(token.tag_ for token in document if token.tag_ in _TENSES),
        Counter(_GENDER[word] for word in words if word in _GENDER),
        Counter(_SENSE[gram] for own in grams for gram in own.elements() if gram in _SENSE),
        *grams,
    ]


def overlaps(written: Counts, wanted: Counts) -> list[int]:
    """For each category: spans that match, spans written, and spans wanted."""
    pairs = zip(written, wanted, strict=True)
    return [count for one, other in pairs for count in ((one & other).total(), one.total(), other.total())]


def f1(totals: Statistics, discourse_only: bool) -> float:
    """Of the geometric means, over the categories that occur, of precision and recall. From 0 to 100."""
    categories = totals.reshape(-1, 3)[: _DISCOURSE_CATEGORIES if discourse_only else None]
    if not (present := [own for own in categories if own[1] or own[2]]):
        return 100.0
    precision, recall = (
        geometric_mean([max(own[0] / own[side], _FLOOR) for own in present if own[side]] or [_FLOOR]) for side in (1, 2)
    )
    return 200 * precision * recall / (precision + recall)


@lru_cache(maxsize=4)
def _counted(texts: tuple[str, ...]) -> list[Counts]:
    return [span_counts(document) for document in _tagger().pipe(texts)]


class Blonde:
    def __init__(self, references: Sequence[str], discourse_only: bool) -> None:
        self._references, self._discourse_only = tuple(references), discourse_only
        self.signature = f"tagger:{SPACY_MODEL}-{_tagger().meta['version']}|ngrams:{0 if discourse_only else 4}"

    def statistics(self, hypotheses: Sequence[str]) -> Statistics:
        return np.array(list(map(overlaps, _counted(tuple(hypotheses)), _counted(self._references))), np.float64)

    def score(self, totals: Statistics) -> float:
        return f1(totals, self._discourse_only)
