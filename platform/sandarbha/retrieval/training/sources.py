"""Reading judged pairs from a BEIR folder, tables of pairs, or parallel verses."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from sandarbha.errors import UserError
from sandarbha.files.location import Location, without_credentials
from sandarbha.files.parallel import is_corpus, read_parallel, split_in_name
from sandarbha.files.records import TABLE_SUFFIXES, read_fields
from sandarbha.files.tables import HeaderError, TableRow
from sandarbha.retrieval.collection.documents import Text
from sandarbha.retrieval.collection.reader import BEIR_CORPUS, Reader, content_id, some
from sandarbha.retrieval.collection.schemes import common_scheme
from sandarbha.retrieval.collection.verses import Passage, fitted
from sandarbha.retrieval.evaluation.judgements import BEIR_QUERIES, PAIR_FIELDS, QUERY_IDS, judged_rows, read_queries
from sandarbha.retrieval.training.recipe import Data
from sandarbha.text.romanisation import is_roman
from sandarbha.text.splits import find_split

log = logging.getLogger(__name__)

_LABELS = {"0": False, "0.0": False, "0,0": False, "1": True, "1.0": True, "1,0": True}
_EXTRA_FIELDS = {"answer": ["answer"], "split": ["split"], "translation": ["translation"]}


@dataclass(frozen=True, slots=True)
class Judged:
    query_id: str
    query: str
    document: str
    is_positive: bool
    split: str | None
    where: str
    answer: str = ""


@dataclass
class Source:
    language: str
    texts: list[Text] = field(default_factory=list)
    rows: list[Judged] = field(default_factory=list)
    english: list[Text] = field(default_factory=list)


def _columns(data: Data) -> dict[str, str]:
    return {{"document": "text", "query-id": "query id"}.get(name, name): own for name, own in data.columns.items()}


def _tables(folder: Location) -> list[Location]:
    return [own for own in folder.visible_files() if own.suffix in TABLE_SUFFIXES]


def _with_splits(files: list[Location], folder: Location) -> dict[Location, str | None]:
    splits = {file: split_in_name(file, folder) for file in files}
    if any(splits.values()) and (unnamed := [file.name for file in files if not splits[file]]):
        raise UserError(
            f"{folder}: some files are named for a split, but not {some(unnamed)}. "
            "Put train, dev or test in every name, or give the files one by one."
        )
    return splits


def _judged(row: TableRow, file: Location, split: str | None, ids: set[str], known: Mapping[str, TableRow]) -> Judged:
    """`known` has a BEIR folder's queries."""
    where, query = f"{file}, row {row.number}", known.get(row["query id"], row)
    if row["label"] not in _LABELS:
        raise UserError(f"{where}: its label is {row['label']!r}. Use 1 for a relevant document, and 0 for another.")
    if not query["query"]:
        raise UserError(f"{where}: the query {row['query id']!r} is {'empty or not listed' if known else 'empty'}.")
    if row["id"] not in ids:
        raise UserError(f"{where}: the document {row['id']!r} is not in the collection, or has no text.")
    if row["split"] and not (split := find_split(row["split"])):
        raise UserError(f"{where}: its split is {row['split']!r}. Use train, dev or test.")
    return Judged(row["query id"], query["query"], row["id"], _LABELS[row["label"]], split, where, query["answer"])


def _beir(folder: Location, qrels: Location, data: Data) -> Source:
    if not (files := [qrels] if qrels.is_file() else qrels.files(recursive=False)):
        raise UserError(f"{folder}: has no judgements. Put them in qrels/train.tsv.")
    if lacking := [name for name in (BEIR_CORPUS, BEIR_QUERIES) if not (folder / name).is_file()]:
        raise UserError(f"{folder}: has qrels, as a BEIR folder does, but no {lacking[0]}.")
    reader = Reader(data.language or "sa", data.scheme, columns=_columns(data))
    source, queries = Source(reader.language, reader.read(folder)), read_queries(folder)
    fields = {"query id": [*QUERY_IDS, "id"], "answer": ["answer"]}
    answers = {row["query id"]: row["answer"] for row in read_fields(folder / BEIR_QUERIES, fields, ["query id"])}
    known = {name: TableRow(0, {"query": own, "answer": answers.get(name, "")}) for name, own in queries.items()}
    ids = {text.id for text in source.texts}
    for file, split in _with_splits([own for own in files if own.name[0] != "."], folder).items():
        source.rows += [_judged(row, file, split, ids, known) for row in judged_rows(file)]
    judged = {row.query_id for row in source.rows}
    if qrels.is_folder() and (idle := [name for name in queries if name not in judged]):
        log.warning("%s: left out, as no judgement names them: %s.", folder / BEIR_QUERIES, some(idle))
    return source


