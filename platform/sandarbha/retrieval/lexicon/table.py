"""A lexicon: for each English stem, how often each run of letters gives rise to it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandarbha.files.location import Location
from sandarbha.files.result_folders import read_manifest, read_parquet
from sandarbha.retrieval.array_store import local_version, open_arrays
from sandarbha.retrieval.lexicon.ngrams import known_grams

LEXICON_KIND = "lexicon"
LEXICON_FORMAT = 1
TERMS = "terms.parquet"


class Lexicon:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        terms = read_parquet(Location.of(folder / TERMS))
        self.rows = {term: row for row, term in enumerate(terms["term"].to_pylist())}
        self.uses: list[int] = terms["uses"].to_pylist()
        self.capitalised: list[int] = terms["capitalised"].to_pylist()  # of the uses, inside a sentence
        self.grams, self._starts, self._columns, self._rates = open_arrays(
            folder, "grams", "starts", "columns", "rates"
        )

    def by_gram(self) -> Any:
        """A sparse matrix with a row for each gram, and a column for each term."""
        from scipy.sparse import csc_array

        arrays = (self._rates.astype(np.float32), self._columns, self._starts)
        return csc_array(arrays, shape=(len(self.grams), len(self.rows))).tocsr()

    def evidence(self, rows: Sequence[int], key: str) -> NDArray[np.float64]:
        """For each term, how much of its expected count comes from around each character of `key`."""
        grams, places = known_grams([key], self.grams)
        grams, counts = grams.astype(self._columns.dtype), np.zeros((len(rows), len(key) + 2))
        for place, row in enumerate(rows):
            own = slice(*self._starts[row : row + 2].tolist())
            found = np.minimum((columns := self._columns[own]).searchsorted(grams), len(columns) - 1)
            counts[place] = np.bincount(places, self._rates[own][found] * (columns[found] == grams), len(key) + 2)
        return counts[:, 1:-1]


def open_lexicon(folder: Location) -> tuple[Lexicon, dict[str, Any]]:
    manifest = read_manifest(folder, LEXICON_KIND, LEXICON_FORMAT)
    return Lexicon(local_version(folder, manifest)), manifest
