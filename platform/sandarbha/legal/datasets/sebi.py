"""Unpacking the thesis's labelled orders of SEBI, India's securities regulator, from their publisher's archive."""

import zipfile
from pathlib import Path

import regex

from sandarbha.errors import UserError
from sandarbha.files.location import Location
from sandarbha.files.tables import MAX_TABLE_BYTES
from sandarbha.legal.datasets.labelled import read_labelled

_ORDER_PATH = regex.compile(r"(?:^|/)data/(\w+\.csv)$")


def unpack_sebi(file: Path, out: Location) -> dict[str, int]:
    """Copy the orders from a zip archive into `out`. Returns the number of sentences in each, by file name."""
    try:
        with zipfile.ZipFile(file) as archive:
            orders = {path[1]: member for member in archive.infolist() if (path := _ORDER_PATH.search(member.filename))}
            if not orders or sum(member.file_size for member in orders.values()) > MAX_TABLE_BYTES:
                raise zipfile.BadZipFile
            for name, member in orders.items():
                (out / name).write(archive.read(member))
    except zipfile.BadZipFile:
        raise UserError("The download is not a zip archive with the orders as data/*.csv. Check --url.") from None
    return {f"{document.name}.csv": len(document.sentences) for document in read_labelled([out.uri])}
