"""How often the top hit is weak for off-topic queries, and for questions whose top hit is right."""

import argparse
import json
from pathlib import Path

from sandarbha.retrieval import QueryError
from sandarbha.workflows import open_index

QUERIES = Path(__file__).parent / "queries"


def top_hit(index, query):
    """The best hit, or None if the query matches nothing."""
    try:
        return index.search(query, top=1, verses=0)[0]
    except QueryError:
        return None


def odd_questions(purana):
    """Each question with an odd number, and its chapter. The even ones were used for tuning."""
    texts = {row["_id"]: row["text"] for row in map(json.loads, (purana / "queries.jsonl").read_text().splitlines())}
    rows = (line.split("\t") for line in (purana / "qrels/questions.tsv").read_text().splitlines()[1:])
    return [(texts[name], chapter) for name, chapter, _ in rows if int(name.rpartition("-")[2]) % 2]


def main(data, index):
    """Print the share of weak top hits in each set of queries."""
    index = open_index(index)
    hits = [top_hit(index, query) for query in (QUERIES / "off-topic.txt").read_text().splitlines()]
    weak = [hit.weak for hit in hits if hit]
    print(f"off-topic: {sum(weak)} of {len(weak)} weak ({sum(weak) / len(weak):.1%}), {hits.count(None)} with no hit")
    more = [line.split("\t")[::-1] for line in (QUERIES / "questions.tsv").read_text().splitlines()[1:]]
    for name, questions in (("odd questions", odd_questions(data / "bhagavatam")), ("more questions", more)):
        weak = [hit.weak for text, chapter in questions if (hit := top_hit(index, text)) and hit.id == chapter]
        print(f"{name}: {sum(weak)} of {len(weak)} right top hits weak ({sum(weak) / len(weak):.1%})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with bhagavatam/ in BEIR's layout")
    parser.add_argument("index", type=Path, help="an index of that collection")
    main(**vars(parser.parse_args()))
