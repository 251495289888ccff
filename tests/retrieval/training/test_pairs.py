"""Reading, checking and splitting a retriever's data. Nothing here starts a worker."""

import random

import pytest
from indic_transliteration.sanscript import transliterate

from sandarbha import UserError
from sandarbha.retrieval.training.pairs import read_pairs
from sandarbha.retrieval.training.recipe import Data, RetrievalRecipe
from sandarbha.retrieval.training.routes import with_supplied_translations
from sandarbha.workflows import train
from tests.retrieval.helpers import FABLE
from tests.support import ROOT, tiny

CONFIGS = ROOT / "configs" / "retrieval"
ROWS = tiny.rows(1000)
VELTHUIS = transliterate(" ".join(FABLE.split()), "devanagari", "velthuis").replace('"', "")


def by_split(pairs):
    splits = ("train", "dev", "test")
    return {split: {query.text for query in pairs.queries if query.split == split} for split in splits}


def test_the_papers_splits_do_not_depend_on_the_order_of_rows(tmp_path):
    shuffled = random.Random(0).sample(ROWS, len(ROWS))
    files = [tiny.write_rows(tmp_path / f"{n}.jsonl", rows) for n, rows in enumerate((ROWS, shuffled))]
    in_order, reordered = (by_split(read_pairs(Data(train=file, language="kn"))) for file in files)
    assert in_order == reordered and list(map(len, in_order.values())) == [810, 90, 100]


def test_anveshanas_files_keep_their_splits_and_no_test_query_trains(tmp_path):
    tables = {
        "train_data": ["a,रामः,1", "a,सीता,0", "b,रामः,0", "Who is C?,वनम्,1", "a,रामः ।,0"],
        "val_data": ["b,सीता,1", "a,वनम्,0"],
        "test_data": ["who is c,वनम्,1"],
    }
    for name, rows in tables.items():
        (tmp_path / f"{name}.csv").write_text("\n".join(["Question,Shloka,Label", *rows]))
    pairs = read_pairs(Data(train=str(tmp_path), columns={"document": "shloka"}))
    assert by_split(pairs) == {"train": {"a"}, "dev": {"b"}, "test": {"who is c"}}
    (query,) = (query for query in pairs.queries if query.text == "a")
    assert {pairs.documents[number].passages[0].text for number in query.negatives} == {"सीता", "वनम्"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "query,document\na,रामः", "a.csv: has no header row with .*'label'"),
        ("a.csv", "one,two\na,b", "neither the columns query, document and label"),
        ("a.csv", "query,document,label\na,रामः,1\nb,सीता,2", "row 3: its label is '2'"),
        ("a.csv", "query,document,label\na,रामः,1\nb,सीता,0", "row 3: the query 'b' has no positive"),
        ("a.csv", "query,document,label\na,रामः,1\n,सीता,1", "row 3: has no query"),
        ("a.csv", "query,document,label\na,रामः,1", "too few"),
        ("qrels/train.tsv", "query-id\tcorpus-id\tscore\nq\td\t1\nq\tx\t1", "row 3: the document 'x' is not in"),
        ("qrels/train.tsv", "query-id\tcorpus-id\tscore\nx\td\t1", "row 2: the query 'x' is empty or not listed"),
    ],
)
def test_bad_data_is_named_before_any_worker_starts(tmp_path, model, name, content, message):
    if name.startswith("qrels"):
        tiny.write_rows(tmp_path / "corpus.jsonl", [{"_id": "d", "text": "रामः"}])
        tiny.write_rows(tmp_path / "queries.jsonl", [{"_id": "q", "text": "Rama"}])
        (tmp_path / "qrels").mkdir()
    (tmp_path / name).write_text(content)
    with pytest.raises(UserError, match=message):
        train(CONFIGS / "biencoder-cpu.yaml", [f"model={model}", f"data.train={tmp_path}", f"output={tmp_path}/out"])
    assert not (tmp_path / "out").exists()


def test_a_table_of_pairs_brings_its_translations_and_answers_whatever_else_it_holds(tmp_path):
    for split, first in (("train", 0), ("test", 3)):
        rows = [
            f"{n - first},Query {n},ದಂಡ ₹{n + 1 - label},{label},Fine {n + 1 - label},{'yes' if label else 'no'},1"
            for n in range(first, first + 3)
            for label in (0, 1)
        ]
        (tmp_path / f"{split}.csv").write_text("\n".join(["qid,query,shloka,label,translation,answer,chapter", *rows]))
    keys = dict(train=str(tmp_path), language="kn", columns={"document": "shloka"})
    recipe = RetrievalRecipe(task="retrieval", model="m", output="o", route="document", data=keys)
    pairs = with_supplied_translations(read_pairs(recipe.data), recipe)
    assert sorted(document.translations()[0] for document in pairs.documents) == [f"Fine {n}" for n in range(7)]
    assert {query.answer for query in pairs.queries} == {"yes"} and len({query.id for query in pairs.queries}) == 6
    with pytest.raises(UserError, match="has the id '0', as another query does"):
        read_pairs(Data(**keys, query_translations="by-id.csv"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("query,document,label\na,tataH Sara iti,1", r"ambiguous.*Name it with data\.scheme\.$"),
        ("en,sa\nThen the arrow,tataH Sara iti", r"ambiguous.*Name it with data\.scheme\.$"),
        (f"en,sa\nA lion,{VELTHUIS}", r"its scheme with data\.scheme or, .* its language with data\.language\.$"),
    ],
    ids=["pairs", "parallel text", "unknown scheme"],
)
def test_a_refused_scheme_names_the_recipes_keys(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(UserError, match=message):
        read_pairs(Data(train=str(tmp_path / "a.csv")))
