"""Lexical search, from the example's lexicon to its scores."""

import json
import math
import random
import shutil
import subprocess
import sys

import ir_measures
import pytest
from indic_transliteration.sanscript import transliterate
from rank_bm25 import BM25Okapi

from sandarbha import UserError
from sandarbha.retrieval import IndexSettings, QueryError, evaluate_runs, train_lexicon
from sandarbha.retrieval.datasets import ANVESHANA_FILES
from sandarbha.text.english import stems
from sandarbha.workflows import build_index, get_data, open_index
from tests.support import tiny, toy
from typeset import HERE

FABLES, PAIRS = HERE / "sanskrit/fables", HERE / "sanskrit/pairs.tsv"
QUESTIONS = {
    "Who fell from the sky?": "tortoise-and-geese",
    "How did the thirsty bird get water from a pot?": "crow-and-pot",
    "Who cut the net?": "doves-and-net",
    "What did the crocodile's wife want?": "monkey-and-crocodile",
    "Who saw a reflection in a well?": "lion-and-hare",
}


@pytest.fixture(scope="module")
def lexicon(tmp_path_factory):
    train_lexicon(PAIRS, folder := tmp_path_factory.mktemp("search") / "lexicon")
    return str(folder)


@pytest.fixture(scope="module")
def fables(lexicon, tmp_path_factory):
    build_index(FABLES, folder := tmp_path_factory.mktemp("search") / "index", IndexSettings(lexicon=lexicon))
    return folder


def indexed(folder, texts, **settings):
    (folder / "texts").mkdir(parents=True)
    for name, text in texts.items():
        (folder / "texts" / f"{name}.txt").write_text(text)
    build_index(folder / "texts", folder / "index", IndexSettings(**settings))
    return open_index(folder / "index")


def marked(verse):
    return [verse.text[start:end] for start, end in verse.marks]


def test_questions_find_their_fables_and_verses(fables):
    index = open_index(fables)
    assert {question: index.search(question)[0].id for question in QUESTIONS} == QUESTIONS
    verse = index.search("Who cut the net?", iast=True)[0].verses[0]
    assert (verse.reference, marked(verse)) == ("3", ["jālam", "acchinat"])


@pytest.mark.parametrize(
    "query",
    "Chitragriva chitragreeva Citragrīva CHITRAGRIVA citragrIva Chitragriv Chitragrivas Chitregriva चित्रग्रीव "
    "ಚಿತ್ರಗ್ರೀವ ചിത്രഗ്രീവ".split(),
)
def test_a_name_in_any_spelling(fables, query):
    hit = open_index(fables).search(query)[0]
    assert (hit.id, marked(hit.verses[0])) == ("doves-and-net", ["चित्रग्रीवो"])


def test_two_documents_give_two_hits_and_nothing_is_cut_off(tmp_path, lexicon):
    index = indexed(tmp_path, {"a": "वनं गच्छति ॥\n" * 2000 + "श्री कृष्णः ॥ ९९ ॥", "b": "वनं गच्छति"}, lexicon=lexicon)
    for query in ("sri", "śrī", "श्री", "shree", "Krishna", "Krsna", "Krushna", "kRSNa", "kfzRa"):
        assert [(hit.id, hit.verses[0].reference) for hit in index.search(query)] == [("a", "99")], query
    assert len(index.search("गच्छति", 10)) == 2


def test_a_work_in_one_file_ranks_as_it_does_in_chapters(tmp_path, lexicon):
    chapters = [(FABLES / f"{name}.txt").read_text() for name in ("lion-and-hare", "doves-and-net")]
    verses = [[line.partition("॥")[0] for line in chapter.splitlines()] for chapter in chapters]
    whole = "\n".join(
        f"{transliterate(verse, 'devanagari', 'iast')} // Pt_01.{chapter:02}.{number:03} //"
        for chapter, own in enumerate(verses, 1)
        for number, verse in enumerate(own, 1)
    )
    apart = indexed(tmp_path / "a", dict(zip(("Pt_01.01", "Pt_01.02"), chapters, strict=True)), lexicon=lexicon)
    joined = indexed(tmp_path / "b", {"whole": whole}, lexicon=lexicon)
    for query in ("Who lives in the forest?", "a net in the well", "सिंहः कूपस्य जले"):
        assert joined.rank(query) == apart.rank(query)
    assert joined.search("सिंहः कूपस्य जले")[0].verses[0].reference == "Pt_01.01.004"


