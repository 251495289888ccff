"""Text files whose lines match one for one."""

from collections.abc import Sequence

from sandarbha.errors import UserError
from sandarbha.files.location import Location

MAX_LINES_BYTES = 1 << 30


def read_lines(file: Location) -> list[str]:
    """Only a line feed ends a line, unless the file has none: a stray separator would shift every later line."""
    text = file.read_text(MAX_LINES_BYTES)
    end = "\n" if "\n" in text else "\r"
    return [line.strip() for line in text.removesuffix(end).split(end)] if text else []


def read_parallel_lines(files: Sequence[Location]) -> list[list[str]]:
    """Each file's lines. The files may differ in length only by blank lines at their ends."""
    columns = [read_lines(file) for file in files]
    length = min(map(len, columns))
    for file, lines in zip(files, columns, strict=True):
        if any(lines[length:]):
            shortest = next(own for own, other in zip(files, columns, strict=True) if len(other) == length)
            raise UserError(
                f"{file} has {len(lines):,} lines, but {shortest} has {length:,}. They must match line for line; "
                "`sandarbha align` finds where they part."
            )
    return [lines[:length] for lines in columns]
