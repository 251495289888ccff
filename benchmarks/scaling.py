"""Time and peak memory for ten issues, and for one ten times as long, against one issue."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq

from measuring import SANDARBHA, measure

LANGUAGES = ("en", "kn", "ml", "ta", "te")
PARAGRAPH_SENTENCES = 3
ARTICLE_SENTENCES = 30


def mark_before(index):
    """Return what a text file has before a sentence: the mark for a new article or paragraph, or nothing."""
    if index % ARTICLE_SENTENCES == 0:
        return "\n$A$"
    return "\n#P#" if index % PARAGRAPH_SENTENCES == 0 else ""


def build(issues):
    """Build a corpus and return its `Cost`. Each issue is a list of rows, with a sentence in every language."""
    with TemporaryDirectory() as folder:
        for number, rows in enumerate(issues):
            for code in LANGUAGES:
                text = " ".join(f"{mark_before(index)} {row[code]}" for index, row in enumerate(rows))
                Path(folder, f"issue{number}_{code}.txt").write_text(text, "utf-8")
        return measure(*SANDARBHA, "corpus", "build", folder, "--out", Path(folder, "out"), watch_memory=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path, help="wat2021.parquet")
    parser.add_argument("--rows", type=int, default=339, help="five-way sentences in one issue")
    args = parser.parse_args()
    rows = pq.read_table(args.sentences).to_pylist()[: 10 * args.rows]
    issues = [rows[start::10] for start in range(10)]
    start_up, single = build([rows[:3]]), build(issues[:1])
    print(f"start-up: {start_up.seconds:.0f} s\none issue: {single.seconds:.0f} s, {single.peak_gb:.2f} GB", flush=True)
    for name, workload in (("ten issues", issues), ("one issue, ten times as long", [rows])):
        cost = build(workload)
        time_ratio = (cost.seconds - start_up.seconds) / (single.seconds - start_up.seconds)
        growth = cost.peak_gb / single.peak_gb - 1
        memory = f"{cost.peak_gb:.2f} GB ({growth:+.0%})"
        print(f"{name}: {cost.seconds:.0f} s ({time_ratio:.1f} times), {memory}", flush=True)
