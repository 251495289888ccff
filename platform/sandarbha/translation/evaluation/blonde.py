"""BlonDe and dBlonDe (Jiang et al. 2022), document-level metrics for English, written from the paper.

Each text is reduced to counts of spans in eight categories. Four are about discourse: people's names, verb tenses,
pronouns by gender, and discourse markers by sense. The others are 1- to 4-grams. Each category has a precision and a
recall against the reference, and the score is the F1 of their geometric means. dBlonDe leaves the n-grams out.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import lru_cache
from statistics import geometric_mean
from typing import Any

import numpy as np

from sandarbha.errors import UserError, require_extra
from sandarbha.evaluation.metric import Statistics

SPACY_MODEL = "en_core_web_sm"
_TENSES = {"MD", "VB", "VBD", "VBG", "VBN", "VBP", "VBZ"}  # Penn Treebank tags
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
_GENDER = {word: gender for gender, words in _PRONOUNS.items() for word in words.split()}
_SENSE = {tuple(marker.split()): sense for sense, markers in _MARKERS.items() for marker in markers.split(", ")}
_DISCOURSE_CATEGORIES = 4
_NGRAM_LENGTHS = (1, 2, 3, 4)
_MIN_RATIO = 1e-5  # a category with no match would otherwise make the mean 0

SpanCounts = list[Counter[Hashable]]  # by category


@lru_cache(maxsize=1)
def _tagger() -> Any:
    """Load spaCy's English pipeline, for its tags and named entities."""
    require_extra("translate", "spacy")
    import spacy

    try:
        return spacy.load(SPACY_MODEL, exclude=["parser", "lemmatizer"])
    except OSError:
        raise UserError(f"BlonDe needs spaCy's English model. Run `python -m spacy download {SPACY_MODEL}`.") from None


def span_counts(document: Any) -> SpanCounts:
    """Count a spaCy document's spans by category: people, tenses, pronouns, discourse markers, then 1- to 4-grams."""
    words = [token.lower_ for token in document]
    ngrams = [[tuple(words[start : start + n]) for start in range(len(words) - n + 1)] for n in _NGRAM_LENGTHS]
    return [
        Counter(entity.text.removesuffix("'s").lower() for entity in document.ents if entity.label_ == "PERSON"),
        Counter(token.tag_ for token in document if token.tag_ in _TENSES),
        Counter(_GENDER[word] for word in words if word in _GENDER),
        Counter(_SENSE[ngram] for same_length in ngrams for ngram in same_length if ngram in _SENSE),
        *map(Counter, ngrams),
    ]


def overlaps(hypothesis: SpanCounts, reference: SpanCounts) -> list[int]:
    """Return three numbers for each category in turn: the spans that match, the hypothesis's and the reference's."""
    pairs = zip(hypothesis, reference, strict=True)
    return [spans.total() for actual, expected in pairs for spans in (actual & expected, actual, expected)]


def _mean_ratio(matches: Statistics, spans: Statistics) -> float:
    """Return the geometric mean of matches over spans, across the categories that have any spans."""
    ratios = [max(matched / total, _MIN_RATIO) for matched, total in zip(matches, spans, strict=True) if total]
    return geometric_mean(ratios or [_MIN_RATIO])


def f1(totals: Statistics, discourse_only: bool) -> float:
    """Turn summed `overlaps` into a score from 0 to 100. It is 100 if neither side has any span."""
    categories = totals.reshape(-1, 3)[: _DISCOURSE_CATEGORIES if discourse_only else None]
    matches, hypothesis_spans, reference_spans = categories.T
    precision, recall = _mean_ratio(matches, hypothesis_spans), _mean_ratio(matches, reference_spans)
    return 200 * precision * recall / (precision + recall) if categories.any() else 100.0


@lru_cache(maxsize=4)  # BlonDe and dBlonDe tag the same texts, and every system has the same references
def _count_all(texts: tuple[str, ...]) -> list[SpanCounts]:
    return [span_counts(document) for document in _tagger().pipe(texts)]


class Blonde:
    """BlonDe against a list of references, or dBlonDe if `discourse_only`."""

    def __init__(self, references: Sequence[str], discourse_only: bool) -> None:
        self._references, self._discourse_only = tuple(references), discourse_only
        longest_ngram = 0 if discourse_only else max(_NGRAM_LENGTHS)
        self.signature = f"tagger:{SPACY_MODEL}-{_tagger().meta['version']}|ngrams:{longest_ngram}"

    def statistics(self, hypotheses: Sequence[str]) -> Statistics:
        """Return each segment's `overlaps` as a row."""
        return np.array(list(map(overlaps, _count_all(tuple(hypotheses)), _count_all(self._references))), np.float64)

    def score(self, totals: Statistics) -> float:
        """Return the score, from 0 to 100, of a sum of rows."""
        return f1(totals, self._discourse_only)
