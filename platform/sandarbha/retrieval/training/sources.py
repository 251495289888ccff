"""Read documents and judgements from one of three forms: a BEIR folder, tables of pairs, or parallel text."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from sandarbha.errors import UserError
from sandarbha.files.location import Location, without_credentials
from sandarbha.files.parallel import is_corpus, read_parallel, split_in_name
from sandarbha.files.records import TABLE_SUFFIXES, read_fields
from sandarbha.files.tables import HeaderError, TableRow
from sandarbha.retrieval.collection import schemes, verses
from sandarbha.retrieval.collection.documents import SAMPLE_SIZE, Document, brief_list, content_id
from sandarbha.retrieval.collection.reader import BEIR_CORPUS, CollectionReader
from sandarbha.retrieval.evaluation.judgements import BEIR_QUERIES, PAIR_FIELDS, read_judged_rows, read_queries
from sandarbha.retrieval.training.recipe import Data
from sandarbha.text.romanisation import is_roman
from sandarbha.text.splits import find_split

log = logging.getLogger(__name__)

_OPTION_PREFIX = "data."  # errors name a recipe's keys, and not a command's options
_IS_POSITIVE = {"0": False, "0.0": False, "0,0": False, "1": True, "1.0": True, "1,0": True}  # by label
_TABLE_FIELDS = {**PAIR_FIELDS, "answer": ["answer"], "split": ["split"], "translation": ["translation"]}


@dataclass(frozen=True, slots=True)
class Judgement:
    """One row of the data: whether a document is relevant to a query."""

    query_id: str
    query: str
    document_id: str
    is_positive: bool
    split: str | None  # None if the data does not say
    origin: str  # its file and row, for messages
    answer: str = ""


@dataclass
class Source:
    """What one path of a recipe holds."""

    language: str
    documents: list[Document] = field(default_factory=list)
    rows: list[Judgement] = field(default_factory=list)
    english: list[Document] = field(default_factory=list)  # translations of the documents, under the same ids


def _reader(data: Data) -> CollectionReader:
    """A reader with the recipe's options. Two of the recipe's names for columns differ from the reader's."""
    columns = {{"document": "text", "query-id": "query id"}.get(key, key): name for key, name in data.columns.items()}
    return CollectionReader(data.language or "sa", data.scheme, columns=columns, option_prefix=_OPTION_PREFIX)


def _splits_by_file(files: list[Location], folder: Location) -> dict[Location, str | None]:
    """The split in each file's name. Either all the names have one, or none does."""
    splits = {file: split_in_name(file, folder) for file in files}
    if any(splits.values()) and (unnamed := [file.name for file in files if not splits[file]]):
        raise UserError(
            f"{folder}: some files are named for a split, but not {brief_list(unnamed)}. "
            "Put train, dev or test in every name, or give the files one by one."
        )
    return splits


def _parse_judgement(
    row: TableRow, file: Location, split: str | None, document_ids: set[str], queries: Mapping[str, TableRow]
) -> Judgement:
    """Check one row. Its query's text is in `queries` for a BEIR folder, and otherwise in the row itself."""
    origin, query = f"{file}, row {row.number}", queries.get(row["query id"], row)
    if (is_positive := _IS_POSITIVE.get(row["label"])) is None:
        raise UserError(f"{origin}: its label is {row['label']!r}. Use 1 for a relevant document, and 0 for another.")
    if not query["query"]:
        raise UserError(f"{origin}: the query {row['query id']!r} is {'empty or not listed' if queries else 'empty'}.")
    if row["id"] not in document_ids:
        raise UserError(f"{origin}: the document {row['id']!r} is not in the collection, or has no text.")
    if row["split"] and not (split := find_split(row["split"])):
        raise UserError(f"{origin}: its split is {row['split']!r}. Use train, dev or test.")
    return Judgement(row["query id"], query["query"], row["id"], is_positive, split, origin, query["answer"])


def _read_beir(folder: Location, qrels: Location, data: Data) -> Source:
    """Read a BEIR folder. `qrels` is its folder of judgements, or one file in that."""
    if not (files := [qrels] if qrels.is_file() else qrels.files(recursive=False)):
        raise UserError(f"{folder}: has no judgements. Put them in qrels/train.tsv.")
    if missing := [name for name in (BEIR_CORPUS, BEIR_QUERIES) if not (folder / name).is_file()]:
        raise UserError(f"{folder}: has qrels, as a BEIR folder does, but no {missing[0]}.")
    source, texts = Source(data.language or "sa", _reader(data).read(folder)), read_queries(folder)
    fields = {"query id": [*PAIR_FIELDS["query id"], "id"], "answer": ["answer"]}
    answers = {row["query id"]: row["answer"] for row in read_fields(folder / BEIR_QUERIES, fields, ["query id"])}
    queries = {name: TableRow(0, {"query": text, "answer": answers.get(name, "")}) for name, text in texts.items()}
    document_ids = {document.id for document in source.documents}
    for file, split in _splits_by_file([file for file in files if file.name[0] != "."], folder).items():
        source.rows += [_parse_judgement(row, file, split, document_ids, queries) for row in read_judged_rows(file)]
    judged_ids = {row.query_id for row in source.rows}
    if qrels.is_folder() and (unjudged := [name for name in queries if name not in judged_ids]):
        log.warning("%s: left out, as no judgement names them: %s.", folder / BEIR_QUERIES, brief_list(unjudged))
    return source


