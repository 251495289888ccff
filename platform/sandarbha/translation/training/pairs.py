"""Turning rows into tokenised pairs that fit the model."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import pyarrow as pa

from sandarbha.files.parallel import ParallelRow
from sandarbha.models.seq2seq.codec import Codec
from sandarbha.text.languages import Direction
from sandarbha.text.sentences import split_sentences
from sandarbha.training.task import Row

SCHEMA = pa.schema(
    {
        "size": pa.int64(),
        "weight": pa.int64(),
        "direction": pa.string(),
        "source": pa.list_(pa.int32()),
        "target": pa.list_(pa.int32()),
        "reference": pa.string(),  # of dev rows only
    }
)
_LENGTH_RATIO_LEEWAY = 1.7

Pair = tuple[str, str]


def aligned_sentences(row: ParallelRow, direction: Direction) -> list[Pair]:
    """The row's own sentence pairs; failing those, its sentences, if both sides agree in number and proportion."""
    codes = direction.source.code, direction.target.code
    if known := [(pair[codes[0]], pair[codes[1]]) for pair in row.sentence_pairs if pair.keys() >= set(codes)]:
        return known
    sources, targets = (split_sentences(row.texts[code]) for code in codes)
    ratio = len(row.texts[codes[1]]) / len(row.texts[codes[0]])
    pairs = list(zip(sources, targets, strict=False))
    # Twenty characters more on each side, since short sentences vary most.
    ratios = [(len(target) + 20) / (ratio * len(source) + 20) for source, target in pairs]
    return pairs if len(sources) == len(targets) and max(max(ratios), 1 / min(ratios)) < _LENGTH_RATIO_LEEWAY else []


def _unbroken(sentences: list[Pair], texts: Pair) -> list[list[Pair]]:
    """Runs of neighbours. A corpus leaves out the sentences that it could not align."""
    runs = [sentences[:1]]
    for before, after in pairwise(sentences):
        if not all(f"{one} {other}" in text for one, other, text in zip(before, after, texts, strict=True)):
            runs.append([])
        runs[-1].append(after)
    return runs


@dataclass
class PairMaker:
    codec: Codec
    direction: Direction
    max_tokens: int
    splits_long: bool
    counts: Counter[str] = field(default_factory=Counter)
    longest_source: int = 0

    def _example(self, source: str, target: str, split: str) -> Row | None:
        source_ids, target_ids = self.codec.source_ids(source), self.codec.target_ids(target)
        if max(len(source_ids), len(target_ids)) > self.max_tokens:
            return None
        return {
            "size": len(source_ids) + len(target_ids) - 1,
            "weight": len(target_ids) - len(self.codec.start),
            "direction": str(self.direction),
            "source": source_ids,
            "target": target_ids,
            "reference": target if split == "dev" else None,
        }

    def _pieces(self, sentences: list[Pair], split: str) -> Iterator[tuple[Pair, Row]]:
        """Halve until the pieces fit."""
        whole = " ".join(source for source, _ in sentences), " ".join(target for _, target in sentences)
        if example := self._example(*whole, split):
            yield whole, example
        elif len(sentences) == 1:
            self.counts["over-long sentences dropped"] += 1
        else:
            yield from self._pieces(sentences[: len(sentences) // 2], split)
            yield from self._pieces(sentences[len(sentences) // 2 :], split)

    def examples(self, row: ParallelRow) -> list[Row]:
        source, target = (row.texts.get(language.code) for language in self.direction)
        if not (source and target):
            self.counts["rows that lack a side"] += 1
            return []
        split = str(row.split)
        if split == "test":
            self.counts["test"] += 1
            return []
        if example := self._example(source, target, split):
            pieces = [((source, target), example)]
        elif self.splits_long and len(sentences := aligned_sentences(row, self.direction)) > 1:
            self.counts["over-long pairs split"] += 1
            kept, whole = ("".join("".join(texts).split()) for texts in (map("".join, sentences), (source, target)))
            self.counts["split pairs that lost unaligned sentences"] += len(kept) < len(whole)
            pieces = [piece for run in _unbroken(sentences, (source, target)) for piece in self._pieces(run, split)]
        else:
            self.counts["over-long pairs dropped"] += 1
            return []
        for texts, example in pieces:
            self._count(texts, example, split)
        return [example for _, example in pieces]

    def _count(self, texts: Pair, example: Row, split: str) -> None:
        self.counts[split] += 1
        if split == "train":
            self.counts["paragraphs"] += all(len(split_sentences(text)) > 1 for text in texts)
            self.longest_source = max(self.longest_source, len(example["source"]))
            for side in ("source", "target"):
                self.counts[f"{side} tokens"] += len(example[side])
                self.counts[f"unknown {side} tokens"] += example[side].count(self.codec.unknown)
