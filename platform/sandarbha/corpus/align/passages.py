"""Embedded sentences: an edition's, or those of one text in a row."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sandarbha.corpus.align.links import Array, Scale, Side, align_in_order
from sandarbha.corpus.settings import Settings
from sandarbha.models.encoder import Vectors

STRICT_COSINE = 0.8


@dataclass(frozen=True)
class Passage:
    sentences: list[str]
    side: Side
    tokens: Array

    @classmethod
    def of(cls, sentences: list[str], vectors: Vectors, tokens: Array) -> "Passage":
        return cls(sentences, Side.of(sentences, vectors), tokens)

    def __getitem__(self, indices: Sequence[int]) -> "Passage":
        chosen = np.array(indices)
        return Passage.of([self.sentences[index] for index in indices], self.side.vectors[chosen], self.tokens[chosen])

    @property
    def text(self) -> str:
        return " ".join(self.sentences)

    def cosine(self, other: "Passage") -> float:
        one, two = (passage.side.mean(range(len(passage.side))) for passage in (self, other))
        return round(min(float(one @ two), 1), 4)


def sentence_pairs(
    passages: Mapping[str, Passage], settings: Settings
) -> Iterator[tuple[dict[str, Passage], float | None, str]]:
    """The parts of two texts that match, with their score and, if they are not to be kept, the reason."""
    (first, one), (second, other) = passages.items()
    scale = Scale(min(0.35, settings.min_score), (other.side.lengths.sum() + 50) / (one.side.lengths.sum() + 50))
    lowest = STRICT_COSINE if settings.strict_sentences else settings.min_score
    links = align_in_order(one.side, other.side, scale)
    for link in links:
        score = round(min(link.similarity, 1), 4)
        fault = f"its score is not over {lowest:g}" if score <= lowest else ""
        if settings.strict_sentences and len(link.source) + len(link.target) > 2:
            fault = "not one to one"
        yield {first: one[link.source], second: other[link.target]}, score, fault
    for code, rival, spans in ((first, second, [k.source for k in links]), (second, first, [k.target for k in links])):
        for index in sorted(set(range(len(passages[code].side))).difference(*spans)):
            yield {code: passages[code][[index]]}, None, f"no {rival} sentence matches it"
