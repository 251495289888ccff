"""The verses that an answer may rest on, with the best English that the index has for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

from sandarbha.retrieval.index.results import Hit, Verse

EnglishKind = Literal["translation", "machine translation", "machine gloss", "none"]


@dataclass(frozen=True)
class Evidence:
    """A verse as the model was shown it."""

    locator: str  # by which claims cite it, and `Index.read` opens it
    citation: str
    text: str
    english: str
    english_kind: EnglishKind


def _evidence(verse: Verse) -> Evidence:
    gloss = ", ".join(part.english for word in verse.glosses for part in word.parts if part.english)
    kind: EnglishKind = "machine gloss" if gloss else "none"
    if verse.translation:
        kind = "machine translation" if verse.machine_translated else "translation"
    return Evidence(verse.locator, verse.citation, verse.text, verse.translation or gloss, kind)


def gather_evidence(hits: Sequence[Hit], limit: int) -> list[Evidence]:
    """Up to `limit` of the hits' verses, by hit and then in reading order. Every hit keeps its best before any more."""
    by_hit = [[(rank, verse) for verse in hit.verses] for rank, hit in enumerate(hits)]
    best = [ranked for round_ in zip_longest(*by_hit) for ranked in round_ if ranked][:limit]
    return [_evidence(verse) for _, verse in sorted(best, key=lambda ranked: (ranked[0], ranked[1].position))]
