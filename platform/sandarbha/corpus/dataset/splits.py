"""Train, dev and test splits by article, which later builds keep, and duplicates."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pyarrow as pa

from sandarbha.corpus.align.rows import Row
from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.files.result_folders import parquet_bytes, read_parquet
from sandarbha.text.normalisation import match_key
from sandarbha.text.splits import SPLITS, hashed_split, stable_key


@dataclass(frozen=True)
class Placement:
    split: str
    duplicate_of: str | None


class Splitter:
    """A ledger holds the split of every position and text ever built here, so none moves from train to test."""

    def __init__(self, ledger: Location) -> None:
        self._ledger = ledger
        self._new: list[tuple[int, int]] = []
        # On disk, since the keys of a large corpus outgrow memory.
        self._db = sqlite3.connect("")
        self._db.execute("create table splits (key integer primary key, split integer)")
        self._db.execute("create table firsts (key integer primary key, id text)")
        for file in ledger.files():
            if file.suffix == ".parquet":
                self._db.executemany(
                    "insert into splits values (?, ?) on conflict do update set split = min(split, excluded.split)",
                    zip(*read_parquet(file).to_pydict().values(), strict=True),
                )

    def _known(self, keys: Iterable[int]) -> list[int]:
        return [found for key in keys for (found,) in self._db.execute("select split from splits where key = ?", [key])]

    def _record(self, keys: Iterable[int], split: int) -> None:
        for key in keys:
            if self._db.execute("insert or ignore into splits values (?, ?)", (key, split)).rowcount:
                self._new.append((key, split))

    def _first(self, keys: Sequence[int], row_id: str) -> str | None:
        earlier = [found for key in keys for (found,) in self._db.execute("select id from firsts where key = ?", [key])]
        self._db.executemany("insert or ignore into firsts values (?, ?)", [(k, (*earlier, row_id)[0]) for k in keys])
        return earlier[0] if earlier else None

    def place(self, article: Sequence[Row], ids: Sequence[str]) -> tuple[str, list[Placement]]:
        """An article's split, and its rows'. A duplicate takes its original's, even if its article does not."""
        positions = [stable_key(anchor) for row in article for anchor in row.anchors]
        texts = [[stable_key(code, match_key(text) or text) for code, text in row.texts.items()] for row in article]
        repeated: Counter[int] = Counter()
        for row, keys in zip(article, texts, strict=True):
            for known in sorted(self._known(keys))[:1]:
                repeated[known] += sum(map(len, row.texts.values()))
        length = sum(len(text) for row in article for text in row.texts.values())
        if earlier := self._known(positions):
            split = min(earlier)
        elif repeated.total() > 0.1 * length:  # less than that is boilerplate, which would chain all articles together
            split = repeated.most_common(1)[0][0]
        else:
            split = hashed_split(article[0].article)
        self._record(positions, split)
        placements = []
        for row_id, keys in zip(ids, texts, strict=True):
            own = min(self._known(keys), default=split)
            self._record(keys, own)
            placements.append(Placement(SPLITS[own], self._first(keys, row_id)))
        return SPLITS[split], placements

    def save(self) -> None:
        if self._new:
            keys, splits = zip(*self._new, strict=True)
            table = pa.table({"key": pa.array(keys, pa.int64()), "split": pa.array(splits, pa.int8())})
            (self._ledger / f"{digest(self._new)}.parquet").write(parquet_bytes(table))
            self._new = []

    def close(self) -> None:
        self._db.close()
