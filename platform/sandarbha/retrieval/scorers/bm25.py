"""BM25 over whole documents: English by its stems, and Indic text by runs of five letters."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from sandarbha.retrieval.scorers.fusion import Scores
from sandarbha.text.english import stems
from sandarbha.text.phonetic_keys import phonetic_key

K1, B = 1.5, 0.75  # rank-bm25's
_GRAM = 5


def bm25_terms(text: str, language: str) -> list[str]:
    terms = [term for term in stems(text) if term[0] < "\u0900" or term[0] > "\u0d7f"]
    key = "" if text.isascii() else f" {phonetic_key(text, language == 'sa')} "
    short = [f"_{key}"] if 2 < len(key) < _GRAM else []
    return terms + short + [f"_{key[start : start + _GRAM]}" for start in range(len(key) - _GRAM + 1)]


def _terms(passages: Sequence[str], language: str) -> list[str]:
    return [term for passage in passages for term in bm25_terms(passage, language)] or [""]


def bm25_engine(documents: Sequence[Sequence[str]], language: str) -> Any:
    import bm25s

    numbers: dict[str, int] = {}
    ids = [[numbers.setdefault(term, len(numbers)) for term in _terms(own, language)] for own in documents]
    engine = bm25s.BM25(k1=K1, b=B, method="lucene")
    engine.index((ids, numbers), show_progress=False)
    return engine


def write_bm25(folder: Path, documents: Sequence[Sequence[str]], language: str) -> None:
    bm25_engine(documents, language).save(str(folder), show_progress=False)


class Bm25:
    """`passages` gives a document's, in the language that was indexed."""

    def __init__(self, folder: Path, language: str, passages: Callable[[int], list[str]]) -> None:
        import bm25s

        self._engine = bm25s.BM25.load(str(folder), mmap=True, show_progress=False)
        self._language, self._passages, self._count = language, passages, self._engine.scores["num_docs"]

    @cached_property
    def _okapi(self) -> Any:
        from rank_bm25 import BM25Okapi

        return BM25Okapi([_terms(self._passages(own), self._language) for own in range(self._count)], k1=K1, b=B)

    def _rarity(self, term: str) -> float:
        number, starts = self._engine.vocab_dict[term], self._engine.scores["indptr"]
        return float(np.log1p(self._count / (starts[number + 1] - starts[number])))

    def scores(self, query: str, by_rank_bm25: bool = False) -> Scores:
        terms = [term for term in bm25_terms(query, self._language) if term in self._engine.vocab_dict]
        documents = self._engine.get_scores(terms) if terms else np.zeros(self._count)
        documents = np.where(documents > 0, self._okapi.get_scores(terms) if by_rank_bm25 else documents, -np.inf)

        def passages(document: int) -> Any:
            shared = (set(terms).intersection(bm25_terms(own, self._language)) for own in self._passages(document))
            return np.array([sum(map(self._rarity, own)) for own in shared], float)

        return Scores(documents, passages)
