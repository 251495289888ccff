"""Learning a lexicon from parallel text.

The count of an English stem in a translation is taken to be Poisson, with a rate that is the sum of its rates for
the grams of the source. Unlike IBM Model 1, this lets one gram stand for several words, and fits each stem alone.
"""

import hashlib
import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import regex
from numpy.typing import NDArray

from sandarbha.errors import UserError
from sandarbha.files.location import Location, without_credentials
from sandarbha.files.parallel import read_parallel
from sandarbha.files.result_folders import claim_folder, parquet_bytes
from sandarbha.retrieval.array_store import new_version, save_arrays
from sandarbha.retrieval.collection.schemes import common_scheme
from sandarbha.retrieval.lexicon.ngrams import GRAM_LENGTHS, gram_counts, packed_grams
from sandarbha.retrieval.lexicon.table import LEXICON_FORMAT, LEXICON_KIND, TERMS
from sandarbha.runtime.progress import progress_bars
from sandarbha.text.english import stem, stems
from sandarbha.text.languages import get_language, sort_language_codes
from sandarbha.text.phonetic_keys import phonetic_key
from sandarbha.text.romanisation import Scheme, from_roman, is_roman
from sandarbha.text.scripts import BLOCKS

log = logging.getLogger(__name__)

MAX_PAIR_CHARACTERS = 50_000
_ROUNDS = 3
_DAMPING = 50  # rows without the stem that each gram is taken to have, beyond those seen
_UNEXPLAINED = 0.2  # of a stem's uses, which no gram has to account for
_LEAST_USES = {1: 0.002, 2: 0.02}  # that a gram must account for to be kept, with few pairs and with many
_MANY_PAIRS = 5000  # from here on, what is seen only once is noise
_CHUNK_ROWS = 20_000
_CAPITALISED = regex.compile(r"(?<=[\p{L},] )\p{Lu}[\p{L}\p{M}]*")


class _Pairs(NamedTuple):
    language: str
    sources: list[str]
    english: list[str]
    left_out: Counter[str]


def _read_pairs(source: str, language: str | None) -> _Pairs:
    left_out: Counter[str] = Counter()
    by_language: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for row in read_parallel(source):
        if row.split not in (None, "train"):
            left_out["not in the train split"] += 1
        elif "en" not in row.texts or len(row.texts) < 2 or (language and language not in row.texts):
            left_out["lacking one side"] += 1
        elif max(map(len, row.texts.values())) > MAX_PAIR_CHARACTERS:
            left_out[f"over {MAX_PAIR_CHARACTERS:,} characters"] += 1
        else:
            for code in row.texts.keys() - {"en"}:
                sentences = [own for own in row.sentence_pairs if code in own and "en" in own]
                by_language[code] += [(own[code], own["en"]) for own in sentences or [row.texts]]
    codes = [code for code in sort_language_codes(by_language) if get_language(code).script in BLOCKS]
    if not codes or (language and language not in codes):
        wanted = get_language(language).name if language else "an Indic language"
        raise UserError(
            f"{without_credentials(source)}: has no train rows in English and {wanted}. Name its columns en, sa."
        )
    if len(codes) > 1 and not language:
        raise UserError(f"{without_credentials(source)}: has {', '.join(codes)}. Choose one with --language.")
    sources, english = zip(*by_language[language or codes[0]], strict=True)
    return _Pairs(language or codes[0], list(sources), list(english), left_out)


def _chunks(keys: Sequence[str]) -> Iterator[Sequence[str]]:
    return (keys[start : start + _CHUNK_ROWS] for start in range(0, len(keys), _CHUNK_ROWS))


def _vocabulary(keys: Sequence[str], least: int) -> NDArray[np.uint64]:
    found = [np.unique(packed_grams(chunk)[0], return_counts=True) for chunk in _chunks(keys)]
    grams, places = np.unique(np.concatenate([grams for grams, _ in found]), return_inverse=True)
    return np.asarray(grams[np.bincount(places, np.concatenate([counts for _, counts in found])) >= least])


