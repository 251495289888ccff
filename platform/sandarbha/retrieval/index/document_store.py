"""The text of an index: its documents and passages, in two Parquet files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from sandarbha.files.location import Location
from sandarbha.files.result_folders import parquet_bytes, read_parquet
from sandarbha.retrieval.collection.documents import Document
from sandarbha.retrieval.collection.verses import Passage

INDEX_KIND, INDEX_FORMAT = "search index", 3

_DOCUMENTS_FILE, _PASSAGES_FILE = "documents.parquet", "passages.parquet"
# These name both the stored columns and the fields of `Document` and `Passage`.
_DOCUMENT_FIELDS, _PASSAGE_FIELDS = ("id", "title", "scheme", "source"), ("text", "reference", "translation")


def write_document_store(folder: Path, documents: Sequence[Document], keys: Sequence[str]) -> None:
    """Store the documents. `keys` has the phonetic key of each passage, of which only the length is kept."""
    columns = {name: pa.array([getattr(row, name) for row in documents], pa.string()) for name in _DOCUMENT_FIELDS}
    columns["passages"] = [len(document.passages) for document in documents]
    (folder / _DOCUMENTS_FILE).write_bytes(parquet_bytes(pa.table(columns)))
    passages = [passage for document in documents for passage in document.passages]
    columns = {name: [getattr(passage, name) for passage in passages] for name in _PASSAGE_FIELDS}
    (folder / _PASSAGES_FILE).write_bytes(parquet_bytes(pa.table(columns | {"letters": list(map(len, keys))})))


class DocumentStore:
    """Reads what `write_document_store` wrote. Scorers refer to documents and passages by their numbers here."""

    def __init__(self, folder: Path) -> None:
        self._documents = read_parquet(Location.of(folder / _DOCUMENTS_FILE)).to_pydict()
        self._passages = read_parquet(Location.of(folder / _PASSAGES_FILE))
        self.ids: list[str] = self._documents["id"]
        self.titles: list[str] = self._documents["title"]
        self.starts = np.cumsum([0, *self._documents["passages"]])  # each document's first passage, then the total
        self.letters = np.array(self._passages["letters"].to_pylist())  # the length of each passage's key

    def document(self, number: int, positions: Sequence[int] | None = None) -> Document:
        """Read one document with all its passages, or with only those at `positions`."""
        start, end = self.starts[number : number + 2].tolist()
        columns = [self._passages[name].slice(start, end - start) for name in _PASSAGE_FIELDS]
        values = [c.to_pylist() if positions is None else [c[at].as_py() for at in positions] for c in columns]
        fields = {name: self._documents[name][number] for name in _DOCUMENT_FIELDS}
        return Document(passages=list(map(Passage, *values)), **fields)

    def _column(self, name: str, number: int) -> list[str]:
        start, end = self.starts[number : number + 2].tolist()
        return list(self._passages[name].slice(start, end - start).to_pylist())

    def references(self, number: int) -> list[str]:
        """The reference of each of a document's passages."""
        return self._column("reference", number)

    def english(self, number: int, is_in_english: bool) -> list[str]:
        """The English of each of a document's passages: its text, or its translation, which may be empty."""
        return self._column("text" if is_in_english else "translation", number)

    def middle_references(self) -> list[str]:
        """One reference of each document. It is the middle one, since the first and last passages often have none."""
        references = self._passages["reference"]
        return [references[middle].as_py() for middle in ((self.starts[:-1] + self.starts[1:]) // 2).tolist()]
