"""Assigning articles to train, dev and test, and marking the rows that repeat earlier ones.

A new article's split comes from a hash of its anchor. The *ledger*, a corpus's splits/ folder, records the split of
every anchor and every text ever built there, so that a later build moves none of them from train to test.
Here a *key* is the 64-bit hash of an anchor or a text, and a split is its index in `SPLITS`, so train is the lowest.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence

import pyarrow as pa

from sandarbha.corpus.align.rows import Row
from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.files.result_folders import parquet_bytes, read_parquet
from sandarbha.text.normalisation import match_key
from sandarbha.text.splits import SPLITS, hashed_split_index, stable_key

# An article takes the split of the text that it repeats if that is over this share of its characters.
# Less is boilerplate, which would chain all articles together.
_REPRINT_SHARE = 0.1


class Splitter:
    """Assigns splits and finds duplicates over one build."""

    def __init__(self, ledger: Location) -> None:
        self._ledger = ledger
        self._unsaved: list[tuple[int, int]] = []
        self._db = sqlite3.connect("")  # a temporary file, since the keys of a large corpus outgrow memory
        self._db.execute("create table splits (key integer primary key, split integer)")
        self._db.execute("create table originals (key integer primary key, id text)")
        for file in ledger.files():
            if file.suffix == ".parquet":
                self._db.executemany(
                    "insert into splits values (?, ?) on conflict do update set split = min(split, excluded.split)",
                    zip(*read_parquet(file).to_pydict().values(), strict=True),
                )

    def _recorded_splits(self, keys: Iterable[int]) -> list[int]:
        return [split for key in keys for (split,) in self._db.execute("select split from splits where key = ?", [key])]

    def _record_split(self, keys: Iterable[int], split: int) -> None:
        """Enter the keys that are new in the ledger. The others keep the split that they have."""
        for key in keys:
            if self._db.execute("insert or ignore into splits values (?, ?)", (key, split)).rowcount:
                self._unsaved.append((key, split))

    def _find_original(self, keys: Sequence[int], row_id: str) -> str | None:
        """Return the id of the earlier row in this build that a row repeats, if any, and remember the row's texts."""
        query = "select id from originals where key = ?"
        original = next((earlier for key in keys for (earlier,) in self._db.execute(query, [key])), None)
        self._db.executemany("insert or ignore into originals values (?, ?)", [(k, original or row_id) for k in keys])
        return original

    def assign(self, rows: Sequence[Row], row_ids: Sequence[str]) -> tuple[str, list[tuple[str, str | None]]]:
        """Return the split of the article that has these rows, and each row's split and the id of the row it repeats.

        A row whose text is in the ledger keeps that text's split, even if its article has another.
        """
        anchor_keys = [stable_key(anchor) for row in rows for anchor in row.anchors]
        text_keys = [[stable_key(code, match_key(text) or text) for code, text in row.texts.items()] for row in rows]
        lengths = [sum(map(len, row.texts.values())) for row in rows]
        repeated_characters: Counter[int] = Counter()  # by split
        for keys, length in zip(text_keys, lengths, strict=True):
            if splits := self._recorded_splits(keys):
                repeated_characters[min(splits)] += length
        if splits := self._recorded_splits(anchor_keys):
            article_split = min(splits)
        elif repeated_characters.total() > _REPRINT_SHARE * sum(lengths):
            article_split = repeated_characters.most_common(1)[0][0]
        else:
            article_split = hashed_split_index(rows[0].article)
        self._record_split(anchor_keys, article_split)
        assignments = []
        for row_id, keys in zip(row_ids, text_keys, strict=True):
            row_split = min(self._recorded_splits(keys), default=article_split)
            self._record_split(keys, row_split)
            assignments.append((SPLITS[row_split], self._find_original(keys, row_id)))
        return SPLITS[article_split], assignments

    def save(self) -> None:
        """Add the keys that are new since the last save to the ledger, as one more file."""
        if self._unsaved:
            keys, splits = zip(*self._unsaved, strict=True)
            table = pa.table({"key": pa.array(keys, pa.int64()), "split": pa.array(splits, pa.int8())})
            (self._ledger / f"{digest(self._unsaved)}.parquet").write(parquet_bytes(table))
            self._unsaved = []

    def close(self) -> None:
        """Discard the temporary database. This does not save."""
        self._db.close()
