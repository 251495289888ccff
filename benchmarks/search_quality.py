"""nDCG@10 of each route and scorer. Indexes and runs stay in OUT, so it can be stopped and run again."""

import argparse
import subprocess
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq

from measuring import SANDARBHA
from sandarbha.retrieval import evaluate_runs

LABSE, XLMR = "sentence-transformers/LaBSE", "FacebookAI/xlm-roberta-base"
MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
E5, COLBERT, CROSS = "intfloat/e5-small-v2", "colbert-ir/colbertv2.0", "cross-encoder/ms-marco-MiniLM-L6-v2"
# Each row's options for `index build`, and its scorers. No scorers means the default.
DIRECT = {
    "psq": ((), ""),
    "names": ((), "names"),
    "labse": (("--model", LABSE), "dense"),
    "minilm": (("--model", MINILM), "dense"),
    "psq+minilm": (("--model", MINILM), ""),
    "xlm-r": (("--model", XLMR), "dense"),
}
TRANSLATED = {
    "psq": ((), "psq"),
    "bm25": ((), "bm25"),
    "rank-bm25": ((), "rank-bm25"),
    "psq+bm25": ((), ""),
    "e5": (("--model", E5), "dense"),
    "psq+bm25+e5": (("--model", E5), ""),
    "bm25+rerank": (("--model", CROSS), "bm25,rerank"),
    "colbert": (("--model", COLBERT), "late"),
}


def sandarbha(*arguments):
    """Run a command of the product, and stop if it fails."""
    subprocess.run([*SANDARBHA, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def report(rows, collection, queries, judgements, out):
    """Build each row's index and run, unless they are in `out`, and print its nDCG@10 by each file of judgements."""
    for name, (options, scorers) in rows.items():
        index, run = out / Path(options[-1] if options else "lexical").name, out / f"{name}-{queries.stem}.run"
        if not (index / "manifest.json").is_file():
            sandarbha("index", "build", *collection, *options, "--out", index)
        if not run.is_file():
            sandarbha("search", index, "--queries", queries, "--run", run, *(["--scorer", scorers] if scorers else []))
        cells = []
        for qrels in judgements:
            (ndcg,) = (score for score in evaluate_runs([run], qrels) if score.metric == "nDCG@10")
            cells.append(f"{qrels.stem} {ndcg.value:.1f} ±{(ndcg.high - ndcg.low) / 2:.1f}")
        print(f"{out.name:<12}{name:<14}", *cells, sep="  ", flush=True)


def with_halves(qrels, out):
    """Yield a file of judgements, and then its even and odd queries. Weights were chosen on the even ones."""
    header, *rows = qrels.read_text().splitlines()
    yield qrels
    for parity, half in enumerate(("even", "odd")):
        half_rows = [row for row in rows if int(row.split()[0].rpartition("-")[2]) % 2 == parity]
        (file := out / f"{half}-{qrels.name}").write_text("\n".join([header, *half_rows]))
        yield file


def more_questions(out):
    """Write the questions of queries/questions.tsv and their judgements, as `search` and `evaluate` read them."""
    rows = [line.split("\t") for line in (Path(__file__).parent / "queries/questions.tsv").read_text().splitlines()[1:]]
    (out / "more.txt").write_text("\n".join(question for _, question in rows))
    (out / "more-questions.tsv").write_text("".join(f"{n}\t{chapter}\t1\n" for n, (chapter, _) in enumerate(rows, 1)))
    return out / "more.txt", [out / "more-questions.tsv"]


def itihasa_test(data, out):
    """Write Itihasa's whole test chapters as a collection. Each title is a query for the chapters that bear it."""
    verses = pq.read_table(data / "itihasa.parquet")
    is_test = pc.field("split") == "test"
    verses = verses.filter(~pc.field("chapter").isin(verses.filter(~is_test)["chapter"].unique()))
    pq.write_table(verses, out / "verses.parquet")
    titles = pq.read_table(data / "itihasa-titles.parquet").filter(pc.field("chapter").isin(verses["chapter"].unique()))
    rows = [(" ".join(row["title"].split()), row["chapter"]) for row in titles.to_pylist()]
    numbers = {title: number for number, title in enumerate(dict(rows), 1)}
    (out / "queries.txt").write_text("\n".join(numbers))
    (out / "titles.tsv").write_text("".join(f"{numbers[title]}\t{chapter}\t1\n" for title, chapter in rows))
    print(f"Itihasa: {len(verses['chapter'].unique())} chapters, {len(numbers)} titles", flush=True)
    return out / "verses.parquet", out / "queries.txt", out / "titles.tsv"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with itihasa*.parquet, and bhagavatam/ in BEIR's layout")
    parser.add_argument("out", type=Path)
    parser.add_argument("--model", action="append", default=[], help="score only these, alone and fused with psq")
    parser.add_argument("--lexical", action="store_true", help="score only the rows that need no neural model")
    arguments = parser.parse_args()
    data, out = arguments.data, arguments.out
    if not (out / "lexicon/manifest.json").is_file():
        sandarbha("lexicon", "train", data / "itihasa.parquet", "--out", out / "lexicon")
    lexicon, purana = ("--lexicon", out / "lexicon"), data / "bhagavatam"
    judged = [file for name in ("questions", "index") for file in with_halves(purana / f"qrels/{name}.tsv", out)]
    rows = {"psq": DIRECT["psq"]} if arguments.model else DIRECT
    translated = TRANSLATED
    if arguments.lexical:
        rows, translated = ({name: row for name, row in table.items() if not row[0]} for table in (rows, translated))
    for model in arguments.model:
        rows |= {Path(model).name: (("--model", model), "dense"), f"psq+{Path(model).name}": (("--model", model), "")}
    report(rows, (purana, *lexicon), purana / "queries.jsonl", judged, out / "direct")
    report({"psq": DIRECT["psq"]}, (purana, *lexicon), *more_questions(out), out / "direct")
    if not arguments.model:
        verses, queries, titles = itihasa_test(data, out)
        report(translated, (verses, "--translations", verses, *lexicon), queries, [titles], out / "translated")