def _pair_tables(files: Mapping[Location, str | None], data: Data) -> Source:
    columns = _columns(data)
    reader, english = Reader(data.language or "sa", data.scheme), Reader("en", as_translations=True)
    source = Source(reader.language)
    for file, split in files.items():
        rows = judged_rows(file, columns, _EXTRA_FIELDS, required=["query", "text", "label"])
        source.texts += (texts := reader.of_pairs(dict.fromkeys((row["id"], row["text"]) for row in rows), file))
        translations = {row["id"]: row["translation"] for row in rows if row["translation"]}
        source.english += english.of_pairs(translations.items(), file) if translations else []
        ids = {text.id for text in texts}
        source.rows += [_judged(row, file, split, ids, {}) for row in rows]
    return source


def _verses(name: str, data: Data) -> Source:
    """The English of each verse is a query for it."""
    rows = list(enumerate(read_parallel(name), 1))
    codes = {code for _, row in rows if "en" in row.texts for code in row.texts} - {"en"}
    language = data.language or (next(iter(codes)) if len(codes) == 1 else "sa")
    if language not in codes:
        remedy = f"Set data.language to one of {', '.join(sorted(codes))}." if codes else "Check its columns."
        raise UserError(f"{without_credentials(name)}: has no rows in en and {language}. {remedy}")
    whole = [(number, row) for number, row in rows if "en" in row.texts and language in row.texts]
    if len(whole) < len(rows):
        log.warning(
            "%s: left out %d rows that lack en or %s.", without_credentials(name), len(rows) - len(whole), language
        )
    source, shown, scheme = Source(language), without_credentials(name), data.scheme
    sample = " ".join(row.texts[language] for _, row in whole[:100])
    if language == "sa" and is_roman(sample):
        scheme = scheme or common_scheme(sample, shown)
    for number, row in whole:
        verse, english = row.texts[language], row.texts["en"]
        text = Text(content_id("doc", verse), "", fitted([Passage(verse)]) or [Passage(verse)], source=shown)
        source.texts.append(replace(text, scheme=scheme) if scheme and is_roman(verse) else text)
        where = f"{shown}, row {number}"
        source.rows.append(Judged(content_id("query", english), english, text.id, True, row.split, where))
    return source


def _has_column(file: Location, names: list[str]) -> bool:
    try:
        read_fields(file, {"it": names}, ["it"])
    except HeaderError:
        return False
    return True


def read_source(name: str, data: Data) -> Source:
    place = Location.of(name)
    if (place / BEIR_CORPUS).is_file() or (place / "qrels").is_folder():
        return _beir(place, place / "qrels", data)
    if place.parent.name == "qrels" and place.is_file() and (place.parent.parent / BEIR_CORPUS).is_file():
        return _beir(place.parent.parent, place, data)
    folder = place if place.is_folder() else place.parent
    files = _tables(place) if place.is_folder() else [place] if place.suffix in TABLE_SUFFIXES else []
    signs = [*PAIR_FIELDS["query"], "label"]
    if files and not is_corpus(place) and (data.columns or _has_column(files[0], signs)):
        return _pair_tables(_with_splits(files, folder), data)
    try:
        return _verses(name, data)
    except HeaderError:
        raise UserError(
            f"{files[0]}: has neither the columns query, document and label, nor en beside an Indic language. "
            "Name yours, as in data.columns.query=question."
        ) from None


def read_sources(data: Data) -> Iterator[Source]:
    """A row keeps the split that it came with. Naming `dev` or `test` replaces that split of `train`'s rows."""
    named = {split: names for split, names in (("dev", data.dev), ("test", data.test)) if names}
    for source in (read_source(name, data) for name in data.train):
        if replaced := sorted({str(row.split) for row in source.rows if row.split in named}):
            log.warning("data.%s takes the place of the rows that data.train has for that split.", replaced[0])
        yield replace(source, rows=[row for row in source.rows if row.split not in named])
    for split, names in named.items():
        for source in (read_source(name, data) for name in names):
            marked = [row for row in source.rows if row.split == split]
            yield replace(source, rows=marked or [replace(row, split=split) for row in source.rows])
