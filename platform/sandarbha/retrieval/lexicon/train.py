"""Learn a lexicon from parallel text.

The count of a term (an English stem) in a translation is modelled as Poisson. Its mean is a small constant, plus the
sum of the term's rates for the grams of the Indic source. Expectation maximisation fits the rates. Each round shares
every use of the term among the grams of its row, in proportion to their rates, and then sets

    rate(gram) = uses credited to the gram / (occurrences of the gram + damping)

Unlike IBM Model 1, this lets one gram stand for several words, and fits each term on its own.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import regex
from rich.progress import Progress

from sandarbha.errors import UserError
from sandarbha.files.arrays import Floats, Integers, SparseMatrix, chunks, save_arrays, start_offsets
from sandarbha.files.digest import sha256_hex
from sandarbha.files.location import Location, without_credentials
from sandarbha.files.parallel import read_parallel
from sandarbha.files.result_folders import claim_folder, parquet_bytes
from sandarbha.models.hub import ModelRef, find_model, model_record
from sandarbha.retrieval.collection import documents, schemes
from sandarbha.retrieval.lexicon.ngrams import GRAM_LENGTHS, Grams, count_grams, extract_grams
from sandarbha.retrieval.lexicon.related import ENGLISH_MODEL, embed_words, write_related_terms
from sandarbha.retrieval.lexicon.table import (
    LEXICON_FORMAT,
    LEXICON_KIND,
    RELATED_FOLDER,
    TERMS_FILE,
    VECTORS_FOLDER,
    Lexicon,
)
from sandarbha.retrieval.lexicon.vectors import write_vectors
from sandarbha.retrieval.versions import Manifest, new_version
from sandarbha.runtime.progress import progress_bars
from sandarbha.text.english import split_words, stem, stems
from sandarbha.text.languages import get_language, sort_language_codes
from sandarbha.text.phonetic_keys import phonetic_key
from sandarbha.text.romanisation import Scheme, from_roman, is_roman
from sandarbha.text.scripts import BLOCKS

log = logging.getLogger(__name__)

MAX_PAIR_CHARACTERS = 50_000
_EM_ROUNDS = 3
# Each gram is taken to occur in extra rows that lack the term, so that a rare gram cannot get a high rate by luck:
# one row for so many pairs, up to a limit.
_PAIRS_PER_DAMPING_ROW, _MAX_DAMPING_ROWS = 100, 50
_UNEXPLAINED_SHARE = 0.2  # of a term's uses, which no gram has to account for
_LARGE_DATA_PAIRS = 5000  # from here on, what is seen only once is noise, and there is enough to learn vectors
_CHUNK_ROWS = 20_000  # bounds the memory that counting grams takes
_CAPITALISED_IN_SENTENCE = regex.compile(r"(?<=[\p{L},] )\p{Lu}[\p{L}\p{M}]*")


class _Minimums(NamedTuple):
    """What it takes to be kept in the lexicon."""

    gram_occurrences: int
    uses: int  # of a term, and also the rows that a term and a gram share
    credited_uses: float  # of a term, that a gram accounts for after fitting


_SMALL_DATA_MINIMUMS, _LARGE_DATA_MINIMUMS = _Minimums(1, 1, 0.002), _Minimums(3, 2, 0.02)


def _read_pairs(source: str, language: str | None) -> tuple[str, list[tuple[str, str]], Counter[str]]:
    """Return the Indic language, its (Indic, English) train pairs, and how many rows were left out for each reason."""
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
                sentences = [pair for pair in row.sentence_pairs if code in pair and "en" in pair]
                by_language[code] += [(pair[code], pair["en"]) for pair in sentences or [row.texts]]
    codes = [code for code in sort_language_codes(by_language) if get_language(code).script in BLOCKS]
    source_name = without_credentials(source)
    if not codes or (language and language not in codes):
        language_name = get_language(language).name if language else "an Indic language"
        raise UserError(f"{source_name}: has no train rows in English and {language_name}. Name its columns en, sa.")
    if len(codes) > 1 and not language:
        raise UserError(f"{source_name}: has {', '.join(codes)}. Choose one with --language.")
    return language or codes[0], by_language[language or codes[0]], left_out


def _frequent_grams(keys: Sequence[str], min_occurrences: int) -> Grams:
    """The grams that occur often enough in the keys, sorted."""
    by_chunk = (np.unique(extract_grams(chunk)[0], return_counts=True) for chunk in chunks(keys, _CHUNK_ROWS))
    repeated_grams, counts = map(np.concatenate, zip(*by_chunk, strict=True))
    grams, indices = np.unique(repeated_grams, return_inverse=True)
    return np.asarray(grams[np.bincount(indices, counts) >= min_occurrences])


def _find_uses(english: Sequence[str]) -> tuple[dict[str, list[int]], Counter[str]]:
    """For each term, the row of each of its uses, and how many of those have a capital inside a sentence."""
    rows: dict[str, list[int]] = defaultdict(list)
    capitalised: Counter[str] = Counter()
    for row, text in enumerate(english):
        for term in stems(text):
            rows[term].append(row)
        capitalised.update(map(stem, _CAPITALISED_IN_SENTENCE.findall(text)))
    return rows, capitalised


def _commonest_words(english: Sequence[str]) -> dict[str, str]:
    """For each term, the word that most often has it as its stem, in lower case."""
    counts = Counter(word for text in english for word in split_words(text.lower()))
    return {stem(word): word for word, _ in reversed(counts.most_common())}


def _fit_term(uses: list[int], counts: SparseMatrix, exposure: Floats, minimums: _Minimums) -> tuple[Integers, Floats]:
    """Fit one term, given the row of each of its uses. Returns the grams that it keeps, and its rate for each.

    `counts` has the grams of every row. `exposure` is each gram's total count plus the damping.
    """
    from scipy.sparse import csr_array

    rows, uses_by_row = np.unique(uses, return_counts=True)
    unexplained_rate = _UNEXPLAINED_SHARE * len(uses) / counts.shape[0]
    # Only the rows that use the term, and the grams in those rows, take part.
    counts = counts[rows]
    grams, columns, shared_rows = np.unique(counts.indices, return_inverse=True, return_counts=True)
    counts, exposure = csr_array((counts.data, columns, counts.indptr), shape=(len(rows), len(grams))), exposure[grams]
    rates = np.where(shared_rows >= minimums.uses, shared_rows, 0) / exposure
    for _ in range(_EM_ROUNDS):
        rates *= (uses_by_row / (unexplained_rate + counts @ rates)) @ counts / exposure
    is_kept = rates * exposure > minimums.credited_uses
    return grams[is_kept], rates[is_kept].astype(np.float16)


def _find_english_model(name: str | None, is_large: bool) -> ModelRef | None:
    """The encoder that was named, or for large data the default one. Training goes on without that if it is offline."""
    if name:
        return None if name.lower() == "none" else find_model(name)
    try:
        return find_model(ENGLISH_MODEL) if is_large else None
    except UserError as error:
        log.warning("This lexicon will not bridge modern words to its own, so it will rank less well. %s", error)
        return None


def _write_meanings(
    folder: Path, uses: dict[str, list[int]], counts: SparseMatrix | None, model: ModelRef | None, progress: Progress
) -> None:
    """Add to the lexicon in `folder` its related terms if there is a `model`, and its vectors if there are `counts`."""
    lexicon, english = Lexicon(folder, LEXICON_FORMAT), None
    terms = lexicon.term_numbers
    if model:
        task = progress.add_task("Relating English words", total=None)
        words = embed_words(model, dict(zip(terms, lexicon.words or terms, strict=True)))
        write_related_terms(folder / RELATED_FOLDER, words, lexicon.uses, list(map(lexicon.is_name, terms.values())))
        english = words.vectors[: len(terms)]
        progress.update(task, total=1, completed=1)
    if counts is not None:
        rows = [uses[term] for term in terms]
        write_vectors(folder / VECTORS_FOLDER, lexicon.grams, counts, rows, lexicon.rate_matrix(), english, progress)


def train_lexicon(
    pairs: str | PathLike[str],
    out: str | PathLike[str],
    *,
    language: str | None = None,
    scheme: Scheme | None = None,
    english_model: str | None = None,
) -> Manifest:
    """Learn a lexicon from English beside one Indic language, and write it to the folder `out`. Returns its manifest.

    `pairs` is any form of parallel text, of which only the train rows are used. `language` chooses among several
    Indic languages, and `scheme` names that of romanised Sanskrit. `english_model` is the sentence encoder that
    relates English words to each other, or `none`. By default a small one is fetched, if there are 5,000 pairs or more.
    """
    source_name, folder = without_credentials(fspath(pairs)), Location.of(out)
    language, rows, left_out = _read_pairs(fspath(pairs), language and get_language(language).code)
    indic, english = map(list, zip(*rows, strict=True))
    if language == "sa" and (romanised := [text for text in indic if is_roman(text)]):
        scheme = scheme or schemes.detect_scheme(" ".join(romanised[: documents.SAMPLE_SIZE]), source_name)
        indic = [from_roman(text, scheme) if is_roman(text) else text for text in indic]
    keys = [phonetic_key(text, language == "sa") for text in indic]
    is_large = len(keys) >= _LARGE_DATA_PAIRS
    minimums = _LARGE_DATA_MINIMUMS if is_large else _SMALL_DATA_MINIMUMS
    model = _find_english_model(english_model, is_large)
    vocabulary = _frequent_grams(keys, minimums.gram_occurrences)
    uses, capitalised = _find_uses(english)
    if not (len(vocabulary) and uses):
        raise UserError(f"{source_name}: has no words in one language. Check that the columns are not swapped.")
    with claim_folder(folder, LEXICON_KIND), progress_bars() as progress:
        counts = count_grams(keys, vocabulary, _CHUNK_ROWS)
        exposure = np.asarray(counts.sum(axis=0)) + min(_MAX_DAMPING_ROWS, len(keys) / _PAIRS_PER_DAMPING_ROW)
        candidates = sorted(term for term in uses if len(uses[term]) >= minimums.uses)
        tracked = progress.track(candidates, description="Learning words")
        fits = {term: _fit_term(uses[term], counts, exposure, minimums) for term in tracked}
        terms = [term for term, (grams, _) in fits.items() if len(grams)]
        if not terms:
            raise UserError(f"{source_name}: is too little text to learn any word from. Give more pairs.")
        term_grams, term_rates = zip(*(fits[term] for term in terms), strict=True)
        used_grams, columns = np.unique(np.concatenate(term_grams), return_inverse=True)
        manifest = {
            "kind": LEXICON_KIND,
            "format_version": LEXICON_FORMAT,
            "language": language,
            "config": {"gram_lengths": GRAM_LENGTHS, "rounds": _EM_ROUNDS, "damping": _MAX_DAMPING_ROWS},
            "english_model": model and model_record(model),
            "inputs": {source_name: sha256_hex("\n".join(keys + english).encode())},
            "counts": {"pairs": len(keys), "terms": len(terms), "grams": len(used_grams), "entries": len(columns)},
            "left_out": dict(left_out),
        }
        with new_version(folder, manifest) as local:
            save_arrays(local, grams=vocabulary[used_grams], rates=np.concatenate(term_rates))
            save_arrays(local, starts=start_offsets(term_grams), columns=columns.astype(np.int32))
            records = [{"term": term, "uses": len(uses[term]), "capitalised": capitalised[term]} for term in terms]
            words = _commonest_words(english)
            table = pa.Table.from_pylist(records).append_column("word", [[words.get(term, term) for term in terms]])
            (local / TERMS_FILE).write_bytes(parquet_bytes(table))
            counts = counts[:, used_grams] if is_large else None
            _write_meanings(local, uses, counts, model, progress)
    return manifest