def _read_pair_tables(splits: Mapping[Location, str | None], data: Data) -> Source:
    """Read tables in which each row has a query, a document's text and a label, as Anveshana's do."""
    reader, english_reader = _reader(data), CollectionReader("en", as_translations=True)
    source = Source(reader.language)
    for file, split in splits.items():
        rows = read_judged_rows(file, reader.columns, _TABLE_FIELDS, required=["query", "text", "label"])
        documents = reader.from_rows(dict.fromkeys((row["id"], row["text"]) for row in rows), file)
        translations = {row["id"]: row["translation"] for row in rows if row["translation"]}
        document_ids = {document.id for document in documents}
        source.documents += documents
        source.english += english_reader.from_rows(translations.items(), file)
        source.rows += [_parse_judgement(row, file, split, document_ids, {}) for row in rows]
    return source


def _read_parallel_text(path: str, data: Data) -> Source:
    """Make each Indic verse a document, and its English a query for it."""
    rows, name = list(enumerate(read_parallel(path), 1)), without_credentials(path)
    codes = {code for _, row in rows if "en" in row.texts for code in row.texts} - {"en"}
    language = data.language or (next(iter(codes)) if len(codes) == 1 else "sa")
    if language not in codes:
        remedy = f"Set data.language to one of {', '.join(sorted(codes))}." if codes else "Check its columns."
        raise UserError(f"{name}: has no rows in en and {language}. {remedy}")
    complete = [(number, row) for number, row in rows if "en" in row.texts and language in row.texts]
    if len(complete) < len(rows):
        log.warning("%s: left out %d rows that lack en or %s.", name, len(rows) - len(complete), language)
    source, scheme = Source(language), data.scheme
    if language == "sa" and is_roman(sample := " ".join(row.texts[language] for _, row in complete[:SAMPLE_SIZE])):
        scheme = scheme or schemes.detect_scheme(sample, name, _OPTION_PREFIX)
    for number, row in complete:
        verse, english = row.texts[language], row.texts["en"]
        verse_id, query_id = content_id("doc", verse), content_id("query", english)
        passages = verses.split_long_passages([verses.Passage(verse)]) or [verses.Passage(verse)]
        source.documents.append(Document(verse_id, "", passages, scheme if scheme and is_roman(verse) else None, name))
        source.rows.append(Judgement(query_id, english, verse_id, True, row.split, f"{name}, row {number}"))
    return source


def _is_pair_table(file: Location) -> bool:
    """Whether a table has a column of queries or of labels."""
    try:
        read_fields(file, {"query or label": [*PAIR_FIELDS["query"], "label"]}, ["query or label"])
    except HeaderError:
        return False
    return True


def _read_source(name: str, data: Data) -> Source:
    """Work out which form a path holds, and read it."""
    path = Location.of(name)
    if (path / BEIR_CORPUS).is_file() or (path / "qrels").is_folder():
        return _read_beir(path, path / "qrels", data)
    if path.parent.name == "qrels" and path.is_file() and (path.parent.parent / BEIR_CORPUS).is_file():
        return _read_beir(path.parent.parent, path, data)
    folder, files = (path, path.visible_files()) if path.is_folder() else (path.parent, [path])
    tables = [file for file in files if file.suffix in TABLE_SUFFIXES]
    if tables and not is_corpus(path) and (data.columns or _is_pair_table(tables[0])):
        return _read_pair_tables(_splits_by_file(tables, folder), data)
    try:
        return _read_parallel_text(name, data)
    except HeaderError:
        raise UserError(
            f"{tables[0]}: has neither the columns query, document and label, nor en beside an Indic language. "
            "Name yours, as in data.columns.query=question."
        ) from None


def read_sources(data: Data) -> Iterator[Source]:
    """Read every path of a recipe. A row of `data.train` keeps the split that it came with.

    Naming `data.dev` or `data.test` replaces the rows that `data.train` has for that split. From such a path, the rows
    that it marks with that split are taken or, if it marks none, all its rows.
    """
    held_out_paths = {split: paths for split, paths in (("dev", data.dev), ("test", data.test)) if paths}
    for source in (_read_source(path, data) for path in data.train):
        if replaced := {str(row.split) for row in source.rows if row.split in held_out_paths}:
            log.warning("data.%s takes the place of the rows that data.train has for that split.", min(replaced))
        yield replace(source, rows=[row for row in source.rows if row.split not in held_out_paths])
    for split, paths in held_out_paths.items():
        for source in (_read_source(path, data) for path in paths):
            marked = [row for row in source.rows if row.split == split]
            yield replace(source, rows=marked or [replace(row, split=split) for row in source.rows])
