"""The share of names, in popular spellings, that find a chapter with the name among the top three."""

import argparse
import csv
import json
import re
from collections import defaultdict
from itertools import chain
from pathlib import Path

from sandarbha.retrieval import QueryError
from sandarbha.workflows import open_index

TOP = 3
NAMES = Path(__file__).parent / "queries/names.tsv"


def read_chapters(data):
    """Each chapter's text by id, without the hyphens and joiners that an edition may put inside a name."""
    with (data / "bhagavatam/corpus.jsonl").open(encoding="utf-8") as lines:
        return {row["_id"]: re.sub("[-\u200c\u200d]", "", row["text"]) for row in map(json.loads, lines)}


def top_chapters(index, query):
    """The ids of the best chapters, or none if the query matches nothing."""
    try:
        return [chapter for chapter, _ in index.rank(query, TOP)]
    except QueryError:
        return []


def main(data, index, names):
    """Print each miss, and then the share found of each kind and of all."""
    chapters, index, results = read_chapters(data), open_index(index), defaultdict(list)
    with names.open(encoding="utf-8", newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    for row in rows:
        right = {name for name, text in chapters.items() if any(form in text for form in row["forms"].split("|"))}
        found = not right.isdisjoint(top_chapters(index, row["typed"]))
        results[row["kind"]].append(found)
        if not found:
            searched = ", ".join(spelling for word in index.explain(row["typed"]) for spelling in word.spellings)
            print(f"missed {row['typed']} ({row['kind']}; in {len(right)} chapters), searched as: {searched or '-'}")
    for kind, found in [*sorted(results.items()), ("all", list(chain(*results.values())))]:
        print(f"{kind:<16}{sum(found):>4} of {len(found):<4}{sum(found) / len(found):>6.0%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with bhagavatam/ in BEIR's layout")
    parser.add_argument("index", type=Path, help="an index of that collection")
    parser.add_argument("names", type=Path, nargs="?", default=NAMES, help="a table of typed, kind and forms (a|b)")
    main(**vars(parser.parse_args()))
