"""The spans of the training collection, as the workers read them."""

from collections.abc import Iterable

import numpy as np

from sandarbha.files.arrays import Integers, start_offsets
from sandarbha.files.location import Location
from sandarbha.files.result_folders import read_parquet


class SpanTable:
    """Every document's spans, from the file that `prepare` wrote. Spans are numbered through the whole collection."""

    def __init__(self, file: Location) -> None:
        self.documents: list[list[str]] = read_parquet(file)["spans"].to_pylist()
        self.texts = [span for spans in self.documents for span in spans]
        self._starts = start_offsets(self.documents)

    def select(self, documents: Iterable[int]) -> tuple[Integers, Integers]:
        """The numbers of these documents' spans, and the offset at which each document's start among them."""
        by_document = [np.arange(self._starts[document], self._starts[document + 1]) for document in documents]
        return np.concatenate(by_document), start_offsets(by_document)
