"""A stored lexicon: for each term (an English stem), its rate for each gram of Indic letters.

A rate is how many uses of the term one occurrence of the gram is expected to add to a translation. The rates are a
sparse matrix in compressed form: term `t` has `rates[starts[t]:starts[t + 1]]`, for the grams that the same slice of
`columns` numbers.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sandarbha.files.arrays import Floats, Integers, SparseMatrix, open_arrays
from sandarbha.files.location import Location
from sandarbha.files.result_folders import read_parquet
from sandarbha.retrieval.lexicon.ngrams import look_up_grams
from sandarbha.retrieval.lexicon.related import RelatedTerms
from sandarbha.retrieval.lexicon.vectors import LexiconVectors
from sandarbha.retrieval.versions import Manifest

LEXICON_KIND, LEXICON_FORMAT = "lexicon", 2
TERMS_FILE, RELATED_FOLDER, VECTORS_FOLDER = "terms.parquet", "related", "vectors"
_NAME_CAPITALISED_SHARE = 0.3  # a term is a name if more than this share of its uses in training had a capital
_USUAL_CAPITAL_SHARE = 0.5  # and is written with a capital if more than this share had one


class Lexicon:
    """A lexicon opened from a local folder. Terms are referred to by their numbers."""

    def __init__(self, folder: Path, format_version: int) -> None:
        self.folder, self.format_version = folder, format_version
        # Format 1 learnt its grams from keys that keep a consonant doubled after r, so it must be given such keys.
        self.keeps_doubled = format_version == 1
        terms = read_parquet(Location.of(folder / TERMS_FILE))
        self.term_numbers = {term: number for number, term in enumerate(terms["term"].to_pylist())}
        self.uses: list[int] = terms["uses"].to_pylist()  # how often each term occurred in training
        self.capitalised: list[int] = terms["capitalised"].to_pylist()  # its uses with a capital inside a sentence
        # Each term's commonest word, such as `city` for `citi`. Older lexicons lack these.
        self.words: list[str] | None = terms["word"].to_pylist() if "word" in terms.column_names else None
        self.grams, self._rates = open_arrays(folder, "grams", "rates")
        self._starts, self._columns = open_arrays(folder, "starts", "columns")
        # Only a lexicon that was learnt from much text has these.
        self.related = RelatedTerms(folder / RELATED_FOLDER) if (folder / RELATED_FOLDER).is_dir() else None
        self.vectors = LexiconVectors(folder / VECTORS_FOLDER) if (folder / VECTORS_FOLDER).is_dir() else None

    def is_name(self, term: int) -> bool:
        """Whether a term is a proper name, going by its capitals in training."""
        return self.capitalised[term] > _NAME_CAPITALISED_SHARE * self.uses[term]

    def has_capital(self, term: int) -> bool:
        """Whether a term is usually written with a capital. Fewer are than `is_name` takes for names."""
        return self.capitalised[term] > _USUAL_CAPITAL_SHARE * self.uses[term]

    def rate_matrix(self) -> SparseMatrix:
        """All the rates, with a row for each gram and a column for each term."""
        from scipy.sparse import csc_array

        arrays = (self._rates.astype(np.float32), self._columns, self._starts)
        return csc_array(arrays, shape=(len(self.grams), len(self.term_numbers))).tocsr()

    def entries(self, min_rate: float) -> tuple[Integers, Integers, Floats]:
        """The term, the gram and the rate of each entry whose rate is at least `min_rate`."""
        # Positive floats are in the order of their bits, and half-precision ones are far quicker to compare so.
        kept = np.flatnonzero(self._rates.view(np.uint16) >= np.float16(min_rate).view(np.uint16))
        terms = np.repeat(np.arange(len(self.uses), dtype=np.int32), np.diff(kept.searchsorted(self._starts)))
        return terms, self._columns[kept], self._rates[kept].astype(np.float32)

    def terms_by_gram(self) -> Integers:
        """How many terms each gram has a rate for."""
        return np.bincount(self._columns, minlength=len(self.grams))

    def counts_by_letter(self, terms: Sequence[int], key: str) -> Floats:
        """Each term's expected count in `key`, with a row for each term and a column for each letter.

        A gram's rate is credited to the letter at its middle. This shows which Indic word a term translates.
        """
        grams, middles = look_up_grams([key], self.grams)
        grams = grams.astype(self._columns.dtype)
        counts = np.zeros((len(terms), len(key) + 2))  # the key is padded with a space at each end
        for row, term in enumerate(terms):
            start, end = self._starts[term : term + 2].tolist()
            columns, rates = self._columns[start:end], self._rates[start:end]
            nearest = np.minimum(columns.searchsorted(grams), len(columns) - 1)
            counts[row] = np.bincount(middles, rates[nearest] * (columns[nearest] == grams), len(key) + 2)
        return counts[:, 1:-1]


def open_copied_lexicon(index_folder: Path, index_manifest: Manifest) -> Lexicon:
    """Open the copy of a lexicon that a version of an index holds."""
    return Lexicon(index_folder / "lexicon", index_manifest.get("lexicon_format", 1))
