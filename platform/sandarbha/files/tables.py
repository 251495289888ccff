"""CSV files as spreadsheets save and open them."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from sandarbha.errors import UserError
from sandarbha.files.location import Location

MAX_TABLE_BYTES = 256 << 20
_HEADER_SEARCH_ROWS = 20
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class HeaderError(UserError):
    """The file is not the table that was looked for."""


@dataclass(frozen=True)
class TableRow:
    number: int  # as a spreadsheet shows it
    cells: dict[str, str]  # by lower-case column name

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


def column_name(cell: str) -> str:
    return " ".join(cell.replace("_", " ").lower().split())


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell


def _records(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    csv.field_size_limit(MAX_TABLE_BYTES)
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)


def _tab_records(text: str) -> Iterator[list[str]]:
    """Spreadsheets quote cells. Most other programs do not, and a quotation mark in their files is only text."""
    with suppress(csv.Error):
        if not any("\t" in cell and "\n" in cell for record in _records(text, "\t", strict=True) for cell in record):
            return _records(text, "\t", strict=True)
    return csv.reader(io.StringIO(text, newline=""), delimiter="\t", quoting=csv.QUOTE_NONE)


def read_table(file: Location, is_header: Callable[[set[str]], bool], wanted: str) -> list[TableRow]:
    """The rows under the first line that `is_header` accepts. `wanted` describes that line, for the error."""
    text = file.read_text(MAX_TABLE_BYTES)
    for separator in ",;\t|":
        for index, record in enumerate(islice(_records(text, separator, strict=False), _HEADER_SEARCH_ROWS)):
            columns = [column_name(cell) for cell in record]
            if is_header(set(columns)):
                records = _tab_records(text) if separator == "\t" else _records(text, separator, strict=True)
                return _rows_below(file, records, index + 1, columns)
    raise HeaderError(f"{file}: has no header row with {wanted}. Add one, and save the file as CSV.")


def _rows_below(file: Location, records: Iterator[list[str]], header: int, columns: list[str]) -> list[TableRow]:
    if twice := next((name for name in columns if name and columns.count(name) > 1), None):
        raise UserError(f"{file}: has two columns named {twice!r}. Remove or rename one.")
    rows, number = [], 0
    try:
        for number, record in enumerate(records, 1):
            cells = [_unguard(cell.strip()) for cell in record]
            if number <= header or not any(cells) or list(map(column_name, cells)) == columns:
                continue
            if any(cells[len(columns) :]):
                raise UserError(
                    f"{file}, row {number}: has more cells than the header. Quote the cells that hold a separator."
                )
            rows.append(TableRow(number, dict(zip(columns, cells, strict=False))))
    except csv.Error as error:
        raise UserError(f"{file}, row {number + 1}: has a stray quotation mark ({error}). Double it.") from error
    return rows


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """Rows as CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell for cell in row]
        for row in rows
    )
    return buffer.getvalue().encode()


def csv_header(columns: Sequence[str]) -> bytes:
    """The first row of a CSV file, after the byte order mark without which Excel garbles Indic text."""
    return "\ufeff".encode() + csv_bytes([columns])
