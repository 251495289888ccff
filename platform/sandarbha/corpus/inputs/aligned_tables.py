"""Reading a table that is already aligned, such as CoPara's: a paragraph a row, and a column for each language."""

from sandarbha.documents.records import Document, Paragraph, Place
from sandarbha.errors import UserError
from sandarbha.files.location import Location
from sandarbha.files.tables import TableRow, read_table
from sandarbha.text.languages import find_language, sort_language_codes


def _columns(names: set[str]) -> dict[str, str]:
    return {language.code: name for name in sorted(names) if (language := find_language(name))}


def _read(file: Location) -> tuple[dict[str, str], list[TableRow]]:
    rows = read_table(file, lambda names: len(_columns(names)) > 1, "two or more languages, such as English and Tamil")
    if not rows:
        raise UserError(f"{file}: has a header but no rows. Fetch or export it again.")
    return _columns({name for row in rows for name in row.cells}), rows


def table_languages(file: Location) -> list[str]:
    columns, rows = _read(file)
    return sort_language_codes({code for code, column in columns.items() if any(row[column] for row in rows)})


def unread_columns(file: Location) -> list[str]:
    """A note for each column of prose that names no known language."""
    columns, rows = _read(file)
    prose = {name for row in rows for name, cell in row.cells.items() if " " in cell} - set(columns.values())
    return [f"{file}: column {name!r} is not named for a language that is known." for name in sorted(prose)]


def read_column(file: Location, language: str) -> Document:
    """One language's cells. Each one's line is its row, which is what aligns it."""
    columns, rows = _read(file)
    cells = ((" ".join(row[columns[language]].split()), row.number) for row in rows)
    return Document([Paragraph(text, "body", [Place(line=number)], True) for text, number in cells if text])
