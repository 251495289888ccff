"""A retriever's data, recipes and losses. Nothing here starts a worker."""

import math
import random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from sandarbha import UserError
from sandarbha.files.configs import read_config
from sandarbha.files.location import Location
from sandarbha.models.hub import find_model
from sandarbha.models.language_model import LanguageModel
from sandarbha.retrieval.training import losses
from sandarbha.retrieval.training.negatives import draw_negatives
from sandarbha.retrieval.training.networks import max_sim
from sandarbha.retrieval.training.pairs import Query, read_pairs
from sandarbha.retrieval.training.recipe import Data, RetrievalRecipe
from sandarbha.retrieval.training.routes import with_supplied_translations
from sandarbha.training.sweep import Sweep
from sandarbha.workflows import train
from sandarbha.workflows.recipes import read_stages
from tests.support import ROOT, tiny

CONFIGS = ROOT / "configs" / "retrieval"
ROWS = tiny.rows(1000)


def by_split(pairs):
    return {split: {own.text for own in pairs.queries if own.split == split} for split in ("train", "dev", "test")}


def sigmoid(logit):
    return 1 / (1 + math.exp(-logit))


def test_dot_and_concat_losses():
    expected = -math.log(sigmoid(1)) - math.log(1 - sigmoid(-2)) - math.log(sigmoid(0.5)) - math.log(1 - sigmoid(3))
    assert losses.binary_loss(torch.tensor([1, -2, 0.5, 3]), [2, 2]) == pytest.approx(expected)
    assert losses.dot_loss(torch.tensor([2.0, -4, 1, 6]), [2, 2], width=4) == pytest.approx(expected)


def test_infonce_loss():
    queries, spans = torch.tensor([[1.0, 0], [0, 1]]), torch.tensor([[0.6, 0.8], [0, 1], [1, 0]])
    excluded = torch.tensor([[False, False, True], [False] * 3])
    first = math.exp(1.2) / (math.exp(1.2) + 1)
    second = math.exp(2) / (math.exp(1.6) + math.exp(2) + 1)
    assert losses.infonce_loss(queries, spans, [0, 1], excluded, 0.5) == pytest.approx(-math.log(first * second))


def test_colbert_loss():
    query, spans = torch.tensor([[1.0, 0], [0, 1]]), torch.tensor([[[1, 0], [0.6, 0.8]], [[0.8, 0.6], [-1, 0]]])
    scores = max_sim(query.expand(2, 2, 2), spans)
    assert scores.tolist() == pytest.approx([1 + 0.8, 0.8 + 0.6])
    assert losses.softmax_loss(scores, [2]) == pytest.approx(-math.log(sigmoid(0.4)))


def test_replug_loss():
    retrieved, helpful = sigmoid((0.5 - 0.3) / 0.1), sigmoid((2 - 2.5) / 0.5)
    expected = retrieved * math.log(retrieved / helpful) + (1 - retrieved) * math.log((1 - retrieved) / (1 - helpful))
    found = losses.replug_loss(torch.tensor([[0.5, 0.3]]), torch.tensor([[2.5, 2]]), 0.1, 0.5)
    assert found == pytest.approx(expected)


def test_a_language_models_losses_are_transformers_own(tmp_path, private_cache):
    from transformers import AutoModelForCausalLM, AutoTokenizer

    folder = tiny.encoder(tmp_path, "GPT2", texts := [row["en"] for row in ROWS[:50]])
    network, tokenizer = AutoModelForCausalLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    expected, answer = [], tokenizer(f" {texts[9]}")["input_ids"]
    for prompt in tokenizer(texts[:4])["input_ids"]:
        labels = torch.tensor([[-100] * len(prompt) + answer])
        expected.append(network(torch.tensor([prompt + answer]), labels=labels).loss.item())
    assert LanguageModel(find_model(folder), "cpu").losses(texts[:4], texts[9]) == pytest.approx(expected, rel=1e-5)


def test_the_papers_splits_do_not_depend_on_the_order_of_rows(tmp_path):
    shuffled = random.Random(0).sample(ROWS, len(ROWS))
    files = [tiny.write_rows(tmp_path / f"{n}.jsonl", own) for n, own in enumerate((ROWS, shuffled))]
    one, other = (by_split(read_pairs(Data(train=file, language="kn"))) for file in files)
    assert one == other and list(map(len, one.values())) == [810, 90, 100]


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
    (query,) = (own for own in pairs.queries if own.text == "a")
    assert {pairs.texts[own].passages[0].text for own in query.negatives} == {"सीता", "वनम्"}


@given(st.sets(st.integers(0, 9), min_size=1), st.lists(st.integers(0, 9)), st.integers(0, 12))
def test_a_known_positive_is_never_a_negative(positives, hard, count):
    drawn = draw_negatives(Query("", "q", "", positives=list(positives)), hard, count, documents=10, seed=0)
    assert len(drawn) == len(positives)
    assert all(len(set(own) - positives) == len(own) == min(count, 10 - len(positives)) for own in drawn)
    wanted = [own for own in dict.fromkeys(hard) if own not in positives][:count]
    assert drawn[0][: len(wanted)] == wanted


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


def trials(file):
    tree = read_config(Location.of(file))
    configs = Sweep(**tree.pop("sweep")).configs(tree) if "sweep" in tree else {"": tree}
    return {label: read_stages(own, Location.of(file))[-1] for label, own in configs.items()}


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
    pairs = with_supplied_translations(read_pairs(recipe.data), recipe)[0]
    assert sorted(own.passages[0].translation for own in pairs.texts) == [f"Fine {n}" for n in range(7)]
    assert {own.answer for own in pairs.queries} == {"yes"} and len({own.id for own in pairs.queries}) == 6
    with pytest.raises(UserError, match="has the id '0', as another query does"):
        read_pairs(Data(**keys, query_translations="by-id.csv"))


@pytest.mark.parametrize("name", sorted(own.stem for own in CONFIGS.glob("*.yaml") if own.stem != "anveshana"))
def test_every_recipe_is_valid(name):
    assert {recipe.output for recipe in trials(CONFIGS / f"{name}.yaml").values()} == {f"models/{name}"}


def test_table_6_has_a_recipe_and_a_published_score_for_each_row():
    rows = trials(file := CONFIGS / "table-6.yaml")
    assert len(rows) == 17 and rows.keys() == read_config(Location.of(file))["sweep"]["published"].keys()
    routes = {"qt": "query", "dt": "document", "dr": "direct"}
    assert all(
        recipe.zero_shot if name[0] == "z" else recipe.route == routes[name[:2]] for name, recipe in rows.items()
    )
