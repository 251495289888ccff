"""Writing aligned issues as shards, one issue at a time."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import pyarrow as pa

from sandarbha.corpus.align.rows import AlignedIssue, Row
from sandarbha.corpus.dataset.splits import Placement, Splitter
from sandarbha.corpus.dataset.tables import TABLES, schemas
from sandarbha.files.location import Location
from sandarbha.files.result_folders import parquet_bytes

Record = dict[str, Any]


def _paragraph(issue: str, row: Row, placement: Placement) -> Record:
    return {
        "id": f"{issue}/{row.anchors[0]}",
        "article": f"{issue}/{row.article}",
        "kind": row.kind,
        **asdict(placement),
        **row.texts,
        "score": min(row.scores.values()),
        "scores": row.scores,
        "tokens": row.tokens,
        "corrected": row.corrected,
        "sources": [vars(source) for source in row.sources],
    }


def _sentences(row: Row, paragraph: Record) -> Iterator[Record]:
    inherited = {name: paragraph[name] for name in ("article", "split", "duplicate_of")}
    for number, pair in enumerate(row.sentence_pairs, 1):
        yield {
            "id": f"{paragraph['id']}#{number}",
            "paragraph": paragraph["id"],
            **inherited,
            **pair.texts,
            "score": pair.score,
            "tokens": pair.tokens,
            "sources": [source for source in paragraph["sources"] if source["language"] in pair.texts],
        }


def _article(paragraphs: Sequence[Record], split: str, languages: Sequence[str]) -> Record:
    present = [code for code in languages if any(code in paragraph for paragraph in paragraphs)]
    is_duplicate = all(paragraph["duplicate_of"] for paragraph in paragraphs)
    return {
        "id": paragraphs[0]["article"],
        "split": split,
        **{code: "\n\n".join(paragraph[code] for paragraph in paragraphs if code in paragraph) for code in present},
        "score": round(sum(paragraph["score"] for paragraph in paragraphs) / len(paragraphs), 4),
        "tokens": {code: sum(paragraph["tokens"].get(code, 0) for paragraph in paragraphs) for code in present},
        "lacking": {code: sum(code not in paragraph for paragraph in paragraphs) for code in present},
        "paragraphs": [paragraph["id"] for paragraph in paragraphs],
        "duplicate_of": paragraphs[0]["duplicate_of"] if is_duplicate else None,
        "sources": [source for paragraph in paragraphs for source in paragraph["sources"]],
    }


def _records(
    issue: str, aligned: AlignedIssue, splitter: Splitter, languages: Sequence[str]
) -> dict[str, list[Record]]:
    records: dict[str, list[Record]] = {table: [] for table in TABLES}
    articles = defaultdict(list)
    for row in aligned.rows:
        articles[row.article].append(row)
    for rows in articles.values():
        split, placements = splitter.place(rows, [f"{issue}/{row.anchors[0]}" for row in rows])
        paragraphs = [_paragraph(issue, *placed) for placed in zip(rows, placements, strict=True)]
        records["paragraphs"] += paragraphs
        records["articles"].append(_article(paragraphs, split, languages))
        records["sentences"] += [pair for both in zip(rows, paragraphs, strict=True) for pair in _sentences(*both)]
    for rejection in aligned.rejections:
        sources = [vars(source) for source in rejection.sources]
        records["rejected"].append(
            {**vars(rejection), **rejection.texts, "id": f"{issue}/{rejection.anchor}", "sources": sources}
        )
    return records


class Publisher:
    """Shards are named by their contents, so the last good corpus stays whole until the manifest replaces it."""

    def __init__(self, folder: Location, languages: Sequence[str]) -> None:
        self._folder, self._languages, self._schemas = folder, languages, schemas(languages)
        self._splitter = Splitter(folder / "splits")
        self.shards: dict[str, list[str]] = {table: [] for table in TABLES}
        self.counts = dict.fromkeys(TABLES, 0)

    def add(self, issue: str, aligned: AlignedIssue) -> None:
        for table, records in _records(issue, aligned, self._splitter, self._languages).items():
            if records:
                self._write(table, [record | {"issue": issue} for record in records])
        self._splitter.save()

    def _write(self, table: str, records: list[Record]) -> None:
        data = parquet_bytes(pa.Table.from_pylist(records, self._schemas[table]))
        shard = f"{table}/{len(self.shards[table]):05d}-{hashlib.sha256(data).hexdigest()[:16]}.parquet"
        (self._folder / shard).write(data)
        self.shards[table].append(shard)
        self.counts[table] += len(records)

    def close(self) -> None:
        self._splitter.close()
        for table in TABLES:
            if not self.shards[table]:  # an empty table still has a file, so that readers find its columns
                self._write(table, [])
