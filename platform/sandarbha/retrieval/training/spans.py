"""A collection's spans, as the workers get them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sandarbha.files.location import Location
from sandarbha.files.result_folders import parquet_bytes, read_parquet


def write_spans(file: Location, documents: Sequence[Sequence[str]]) -> None:
    file.write(parquet_bytes(pa.table({"spans": documents})))


class SpanTable:
    def __init__(self, documents: Sequence[Sequence[str]]) -> None:
        self.texts = [span for spans in documents for span in spans]
        self.starts = np.cumsum([0, *map(len, documents)])
        self.documents = len(documents)

    @classmethod
    def read(cls, file: Location) -> "SpanTable":
        return cls(read_parquet(file)["spans"].to_pylist())

    def numbers(self, documents: Iterable[int]) -> tuple[NDArray[Any], NDArray[Any]]:
        """These documents' spans, and where each one's start among them."""
        each = [np.arange(self.starts[own], self.starts[own + 1]) for own in documents]
        return np.concatenate(each), np.cumsum([0, *map(len, each)])

    def of(self, document: int) -> list[str]:
        return self.texts[self.starts[document] : self.starts[document + 1]]
