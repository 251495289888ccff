"""Rows with named fields, from CSV, JSON Lines or Parquet alike."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic_core import from_json

from sandarbha.errors import UserError
from sandarbha.files.lines import read_lines
from sandarbha.files.location import Location
from sandarbha.files.tables import HeaderError, TableRow, column_name, read_table

TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".jsonl")

Fields = Mapping[str, Sequence[str]]  # the columns that may hold each field, most likely first


def json_lines(file: Location) -> Iterator[tuple[int, Mapping[str, Any]]]:
    for number, line in enumerate(read_lines(file), 1):
        try:
            if line:
                yield number, dict(from_json(line))
        except (ValueError, TypeError) as error:
            raise UserError(f"{file}, line {number}: is not a JSON object ({error}).") from None


def parquet_rows(file: Location) -> Iterator[tuple[int, Mapping[str, Any]]]:
    try:
        with file.filesystem.open_input_file(file.path) as stream:
            batches = pq.ParquetFile(stream).iter_batches(4096)
            yield from enumerate(chain.from_iterable(batch.to_pylist() for batch in batches), 1)
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{file}: does not open as Parquet ({error}).") from error


def _text(cell: Any) -> str:
    """A list, such as a chapter's verses, has an item on each line."""
    return "" if cell is None else "\n".join(map(str, cell)) if isinstance(cell, list) else str(cell).strip()


def _named_rows(file: Location) -> list[TableRow]:
    rows = []
    for number, record in (parquet_rows if file.suffix == ".parquet" else json_lines)(file):
        cells = {column_name(str(name)): _text(cell) for name, cell in record.items()}
        if any(cells.values()):
            rows.append(TableRow(number, cells))
    return rows


def _loose(name: str) -> str:
    return column_name(name.replace("-", " "))


def read_fields(
    file: Location, fields: Fields, required: Sequence[str], columns: Mapping[str, str] | None = None
) -> list[TableRow]:
    """Rows by field, with only the fields that the file has. `columns` is the user's own names for some of them."""
    named = {field: [_loose(name)] for field, name in (columns or {}).items() if field in fields}
    fields, required = {**fields, **named}, list(dict.fromkeys([*required, *named]))
    wanted = " and ".join(f"a column named {' or '.join(map(repr, fields[field][:3]))}" for field in required)

    def is_header(names: set[str]) -> bool:
        return all(set(map(_loose, names)).intersection(fields[field]) for field in required)

    rows = read_table(file, is_header, wanted) if file.suffix not in (".parquet", ".jsonl") else _named_rows(file)
    present = {_loose(name): name for name in {name for row in rows for name in row.cells}}
    if rows and not is_header(set(present)):
        raise HeaderError(f"{file}: needs {wanted}, but has {', '.join(sorted(present))}.")
    found: dict[str, str] = {}
    for field in dict.fromkeys([*named, *required, *fields]):
        if free := [present[own] for own in fields[field] if own in present and present[own] not in found.values()]:
            found[field] = free[0]
    return [TableRow(row.number, {field: row[name] for field, name in found.items()}) for row in rows]
