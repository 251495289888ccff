"""Quality and speed of `corpus build` on an issue with known groups, against the baseline in the same run."""

import argparse
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from rapidfuzz import fuzz, process

from measuring import SANDARBHA, measure, score

LANGUAGES = ("en", "kn", "ml", "ta", "te")


def read_jsonl(file):
    """Return the rows of a JSON Lines file."""
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


def article_boundary_f1(gold, rows):
    """Return the F1 of where articles start. A row that opens one is right if the gold row most like it does too."""

    def text(row):
        return " ".join(row.get(code) or "" for code in LANGUAGES)

    def openers(table):
        return list({row["article"]: text(row) for row in reversed(table)}.values())[:-1]  # the first is no boundary

    gold_texts = list(map(text, gold))
    expected, predicted = set(openers(gold)), openers(rows)
    hits = expected & {process.extractOne(opener, gold_texts, scorer=fuzz.ratio)[0] for opener in predicted}
    return round(2 * len(hits) / (len(expected) + len(predicted)), 3)


def run(scorers, issue, kind, with_baseline, out):
    """Build one kind of the issue's files in `out`, and return its scores and seconds, and the baseline's."""
    gold, rows = issue / "gold.jsonl", out / "rows.jsonl"
    seconds = measure(*SANDARBHA, "corpus", "build", issue / kind, "--out", out / "corpus").seconds
    measure(*SANDARBHA, "corpus", "export", out / "corpus", "--format", "jsonl", "--out", rows)
    scores = score(scorers / "paragraphs.py", gold, rows)
    figures = {
        "f1": scores["f1"],
        "wer": scores["wer"],
        "article_f1": article_boundary_f1(read_jsonl(gold), read_jsonl(rows)),
    }
    figures["seconds"] = round(seconds, 1)
    if with_baseline:
        baseline_seconds = measure(sys.executable, scorers / "corpus_baseline.py", issue / kind, rows).seconds
        figures["baseline_f1"] = score(scorers / "paragraphs.py", gold, rows)["f1"]
        figures |= {"baseline_seconds": round(baseline_seconds, 1), "speed": round(baseline_seconds / seconds, 2)}
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scorers", type=Path, help="the folder with paragraphs.py and corpus_baseline.py")
    parser.add_argument("issue", type=Path, help="the folder with gold.jsonl, text, digital and scanned")
    parser.add_argument("--kinds", nargs="+", default=["text", "digital", "scanned"])
    parser.add_argument("--no-baseline", action="store_true")
    args = parser.parse_args()
    for kind in args.kinds:
        with TemporaryDirectory() as out:
            figures = run(args.scorers, args.issue, kind, not args.no_baseline, Path(out))
            print(kind, json.dumps(figures), flush=True)
