"""Score LexRank and TextRank summaries of judgments by ROUGE against the gold ones, with `lead` as a baseline."""

import argparse
import csv
import subprocess
import tempfile
from pathlib import Path

import pyarrow.parquet as pq

from measuring import SANDARBHA
from sandarbha.legal.datasets.labelled import read_labelled


def write_csv(file, rows):
    with file.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with judgments/ and judgment-summaries.parquet")
    parser.add_argument("model", help="a labeller")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (orders := Path(scratch, "orders")).mkdir()
        for judgment in read_labelled([arguments.data / "judgments"]):
            write_csv(orders / f"{judgment.name}.csv", [["Sentence"], *zip(judgment.sentences)])
        rows = pq.read_table(arguments.data / "judgment-summaries.parquet").to_pylist()
        gold = [(row["judgment"].removesuffix(".txt"), row["summary"].replace("\0", " ")) for row in rows]
        write_csv(file := Path(scratch, "gold.csv"), [("order", "summary"), *gold])
        options = ["--orders", orders, "--model", arguments.model, "--method", "lexrank,textrank,lead"]
        subprocess.run([*SANDARBHA, "evaluate", "summaries", file, *options], check=True)