@pytest.mark.parametrize("code", ["kn", "ml", "ta", "te"])
def test_other_languages(tmp_path, code):
    train_lexicon(tiny.write_rows(tmp_path / "pairs.jsonl", tiny.rows(600)), tmp_path / "lexicon", language=code)
    rows = tiny.rows(20, seed=1)
    index = indexed(tmp_path, {n: row[code] for n, row in enumerate(rows)}, lexicon=str(tmp_path / "lexicon"))
    assert sum(index.rank(row["en"])[0][0] == str(n) for n, row in enumerate(rows)) >= 18


def test_a_lexicon_learns_from_train_rows_only(tmp_path):
    rows = [dict(sa="सिंहः वसति", en="lion", split="train"), dict(sa="गजः चलति", en="elephant", split="test")]
    manifest = train_lexicon(tiny.write_rows(tmp_path / "pairs.jsonl", rows), tmp_path / "lexicon")
    assert (manifest["counts"]["terms"], manifest["left_out"]) == (1, {"not in the train split": 1})


def test_adding_gives_what_one_build_does(tmp_path, fables, lexicon):
    first, *others = sorted(FABLES.iterdir())
    build_index(first, tmp_path / "index", IndexSettings(lexicon=lexicon))
    for _ in range(2):
        assert build_index(others, tmp_path / "index")["counts"]["documents"] == 5
    assert all(open_index(tmp_path / "index").rank(own) == open_index(fables).rank(own) for own in QUESTIONS)
    (tmp_path / first.name).write_text("वनं गच्छति")
    with pytest.raises(UserError, match="has the id 'crow-and-pot'"):
        build_index(tmp_path / first.name, tmp_path / "index")
    assert len(open_index(tmp_path / "index").ids) == 5


def test_a_source_is_read_again_as_it_was(tmp_path, lexicon):
    indexed(tmp_path, {"a": "Patala 1\nरामः\nPatala 2\nसीता"}, lexicon=lexicon, split="^Patala")
    assert build_index(tmp_path / "texts", tmp_path / "index")["counts"]["documents"] == 2


def test_translations_go_by_reference_and_must_be_english(tmp_path):
    (tmp_path / "a.txt").write_text("1.2 They went to the forest.\n1.1 Rama is the king.")
    index = indexed(tmp_path, {"a": "रामो राजा ॥ 1.1 ॥\nवनं गतौ ॥ 1.2 ॥"}, translations=str(tmp_path / "a.txt"))
    assert index.search("forest")[0].verses[0].text == "वनं गतौ"
    with pytest.raises(UserError, match="is not in English"):
        build_index(tmp_path / "texts", tmp_path / "other", IndexSettings(translations=str(tmp_path / "texts")))


def test_an_index_needs_nothing_outside_its_folder(tmp_path, fables, bucket, private_cache):
    train_lexicon(PAIRS, bucket("lexicon"))
    build_index(FABLES, bucket("index"), IndexSettings(lexicon=bucket("lexicon")))
    for folder in (bucket("index"), shutil.copytree(fables, tmp_path / "moved")):
        assert open_index(folder).rank("a net") == open_index(fables).rank("a net")
    assert "hush" not in json.dumps(open_index(bucket("index")).manifest)


@pytest.mark.parametrize(
    ("query", "message"), [(" ?", "is empty"), ("zzz qqq", "No word"), ("of the", "No word"), ("a " * 3000, "limit")]
)
def test_queries_that_cannot_be_answered(fables, query, message):
    with pytest.raises(QueryError, match=message):
        open_index(fables).search(query)


def test_with_nothing_to_search_by_the_commands_are_named(tmp_path):
    done = toy.run("index", "build", FABLES, "--out", tmp_path / "index")
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "data get itihasa" in done.stderr and "lexicon train" in done.stderr