def _uses(english: Sequence[str]) -> tuple[dict[str, list[int]], Counter[str]]:
    """The rows that use each stem, and how many of the uses have a capital inside a sentence."""
    rows: dict[str, list[int]] = defaultdict(list)
    capitalised: Counter[str] = Counter()
    for row, text in enumerate(english):
        for term in stems(text):
            rows[term].append(row)
        capitalised.update(map(stem, _CAPITALISED.findall(text)))
    return rows, capitalised


class _Fit:
    def __init__(self, counts: Any, least: int) -> None:
        self._counts, self._least = counts, least
        self._exposure = np.asarray(counts.sum(axis=0)) + min(_DAMPING, counts.shape[0] / 100)

    def rates(self, uses: list[int]) -> tuple[NDArray[Any], NDArray[Any]]:
        """A stem's grams, and its rate for each, by expectation maximisation."""
        from scipy.sparse import csr_array

        rows, times = np.unique(uses, return_counts=True)
        seen = self._counts[rows]
        grams, columns, together = np.unique(seen.indices, return_inverse=True, return_counts=True)
        seen = csr_array((seen.data, columns, seen.indptr), shape=(len(rows), len(grams)))
        exposure = self._exposure[grams]
        rates = together * (together >= self._least) / exposure
        unexplained = _UNEXPLAINED * len(uses) / self._counts.shape[0]
        for _ in range(_ROUNDS):
            rates *= (times / (unexplained + seen @ rates)) @ seen / exposure
        is_kept = rates * exposure > _LEAST_USES[self._least]
        return grams[is_kept], rates[is_kept].astype(np.float16)


def train_lexicon(
    pairs: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    language: str | None = None,
    scheme: Scheme | None = None,
) -> dict[str, Any]:
    """Learn from English beside one Indic language, in any form of parallel text. Returns the manifest."""
    from scipy.sparse import vstack

    source, folder = os.fspath(pairs), Location.of(out)
    code, sources, english, left_out = _read_pairs(source, language and get_language(language).code)
    if code == "sa" and (roman := [text for text in sources if is_roman(text)]):
        scheme = scheme or common_scheme(" ".join(roman[:100]), without_credentials(source))
        sources = [from_roman(text, scheme) if is_roman(text) else text for text in sources]
    keys = [phonetic_key(text, code == "sa") for text in sources]
    least = 2 if len(keys) >= _MANY_PAIRS else 1
    vocabulary, (uses, capitalised) = _vocabulary(keys, 2 * least - 1), _uses(english)
    if not (len(vocabulary) and uses):
        raise UserError(
            f"{without_credentials(source)}: has no words in one language. Check that the columns are not swapped."
        )
    with claim_folder(folder, LEXICON_KIND), progress_bars() as progress:
        fit = _Fit(vstack([gram_counts(chunk, vocabulary) for chunk in _chunks(keys)], format="csr"), least)
        wanted = sorted(term for term, rows in uses.items() if len(rows) >= least)
        fitted = ((term, fit.rates(uses[term])) for term in progress.track(wanted, description="Learning words"))
        table = {term: own for term, own in fitted if len(own[0])}
        grams, columns = np.unique(np.concatenate([own[0] for own in table.values()]), return_inverse=True)
        manifest = {
            "kind": LEXICON_KIND,
            "format_version": LEXICON_FORMAT,
            "language": code,
            "config": {"gram_lengths": GRAM_LENGTHS, "rounds": _ROUNDS, "damping": _DAMPING},
            "inputs": {without_credentials(source): hashlib.sha256("\n".join(keys + english).encode()).hexdigest()},
            "counts": {"pairs": len(keys), "terms": len(table), "grams": len(grams), "entries": len(columns)},
            "left_out": dict(left_out),
        }
        with new_version(folder, manifest) as local:
            save_arrays(
                local,
                grams=vocabulary[grams],
                starts=np.cumsum([0, *(len(own[0]) for own in table.values())]),
                columns=columns.astype(np.int32),
                rates=np.concatenate([own[1] for own in table.values()]),
            )
            terms = [{"term": own, "uses": len(uses[own]), "capitalised": capitalised[own]} for own in table]
            (local / TERMS).write_bytes(parquet_bytes(pa.Table.from_pylist(terms)))
    return manifest
