"""Unpack two public data sets from the form in which they are published.

Itihasa has Sanskrit verses beside their English translations. Anveshana has English queries, Sanskrit documents and
relevance labels.
"""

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
    """Write a Parquet table for each split, and return the number of rows by file name.

    The published files are named .csv, but are plain text with a verse on each line.
    """
    row_counts = {}
    for split in SPLITS:
        sanskrit, english = read_parallel_lines([Location.of(folder / f"{split}.{side}.csv") for side in ("sn", "en")])
        table = pa.table({"split": [split] * len(english), "sa": sanskrit, "en": english})
        (out / f"{split}.parquet").write(parquet_bytes(table))
        row_counts[f"{split}.parquet"] = len(table)
    return row_counts


def unpack_anveshana(folder: Path, out: Location) -> dict[str, int]:
    """Copy the files unchanged, and return the number of rows by file name.

    The columns' names are not checked here, since the user can map them later with --column.
    """
    row_counts = {}
    for name in ANVESHANA_FILES:
        row_counts[name] = len(read_table(Location.of(folder / name), lambda names: len(names) > 2, "three columns"))
        Location.of(folder / name).copy_to(out / name)
    return row_counts
