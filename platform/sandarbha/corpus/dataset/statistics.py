"""The thesis's tables 3.1 to 3.3 and 3.5, gathered in one pass with bounded memory."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from sandarbha.corpus.dataset.tables import Corpus
from sandarbha.evaluation.spread import Spread
from sandarbha.text.normalisation import word_spans
from sandarbha.text.sentences import sentence_spans

BINS = 20
WEAKEST_SHOWN = 20


@dataclass
class Lengths:
    tokens: Spread = field(default_factory=Spread)
    words: Spread = field(default_factory=Spread)
    sentences: Spread = field(default_factory=Spread)

    def add(self, text: str, tokens: int) -> None:
        self.tokens.add(tokens)
        self.words.add(len(word_spans(text)))
        self.sentences.add(sum(len(sentence_spans(part)) for part in text.split("\n\n")))


def _lengths(rows: Iterable[dict[str, Any]], languages: list[str]) -> dict[str, Lengths]:
    lengths = {code: Lengths() for code in languages}
    for row in rows:
        for code in languages:
            if row[code]:
                lengths[code].add(row[code], row["tokens"][code])
    return lengths


class Statistics:
    def __init__(self, corpus: Corpus) -> None:
        languages = corpus.languages
        self.paragraphs = _lengths((row for row in corpus.rows() if row["kind"] != "heading"), languages)
        self.articles = _lengths(corpus.rows("articles"), languages)
        self.weakest = heapq.nsmallest(WEAKEST_SHOWN, corpus.rows(), key=lambda row: row["score"])
        self.rejected = Counter((row["table"], row["reason"]) for row in corpus.rows("rejected"))
        self.scores: dict[str, Spread] = defaultdict(Spread)
        self.histograms: dict[str, list[int]] = defaultdict(lambda: [0] * BINS)
        self.splits: Counter[str] = Counter()
        self.duplicates = self.complete = 0
        for row in corpus.rows():
            self.splits[row["split"]] += 1
            self.duplicates += row["duplicate_of"] is not None
            self.complete += all(row[code] for code in languages)
            for pair, score in row["scores"].items():
                if score is not None:
                    self.scores[pair].add(score)
                    self.histograms[pair][min(max(int(score * BINS), 0), BINS - 1)] += 1
        self.sentences: dict[tuple[str, ...], list[Lengths]] = defaultdict(lambda: [Lengths(), Lengths()])
        for row in corpus.rows("sentences"):
            codes = tuple(code for code in languages if row[code])
            for code, lengths in zip(codes, self.sentences[codes], strict=True):
                lengths.tokens.add(row["tokens"][code])
                lengths.words.add(len(word_spans(row[code])))
