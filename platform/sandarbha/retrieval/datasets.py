"""Itihasa and Anveshana, from the form in which they are published."""

from pathlib import Path

import pyarrow as pa

from sandarbha.files.lines import read_parallel_lines
from sandarbha.files.location import Location
from sandarbha.files.result_folders import parquet_bytes
from sandarbha.files.tables import read_table
from sandarbha.text.splits import SPLITS

ITIHASA_FILES = tuple(f"{split}.{side}.csv" for split in SPLITS for side in ("sn", "en"))
ANVESHANA_FILES = ("train_data.csv", "val_data.csv", "test_data.csv")


def unpack_itihasa(folder: Path, out: Location) -> dict[str, int]:
    """Its files are named .csv, but have a verse on each line."""
    rows = {}
    for split in SPLITS:
        sanskrit, english = read_parallel_lines([Location.of(folder / f"{split}.{side}.csv") for side in ("sn", "en")])
        table = pa.table({"split": [split] * len(english), "sa": sanskrit, "en": english})
        (out / f"{split}.parquet").write(parquet_bytes(table))
        rows[f"{split}.parquet"] = len(table)
    return rows


def unpack_anveshana(folder: Path, out: Location) -> dict[str, int]:
    """The files stay as they are. Their columns are not checked, since the user may have to name them."""
    rows = {}
    for name in ANVESHANA_FILES:
        rows[name] = len(read_table(Location.of(folder / name), lambda names: len(names) > 2, "three columns"))
        Location.of(folder / name).copy_to(out / name)
    return rows