def test_a_lexical_search_imports_neither_torch_nor_ray(fables):
    command = [sys.executable, "-X", "importtime", "-m", "sandarbha", "search", fables, "Who cut the net?"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported and not imported & {"torch", "ray", "transformers"}
    assert done.stdout.startswith("1. doves-and-net") and "**अच्छिनत्**" in done.stdout


def test_a_batch_is_run_and_scored(tmp_path, fables):
    queries = tiny.write_rows(tmp_path / "q.jsonl", [{"_id": n, "text": own} for n, own in enumerate([*QUESTIONS, ""])])
    done = toy.run("search", fables, "--queries", queries, "--run", run := tmp_path / "a.run")
    assert done.returncode == 0 and "Query 5: The query is empty" in done.stderr
    rows = "".join(f"{n}\t{name}\t1\n" for n, name in enumerate(QUESTIONS.values()))
    (qrels := tmp_path / "qrels.tsv").write_text(f"query-id\tcorpus-id\tscore\n{rows}")
    table = toy.run("evaluate", "retrieval", run, "--qrels", qrels, "--corpus", fables).stdout
    assert table.splitlines()[-3].split()[1::2] == ["100.00", "100.00", "100.00", "10.00"]
    qrels.write_text(f"{rows}1\tfox\t1\n")
    with pytest.raises(UserError, match="row 6: judges 'fox', which is not in the collection"):
        evaluate_runs([run], qrels, corpus=fables)


def test_anveshanas_files_serve_as_collection_queries_and_judgements(tmp_path, lexicon):
    lion, doves = ((FABLES / f"{name}.txt").read_text() for name in ("lion-and-hare", "doves-and-net"))
    table = f'query,document,label\nA lion,"{lion}",1\nA net,"{lion}",0\nA net,"{doves}",1\n'.encode()
    with tiny.serving(lambda *_: (200, table)) as url:
        assert list(get_data("anveshana", tmp_path / "data", url).values()) == [3, 3, 3]
    assert build_index(tmp_path / "data", tmp_path / "i", IndexSettings(lexicon=lexicon))["counts"]["documents"] == 2
    test = tmp_path / "data" / ANVESHANA_FILES[-1]
    assert toy.run("search", tmp_path / "i", "--queries", test, "--run", tmp_path / "a.run").returncode == 0
    assert evaluate_runs([tmp_path / "a.run"], test, corpus=tmp_path / "i")[0].value == 100


def test_itihasa_as_published_trains_a_lexicon(tmp_path):
    with tiny.serving(
        lambda path, *_: (200, ("सिंहः वसति\n" if ".sn." in path else "A lion, he lives\n").encode())
    ) as url:
        get_data("itihasa", tmp_path / "data", url)
    assert train_lexicon(tmp_path / "data", tmp_path / "lexicon")["counts"]["pairs"] == 1


class WithLucenesIdf(BM25Okapi):
    def _calc_idf(self, counts):
        self.idf = {term: math.log(1 + (self.corpus_size - n + 0.5) / (n + 0.5)) for term, n in counts.items()}


@pytest.mark.parametrize(("scorer", "engine", "scale"), [("bm25", WithLucenesIdf, 2.5), ("rank-bm25", BM25Okapi, 1)])
def test_bm25_agrees_with_rank_bm25(tmp_path, scorer, engine, scale):
    texts = [row["en"] for row in tiny.rows(60, sentences=(1, 6))]
    indexed(tmp_path, dict(enumerate(texts)), language="en")
    index, theirs = open_index(tmp_path / "index", scorers={scorer: 1}), engine(list(map(stems, texts)))
    for row in tiny.rows(20, seed=1):
        expected = {str(n): own / scale for n, own in enumerate(theirs.get_scores(stems(row["en"]))) if own}
        assert dict(index.rank(row["en"])) == pytest.approx(expected, rel=1e-5)


def test_metrics_agree_with_ir_measures(tmp_path):
    chance, run, qrels = random.Random(0), tmp_path / "a.run", tmp_path / "qrels"
    lines = (f"q{q} Q0 d{d} 0 {chance.randrange(8)} tag" for q in range(60) for d in chance.sample(range(30), q % 20))
    run.write_text("\n".join(lines))
    judged = [(q, d, n) for q in range(60) for n, d in enumerate(chance.sample(range(30), 2 + q % 14))]
    qrels.write_text("\n".join(f"q{q} 0 d{d} {n % 4}" for q, d, n in judged))
    scores = evaluate_runs([run], qrels)
    assert len(scores) == 16
    for own in scores:
        measure = ir_measures.parse_measure(own.metric.replace("Recall", "R").replace("Precision", "P"))
        theirs = measure.calc_aggregate(ir_measures.read_trec_qrels(str(qrels)), ir_measures.read_trec_run(str(run)))
        assert own.value == pytest.approx(100 * theirs) and own.low < own.value < own.high
