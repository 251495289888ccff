"""Queries, relevance judgements and TREC runs, as files."""

import math
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from urllib.parse import quote

import regex

from sandarbha.errors import UserError
from sandarbha.files.lines import read_lines
from sandarbha.files.location import Location
from sandarbha.files.records import TABLE_SUFFIXES, Fields, read_fields
from sandarbha.files.tables import HeaderError, TableRow
from sandarbha.retrieval.collection.reader import DOCUMENT_IDS, content_id

BEIR_QUERIES = "queries.jsonl"
Ranking = list[tuple[str, float]]
Judgements = dict[str, dict[str, int]]  # by query, then document

QUERY_IDS = ("query id", "qid", "question id")
PAIR_FIELDS = {
    "query id": QUERY_IDS,
    "id": DOCUMENT_IDS,
    "query": ("query", "question"),
    "text": ("document", "text", "passage", "sa", "sanskrit"),
    "label": ("label", "score", "relevance", "rel", "relevant"),
}
_SPACE = regex.compile(r"\s")


def trec_id(name: str) -> str:
    """White space parts the fields of a TREC file, so in an id it is written as in a URL."""
    return _SPACE.sub(lambda space: quote(space[0]), name)


def _query_lines(file: Location) -> list[TableRow]:
    """Each line is an id, a tab and a query, as in MS MARCO, or else a query whose id is the line's number."""
    lines = {number: line for number, line in enumerate(read_lines(file), 1) if line}
    have_ids = all("\t" in line for line in lines.values())
    cells = {number: line.split("\t", 1) if have_ids else [str(number), line] for number, line in lines.items()}
    return [TableRow(number, {"query id": name, "query": query}) for number, (name, query) in cells.items()]


def _query_rows(file: Location, columns: Mapping[str, str] | None, translated: bool) -> list[TableRow]:
    texts = ["translation", "text", "query"] if translated else ["query", "question", "text", "title"]
    fields = {"query": texts, "document": ["document"], "original": ["query"], "query id": [*QUERY_IDS, "id"]}
    rows = read_fields(file, fields, ["query"], columns)
    if rows and "document" in rows[0].cells:  # beside a document, a bare `id` is the row's
        return read_fields(file, {**fields, "query id": QUERY_IDS}, ["query"], columns)
    return rows


def read_queries(file: Location, columns: Mapping[str, str] | None = None, translated: bool = False) -> dict[str, str]:
    """By id."""
    if (file / BEIR_QUERIES).is_file():
        file = file / BEIR_QUERIES
    if file.suffix not in TABLE_SUFFIXES:
        rows = _query_lines(file)
    else:
        try:
            rows = _query_rows(file, columns, translated)
        except HeaderError:
            if file.suffix != ".tsv" or columns:
                raise
            rows = _query_lines(file)
    queries, are_pairs = dict[str, str](), bool(rows) and "document" in rows[0].cells
    for row in rows:
        name = row["query id"] or content_id("query", row["original"] or row["query"])
        if name in queries and (queries[name] != row["query"] or (row["query id"] and not are_pairs)):
            raise UserError(f"{file}, row {row.number}: has the id {name!r} again. Rename or remove one.")
        queries[name] = row["query"]
    if not queries:
        raise UserError(f"{file}: has no queries.")
    return queries


def _trec_judgements(file: Location) -> Iterator[TableRow]:
    for number, line in enumerate(read_lines(file), 1):
        if cells := line.split("\t") if "\t" in line else line.split():
            if len(cells) not in (3, 4):
                raise UserError(
                    f"{file}, line {number}: is not a judgement. Use BEIR's columns (query-id, corpus-id, score), "
                    "TREC's, or query, document and label."
                )
            yield TableRow(number, dict(zip(("query id", "id", "label"), (cells[0], *cells[-2:]), strict=True)))


def judged_rows(
    file: Location,
    columns: Mapping[str, str] | None = None,
    more: Fields | None = None,
    required: Sequence[str] = ("label",),
) -> list[TableRow]:
    """Each has `query id`, `id` and `label`, and the `query` and `text` where the file has them."""
    try:
        rows = read_fields(file, {**PAIR_FIELDS, **(more or {})}, required, columns)
    except HeaderError:
        if file.suffix in (".csv", ".jsonl", ".parquet") or columns or len(required) > 1:
            raise
        rows = list(_trec_judgements(file))
    for row in rows:
        for name, text, kind in (("query id", "query", "query"), ("id", "text", "doc")):
            if not (row[name] or row[text]):
                wanted = " or ".join(PAIR_FIELDS[own][0] for own in (text, name))
                raise UserError(f"{file}, row {row.number}: has no {wanted}. Fill it in, or name the column.")
            row.cells[name] = row[name] or content_id(kind, row[text])
    return rows


def grade(row: TableRow, file: Location) -> int:
    if not regex.fullmatch(r"-?\d{1,6}(?:[.,]0*)?", row["label"]):
        raise UserError(f"{file}, row {row.number}: its label is {row['label']!r}. Use a whole number, such as 0 or 1.")
    return int(regex.sub(r"[.,].*", "", row["label"]))


def read_judgements(
    file: Location, known: Container[str] | None = None, columns: Mapping[str, str] | None = None
) -> Judgements:
    """Of the queries that have a relevant document. `known` is the collection's ids, as TREC files have them."""
    judged: Judgements = {}
    for row in judged_rows(file, columns):
        query, document, own = trec_id(row["query id"]), trec_id(row["id"]), grade(row, file)
        if known is not None and document not in known:
            raise UserError(f"{file}, row {row.number}: judges {row['id']!r}, which is not in the collection.")
        if judged.setdefault(query, {}).setdefault(document, own) != own:
            raise UserError(f"{file}, row {row.number}: judges {row['id']!r} again for {query}, and differently.")
    judged = {query: grades for query, grades in judged.items() if max(grades.values()) > 0}
    if not judged:
        raise UserError(f"{file}: judges no document relevant.")
    return judged


def write_run(file: Location, rankings: Iterable[tuple[str, Ranking]], tag: str) -> None:
    ids: dict[str, str] = {}
    with file.writer() as stream:
        for query, ranking in rankings:
            start = f"{trec_id(query)} Q0"
            lines = (
                f"{start} {ids.get(name) or ids.setdefault(name, trec_id(name))} {rank} {score:.7g} {tag}\n"
                for rank, (name, score) in enumerate(ranking, 1)
            )
            stream.write("".join(lines).encode())


def read_run(file: Location) -> dict[str, dict[str, float]]:
    run: dict[str, dict[str, float]] = {}
    for number, line in enumerate(read_lines(file), 1):
        if cells := line.split():
            try:
                query, _, document, _, score, _ = cells
                if not math.isfinite(float(score)):
                    raise ValueError
            except ValueError:
                raise UserError(f"{file}, line {number}: is not `query Q0 document rank score tag`.") from None
            if document in run.setdefault(query, {}):
                raise UserError(f"{file}, line {number}: ranks {document!r} a second time for {query}.")
            run[query][document] = float(score)
    return run
