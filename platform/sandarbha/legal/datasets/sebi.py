"""The thesis's labelled SEBI orders, from their publisher's archive."""

import zipfile
from pathlib import Path

import regex

from sandarbha.errors import UserError
from sandarbha.files.location import Location
from sandarbha.files.tables import MAX_TABLE_BYTES
from sandarbha.legal.datasets.labelled import read_labelled

_ORDER = regex.compile(r"(?:^|/)data/(\w+\.csv)$")


def unpack_sebi(file: Path, out: Location) -> dict[str, int]:
    try:
        with zipfile.ZipFile(file) as archive:
            orders = {found[1]: own for own in archive.infolist() if (found := _ORDER.search(own.filename))}
            if not orders or sum(own.file_size for own in orders.values()) > MAX_TABLE_BYTES:
                raise zipfile.BadZipFile
            for name, own in orders.items():
                (out / name).write(archive.read(own))
    except zipfile.BadZipFile:
        raise UserError("The download is not a zip archive with the orders as data/*.csv. Check --url.") from None
    return {f"{own.name}.csv": len(own.sentences) for own in read_labelled([out.uri])}
