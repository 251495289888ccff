"""A recipe's data, as rows that each have their split."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby, islice
from typing import NamedTuple

from sandarbha.errors import UserError
from sandarbha.files.location import Location
from sandarbha.files.parallel import ParallelRow, is_corpus, read_parallel
from sandarbha.text.splits import SPLITS
from sandarbha.translation.training.recipe import TranslationData


def _joined(rows: Iterable[ParallelRow], count: int) -> Iterator[ParallelRow]:
    for (split, document), run in groupby(rows, lambda row: (row.split, row.document)):
        while parts := list(islice(run, count)):
            codes = [code for code in parts[0].texts if all(code in part.texts for part in parts)]
            texts = {code: " ".join(part.texts[code] for part in parts) for code in codes}
            yield ParallelRow(texts, split, document, [part.texts for part in parts])


def _rows(sources: list[str], data: TranslationData) -> Iterator[ParallelRow]:
    for source in sources:
        rows = (row for row in read_parallel(source, data.table) if row.texts)
        if data.table == "sentences" and is_corpus(Location.of(source)):
            # Tested on paragraphs all the same, so that it can be compared with a model trained on them.
            tests = (row for row in read_parallel(source) if row.split == "test")
            yield from chain((row for row in rows if row.split != "test"), tests)
        else:
            yield from _joined(rows, data.rows_per_paragraph) if data.rows_per_paragraph > 1 else rows


def split_rows(data: TranslationData) -> Iterator[ParallelRow]:
    """A row keeps the split that it came with. Naming `dev` or `test` replaces that split of `train`'s rows."""
    for place in map(Location.of, data.train):
        if data.table != "paragraphs" and not is_corpus(place):
            raise UserError(f"{place}: is not a built corpus, so it has no {data.table}. Run `corpus build` first.")
    named = {split: sources for split, sources in (("dev", data.dev), ("test", data.test)) if sources}
    for row in _rows(data.train, data):
        if row.split is None:
            yield replace(row, split="train" if data.dev or row.hashed_split in named else row.hashed_split)
        elif row.split not in named:
            yield row
    for split, sources in named.items():
        yield from (replace(row, split=split) for row in _rows(sources, data) if row.split in (None, split))


class Survey(NamedTuple):
    hashes: dict[str, str]  # by split
    rows: Counter[tuple[str | None, frozenset[str]]]  # by split and languages

    def count(self, split: str, *codes: str) -> int:
        return sum(count for (own, present), count in self.rows.items() if own == split and present >= set(codes))


def survey(data: TranslationData) -> Survey:
    """Read everything once, so that a fault in it is found before any worker starts."""
    hashes = {split: hashlib.sha256() for split in SPLITS}
    rows: Counter[tuple[str | None, frozenset[str]]] = Counter()
    for row in split_rows(data):
        hashes[str(row.split)].update(repr(row.texts).encode(errors="backslashreplace"))
        rows[row.split, frozenset(row.texts)] += 1
    return Survey({split: own.hexdigest() for split, own in hashes.items()}, rows)
