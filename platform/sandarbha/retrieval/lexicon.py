"""A lexicon: for each English stem, how often each run of letters gives rise to it."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandarbha.files.location import Location
from sandarbha.files.outputs import read_manifest, read_parquet
from sandarbha.retrieval.grams import known_grams
from sandarbha.retrieval.store import local_version, open_arrays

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

    def evidence(self, row: int, key: str) -> NDArray[np.float64]:
        """How much of a term's expected count comes from around each character of `key`."""
        grams, places = known_grams([key], self.grams)
        own = slice(self._starts[row], self._starts[row + 1])
        found = np.minimum(np.searchsorted(self._columns[own], grams), own.stop - own.start - 1)
        rates = self._rates[own][found] * (self._columns[own][found] == grams)
        return np.bincount(places, rates, len(key) + 2)[1:-1].astype(np.float64)


def open_lexicon(folder: Location) -> tuple[Lexicon, dict[str, Any]]:
    manifest = read_manifest(folder, LEXICON_KIND, LEXICON_FORMAT)
    return Lexicon(local_version(folder, manifest)), manifest
