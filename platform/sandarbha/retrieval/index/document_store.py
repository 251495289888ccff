"""An index's documents and passages, as they are stored."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from sandarbha.files.location import Location
from sandarbha.files.result_folders import parquet_bytes, read_parquet
from sandarbha.retrieval.collection.documents import Text
from sandarbha.retrieval.collection.verses import Passage

INDEX_KIND = "search index"
INDEX_FORMAT = 1

_DOCUMENTS, _PASSAGES = "documents.parquet", "passages.parquet"
_DOCUMENT_FIELDS, _PASSAGE_FIELDS = ("id", "title", "scheme", "source"), ("text", "reference", "translation")


def write_document_store(folder: Path, texts: Sequence[Text], keys: Sequence[str]) -> None:
    documents = {name: pa.array([getattr(text, name) for text in texts], pa.string()) for name in _DOCUMENT_FIELDS}
    passages = {name: [getattr(own, name) for text in texts for own in text.passages] for name in _PASSAGE_FIELDS}
    documents["passages"] = [len(text.passages) for text in texts]
    (folder / _DOCUMENTS).write_bytes(parquet_bytes(pa.table(documents)))
    (folder / _PASSAGES).write_bytes(parquet_bytes(pa.table(passages | {"letters": list(map(len, keys))})))


class DocumentStore:
    def __init__(self, folder: Path) -> None:
        self._documents = read_parquet(Location.of(folder / _DOCUMENTS)).to_pydict()
        self._passages = read_parquet(Location.of(folder / _PASSAGES))
        self.ids: list[str] = self._documents["id"]
        self.starts = np.cumsum([0, *self._documents["passages"]])
        self.letters = np.array(self._passages["letters"].to_pylist())

    def text(self, document: int) -> Text:
        start, end = self.starts[document : document + 2]
        rows = self._passages.slice(start, end - start).select(_PASSAGE_FIELDS).to_pylist()
        own = {name: self._documents[name][document] for name in _DOCUMENT_FIELDS}
        return Text(passages=[Passage(**row) for row in rows], **own)
