"""The cost of a lexicon, of an index at two sizes, and of a query against rank-bm25."""

import argparse
import json
import tempfile
import time
from contextlib import suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from rank_bm25 import BM25Okapi

from measuring import SANDARBHA, measure
from sandarbha.retrieval import QueryError
from sandarbha.text.english import split_words, stems
from sandarbha.workflows import open_index

COPIES = 10  # of the collection, in the larger index


def queries_a_second(make_search, queries):
    """The best of three passes, each with a new searcher, so that none answers from the last one's cache."""
    seconds = []
    for _ in range(3):
        search, start = make_search(), time.perf_counter()
        for query in queries:
            with suppress(QueryError):
                search(query)
        seconds.append(time.perf_counter() - start)
    return len(queries) / min(seconds)


def english_search(itihasa, count, split):
    """A rank-bm25 search over `count` English chapters, as a baseline. `split` turns a text into terms."""
    chapters = pq.read_table(itihasa).group_by("chapter", use_threads=False).aggregate([("en", "list")])
    documents = (split(" ".join(verses)) for verses in chapters["en_list"].to_pylist())
    engine = BM25Okapi(list(islice(cycle(documents), count)))
    return lambda query: np.argsort(-engine.get_scores(split(query)))[:10]


def main(data, work):
    """Print each measurement, building in the folder `work`."""
    cost = measure(*SANDARBHA, "lexicon", "train", data / "itihasa.parquet", "--out", work / "lex", watch_memory=True)
    print(f"lexicon: {cost.seconds:.0f} s, {cost.peak_gb:.2f} GB")
    with (data / "bhagavatam/corpus.jsonl").open() as chapters, (data / "bhagavatam/queries.jsonl").open() as lines:
        documents, queries = list(map(json.loads, chapters)), [json.loads(line)["text"] for line in lines]
    for times in (1, COPIES):
        copies = (row | {"_id": f"{copy}/{row['_id']}"} for copy in range(times) for row in documents)
        (corpus := work / f"{times}.jsonl").write_text("\n".join(map(json.dumps, copies)))
        options = ("--lexicon", work / "lex", "--out", work / str(times))
        cost = measure(*SANDARBHA, "index", "build", corpus, *options, watch_memory=True)
        print(f"index of {times * len(documents)} documents: {cost.seconds:.0f} s, {cost.peak_gb:.2f} GB", flush=True)
    our_rate = queries_a_second(lambda: partial(open_index(work / str(COPIES)).rank, top=10), queries)
    print(f"sandarbha: {our_rate:.0f} queries a second")
    for name, split in (("words", lambda text: split_words(text.lower())), ("stems without stop words", stems)):
        search = english_search(data / "itihasa.parquet", COPIES * len(documents), split)
        their_rate = queries_a_second(lambda search=search: search, queries)
        print(f"rank-bm25 over {name}: {their_rate:.0f} queries a second; speed: {our_rate / their_rate:.1f} times")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with itihasa.parquet, and bhagavatam/ in BEIR's layout")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().data, Path(scratch))
