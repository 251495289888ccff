"""The stored corpus: its tables, and reading them back a shard at a time."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from sandarbha.errors import UserError
from sandarbha.files.location import Location
from sandarbha.files.parallel import CORPUS_FORMAT
from sandarbha.files.result_folders import read_manifest, read_parquet

KIND = "corpus"
FORMAT_VERSION = CORPUS_FORMAT
REPORT = "report.html"
TABLES = ("paragraphs", "articles", "sentences", "rejected")

_TEXT = pa.string()
_SOURCES = pa.list_(
    pa.struct({"language": _TEXT, "file": _TEXT, "page": pa.int32(), "line": pa.int32(), "box": pa.list_(pa.float64())})
)


def schemas(languages: Sequence[str]) -> dict[str, pa.Schema]:
    texts = dict.fromkeys(languages, _TEXT)
    pairs = [f"{one}-{other}" for index, one in enumerate(languages) for other in languages[index + 1 :]]
    aligned = {
        "split": _TEXT,
        **texts,
        "score": pa.float64(),
        "tokens": pa.struct(dict.fromkeys(languages, pa.int32())),
    }
    own = {
        "paragraphs": {
            "article": _TEXT,
            "kind": _TEXT,
            **aligned,
            "scores": pa.struct(dict.fromkeys(pairs, pa.float64())),
            "duplicate_of": _TEXT,
            "corrected": pa.bool_(),
            "sources": _SOURCES,
        },
        "articles": {
            **aligned,
            "lacking": aligned["tokens"],
            "paragraphs": pa.list_(_TEXT),
            "duplicate_of": _TEXT,
            "sources": _SOURCES,
        },
        "sentences": {"article": _TEXT, "paragraph": _TEXT, **aligned, "duplicate_of": _TEXT, "sources": _SOURCES},
        "rejected": {"table": _TEXT, "reason": _TEXT, **texts, "score": pa.float64(), "sources": _SOURCES},
    }
    return {table: pa.schema({"id": _TEXT, "issue": _TEXT, **own[table]}) for table in TABLES}


@dataclass(frozen=True)
class Corpus:
    """A built corpus."""

    _folder: Location
    manifest: dict[str, Any]

    @classmethod
    def open(cls, folder: str | os.PathLike[str]) -> "Corpus":
        place = Location.of(folder)
        return cls(place, read_manifest(place, KIND, FORMAT_VERSION))

    @property
    def languages(self) -> list[str]:
        return list(self.manifest["languages"])

    @property
    def problems(self) -> list[str]:
        """What the build skipped, each with its remedy."""
        return list(self.manifest["problems"])

    @property
    def report(self) -> str:
        return str(self._folder / REPORT)

    def rows(self, table: str = "paragraphs") -> Iterator[dict[str, Any]]:
        if table not in TABLES:
            raise UserError(f"A corpus has no table {table!r}. Use one of: {', '.join(TABLES)}.")
        for shard in self.manifest["shards"][table]:
            for batch in read_parquet(self._folder / shard).to_batches(1024):
                yield from batch.to_pylist()
