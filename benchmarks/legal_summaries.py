"""ROUGE of extractive summaries of judgments against each expert's, beside their first sentences."""

import argparse
import csv
import subprocess
import tempfile
from pathlib import Path

import pyarrow.parquet as pq

from measuring import SANDARBHA
from sandarbha.legal.datasets.labelled import read_labelled


def write(file, rows):
    with file.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with judgments/ and judgment-summaries.parquet")
    parser.add_argument("model", help="a labeller")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (orders := Path(scratch, "orders")).mkdir()
        for own in read_labelled([given.data / "judgments"]):
            write(orders / f"{own.name}.csv", [["Sentence"], *zip(own.sentences)])
        rows = pq.read_table(given.data / "judgment-summaries.parquet").to_pylist()
        gold = [(own["judgment"].removesuffix(".txt"), own["summary"].replace("\0", " ")) for own in rows]
        write(file := Path(scratch, "gold.csv"), [("order", "summary"), *gold])
        options = ["--orders", orders, "--model", given.model, "--method", "lexrank,textrank,lead"]
        subprocess.run([*SANDARBHA, "evaluate", "summaries", file, *options], check=True)
