"""The thesis's data sets, from the form in which they are published."""

import tarfile
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import regex

from sandarbha.errors import UserError
from sandarbha.files.lines import MAX_LINES_BYTES
from sandarbha.files.location import Location
from sandarbha.files.parallel import read_parallel
from sandarbha.files.result_folders import parquet_bytes
from sandarbha.text.languages import find_language, sort_language_codes
from sandarbha.text.splits import find_split

_WAT_TRAIN = regex.compile(r"(?:.*/)?(pmi|cvit-pib|pib)/(\w+-\w+)/train\.(\w+)")
_WAT_HELD_OUT = regex.compile(r"(?:.*/)?(dev|test)/\1\.(\w+)")
_FLORES = regex.compile(r"(?:.*/)?(dev|devtest)/(\w+)\.\1")

Side = tuple[str, str, str]  # a split, the name of a set of parallel files, and a language


def unpack_copara(file: Path, out: Location) -> dict[str, int]:
    with tempfile.TemporaryDirectory() as folder:
        Location.of(file).copy_to(copy := Location.of(folder) / "Paragraphs.csv")
        rows = sum(1 for _ in read_parallel(copy.path))
        copy.copy_to(out / copy.name)
    return {copy.name: rows}


def _unpack(file: Path, out: Location, side: Callable[[str], Side | None], wanted: set[str]) -> dict[str, int]:
    """Each set of parallel files becomes a Parquet file. No name in the archive is used as a path."""
    with tempfile.TemporaryDirectory() as folder:
        stems: dict[tuple[str, str], int] = {}
        try:
            with tarfile.open(file) as archive:
                for member in archive:
                    if member.isfile() and (own := side(member.name)) and (language := find_language(own[2])):
                        if member.size > MAX_LINES_BYTES:
                            raise UserError(f"{member.name}: is over the limit of {MAX_LINES_BYTES >> 30} GiB.")
                        stems[own[:2]] = stems.get(own[:2], 0) + 1
                        text = archive.extractfile(member).read()  # type: ignore[union-attr]
                        Path(folder, f"{own[0]}-{own[1]}.{language.code}").write_bytes(text)
        except (tarfile.TarError, EOFError, OSError, zlib.error) as error:
            raise UserError(f"The download is not a whole tar archive ({error}). Fetch it again.") from error
        if lacking := wanted - {split for (split, _), sides in stems.items() if sides > 1}:
            raise UserError(f"The archive has no {min(lacking)} files where they were expected. Check --url.")
        counts = {}
        for split, name in sorted(stem for stem, sides in stems.items() if sides > 1):
            rows = [{"split": split, **row.texts} for row in read_parallel(f"{folder}/{split}-{name}")]
            columns = ["split", *sort_language_codes({code for row in rows for code in row})]
            table = pa.Table.from_pylist(rows, pa.schema(dict.fromkeys(columns, pa.string())))
            (out / f"{split}-{name}.parquet").write(parquet_bytes(table))
            counts[f"{split}-{name}.parquet"] = len(rows)
    return counts


def unpack_wat(file: Path, out: Location) -> dict[str, int]:
    def side(name: str) -> Side | None:
        if found := _WAT_TRAIN.fullmatch(name):
            return "train", f"{found[1]}-{found[2]}", found[3]
        return (found[1], "wat2021", found[2]) if (found := _WAT_HELD_OUT.fullmatch(name)) else None

    return _unpack(file, out, side, {"train", "dev", "test"})


def unpack_flores(file: Path, out: Location) -> dict[str, int]:
    def side(name: str) -> Side | None:
        return (str(find_split(found[1])), "flores", found[2]) if (found := _FLORES.fullmatch(name)) else None

    return _unpack(file, out, side, {"dev", "test"})
