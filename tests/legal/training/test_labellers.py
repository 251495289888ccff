"""Training and running labellers. In the toy orders, a `reply` can be told only from the sentence before it."""

import csv
import itertools
import json
import random
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from sandarbha import UserError
from sandarbha.files.configs import read_config
from sandarbha.files.location import Location
from sandarbha.legal import Labeller, Summariser, score_roles
from sandarbha.legal.datasets.labelled import read_labelled
from sandarbha.legal.labelling.crf import forward_backward
from sandarbha.legal.labelling.networks import Head
from sandarbha.legal.training.experiment import label_documents
from sandarbha.legal.training.recipe import LegalRecipe
from sandarbha.legal.training.splits import read_splits
from sandarbha.training.sweep import Sweep
from sandarbha.workflows import train, tune
from sandarbha.workflows.legal import cross_validate
from sandarbha.workflows.recipes import read_stages
from tests.support import tiny, toy
from typeset import HERE

CONFIGS, EXAMPLES = HERE.parent / "configs" / "legal", HERE / "legal"
CUES, FILLERS = {"fact": 0, "charge": 1, "penalty": 2, "reply": 0}, range(10, 30)


def toy_order(seed, code):
    chance, rows = random.Random(seed), []
    while len(rows) < 30:
        label = "reply" if rows and rows[-1][1] == "charge" else chance.choice(["fact", "charge", "penalty"])
        rows.append((tiny.sentence([CUES[label], *chance.sample(FILLERS, 2)], code), label))
    return rows


@pytest.fixture(scope="module")
def folder(tmp_path_factory, private_cache):
    folder = tmp_path_factory.mktemp("labellers")
    for code, seed in itertools.product(("en", "kn", "te"), range(20)):
        (file := folder / ("en" if code == "en" else f"indic/{code}") / f"{seed:02}.csv").parent.mkdir(
            parents=True, exist_ok=True
        )
        with file.open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream).writerows([("Sentence", "Label"), *toy_order(seed, code)])
    tiny.encoder(folder / "bert", "Bert", [tiny.sentence(range(30), code) for code in ("en", "kn", "te")])
    chance, words = np.random.default_rng(0), tiny.sentence(range(30), "en").strip(".").split()
    (folder / "glove.txt").write_text("".join(f"{own} {' '.join(map(str, chance.normal(size=40)))}\n" for own in words))
    training = dict(max_steps=80, evaluate_every_steps=40, batch_tokens=1024, learning_rate=0.003, warmup_steps=3)
    keys = dict(task="legal", model=str(folder / "bert"), word_vectors=str(folder / "glove.txt"), features="tfidf")
    data = dict(train=str(folder / "en"), split="documents")
    tiny.write_recipe(folder / "recipe.yaml", **keys, data=data, training=training, dropout=0, output="unused")
    return folder


def accuracy(folder, *overrides):
    return score_roles(*next(cross_validate(folder / "recipe.yaml", overrides, "documents", 5))).accuracy


def test_forward_backward_equals_a_sum_over_every_path():
    chance = np.random.default_rng(0)
    scores, moves = chance.normal(size=(5, 3)), chance.normal(size=(3, 3))
    paths = np.array(list(itertools.product(range(3), repeat=5)))
    weights = np.exp(scores[range(5), paths].sum(axis=1) + moves[paths[:, [0, 2, 3]], paths[:, [1, 3, 4]]].sum(axis=1))
    found = forward_backward(scores, moves, np.array([0, 2, 5]))
    assert found.log_partition == pytest.approx(np.log(weights.sum()))
    assert found.labels == pytest.approx(np.einsum("p,psl->sl", weights, np.eye(3)[paths]) / weights.sum())


@pytest.mark.parametrize(
    "options",
    [
        ["features=tfidf,encoder,position"],
        ["classifier=logistic", "features=vectors", "context=sides"],
        ["classifier=svm", "context=sides"],
        ["classifier=forest", "context=sides"],
        ["classifier=xgboost", "context=sides"],
    ],
)
def test_context_tells_what_the_sentence_alone_cannot(folder, options):
    assert accuracy(folder, *options) > 0.93 > 0.85 > accuracy(folder, *options, "context=none")


@pytest.mark.parametrize("context", ["sides", "window", "document"])
def test_context_never_crosses_documents(context):
    torch.manual_seed(0)
    head, vectors = Head(8, 3, context, 1 if context == "sides" else 5, 0), torch.randn(20, 8)
    together = head(vectors, [7, 13])
    torch.testing.assert_close(together, torch.cat([head(vectors[:7], [7]), head(vectors[7:], [13])]))
    changed = (head(vectors + torch.eye(20)[:, 7:8], [7, 13]) != together).any(dim=1).nonzero().flatten().tolist()
    assert changed[0] == 7 and changed[-1] in {"sides": [8], "window": [12], "document": range(13, 20)}[context]


def test_splits_keep_translations_together_and_hide_held_out_labels(folder):
    def splits(**data):
        data["train"] = [str(folder / "indic")]
        return read_splits(LegalRecipe(task="legal", output="x", classifier="cnn", data=data))

    by_document = {split: [own.name for own in each] for split, each in splits(split="documents", fold=1).items()}
    assert by_document["test"] == sorted(["01", "06", "11", "16"] * 2)
    assert sum(len(set(own)) for own in by_document.values()) == 20 and by_document["dev"]
    by_sentence = {
        split: {(own.name, n) for own in each for n, label in enumerate(own.labels) if label}
        for split, each in splits(split="sentences").items()
    }
    assert list(map(len, by_sentence.values())) == [450, 60, 90] and len(set().union(*by_sentence.values())) == 600


@pytest.mark.parametrize("file", sorted(CONFIGS.glob("*.yaml")), ids=lambda file: file.stem)
def test_every_recipe_is_valid(file):
    tree = read_config(place := Location.of(file), ["output=out"] * (file.stem == "thesis"))
    trees = Sweep(**tree.pop("sweep")).configs(tree).values() if "sweep" in tree else [tree]
    assert all(read_stages(own, place)[-1].task.startswith("legal") for own in trees)
    assert len(trees) == {"table-5.3": 12, "table-5.4": 8, "table-5.6": 12}.get(file.stem, 1)


def test_setup_trains_the_recipe_of_sebi_cpu():
    (recipe,) = read_stages(read_config(place := Location.of(CONFIGS / "sebi-cpu.yaml")), place)
    assert recipe == LegalRecipe(task="legal", output=recipe.output, data={"train": recipe.data.train})


def test_the_commands_label_and_summarise_the_example(labeller):
    text = (EXAMPLES / "order.txt").read_text()
    items = json.loads(toy.run("legal", "label", EXAMPLES / "order.txt", "--model", labeller, "--json").stdout)
    assert "".join(text.split()) == "".join("".join(text[own["start"] : own["end"]].split()) for own in items)
    assert [own["label"] for own in items if "hereby impose" in own["text"]] == ["penalty"]
    done = toy.run("legal", "summarize", EXAMPLES / "order.txt", "--model", labeller, "--persona", "investor")
    assert done.stdout.splitlines()[2] == "**Penalty imposed: Rs. 2,00,000.**"
    assert "bought 40,000 shares" in done.stdout and "not intentional" not in done.stdout


def test_mistakes_are_named(labeller, folder, tmp_path):
    assert "sandarbha legal setup" in toy.run("legal", "label", EXAMPLES / "order.txt").stderr
    with pytest.raises(UserError, match="is in Kannada, but the model was trained on English"):
        Labeller(labeller).label_file(folder / "indic/kn/00.csv")
    with pytest.raises(UserError, match="is not a labeller"):
        Labeller(folder / "bert")


def test_a_folder_goes_through_ray_and_a_bad_order_spoils_only_itself(labeller, tmp_path):
    from sandarbha.legal.batch import BatchJob

    (tmp_path / "in/2022").mkdir(parents=True)
    shutil.copy(EXAMPLES / "order.txt", tmp_path / "in/2022")
    (tmp_path / "in/bad.pdf").write_text("no PDF")
    count, faults = (job := BatchJob(labeller, None, "json", None)).run(
        *(Location.of(tmp_path / n) for n in ("in", "out"))
    )
    assert count == 1 and len(faults) == 1 and "bad.pdf" in faults[0]
    alone = job.output(Labeller(labeller), Location.of(EXAMPLES / "order.txt"))
    assert (tmp_path / "out/2022/order.txt.json").read_text().strip() == alone


def test_evaluate_roles_and_summaries(labeller, tmp_path):
    def run(*arguments):
        return json.loads(toy.run("evaluate", *arguments, "--json").stdout)

    (tmp_path / "a.csv").write_text("Sentence,Label\nOne,x\nTwo,x\nThree,y\nFour,y\n")
    (tmp_path / "b.csv").write_text("Sentence,Label\nOne,X\nTwo,y\nThree,y\nFour,y\n")
    assert run("roles", tmp_path / "a.csv", "--against", tmp_path / "b.csv")["kappa"] == 0.5
    (tmp_path / "gold.csv").write_text('order,persona,summary\norder,investor,"I impose a penalty of Rs. 2,00,000"\n')
    scores = run("summaries", tmp_path / "gold.csv", "--orders", EXAMPLES, "--model", labeller)
    found = {own["method"]: own["values"]["rouge2"] for own in scores if own["persona"] == "investor"}
    assert found["lexrank"] > found["lead"] == 0


def test_data_get_takes_the_orders_from_the_archive(tmp_path):
    from sandarbha.workflows import get_data

    with zipfile.ZipFile(tmp_path / "main.zip", "w") as archive:
        archive.writestr("main/data/1.csv", "Sentence,Label\nHe sold.,material fact\n")
        archive.writestr("main/code/other.csv", "a,b\n")
    assert get_data("sebi", tmp_path / "sebi", str(tmp_path / "main.zip")) == {str(tmp_path / "sebi/1.csv"): 1}


@pytest.mark.slow
def test_the_window_learns_two_languages_on_two_workers_and_labels_the_same_once_saved(folder, tmp_path, shared_ray):
    """IndicBERT v2 is a BERT with a cased WordPiece tokenizer."""
    options = ["classifier=transformer", "context=window", "languages=kn+te", f"data.train={folder / 'indic'}"]
    options += ["training.workers=2", "training.zero_stage=3", "window=2", f"output={tmp_path}"]
    (model,) = train(folder / "recipe.yaml", options)
    best = model.manifest["best"]
    documents, labeller = read_labelled([folder / "indic"]), Labeller(tmp_path)
    for code in ("kn", "te"):
        dev = [own for own in documents if own.language == code and own.name in model.manifest["documents"]["dev"]]
        assert score_roles(*label_documents(labeller, dev)).macro_f1 == pytest.approx(best[code]["macro_f1"])
    test = [own for own in documents if own.name in model.manifest["documents"]["test"]]
    assert score_roles(*label_documents(labeller, test)).accuracy > 0.83  # a sentence alone gives about 0.75


@pytest.mark.slow
@pytest.mark.parametrize(("classifier", "context"), [("cnn", "sides"), ("bilstm", "document")])
def test_the_word_networks_learn(folder, shared_ray, classifier, context):
    assert accuracy(folder, f"classifier={classifier}", f"context={context}") > 0.93


@pytest.mark.slow
def test_pretraining_lowers_the_loss_and_a_labeller_starts_from_it(folder, tmp_path, shared_ray):
    first = dict(task="legal-pretraining", model=str(folder / "bert"), output=str(tmp_path / "bert"))
    first |= dict(data=dict(train=str(folder / "en"), max_tokens=32))
    first["training"] = dict(max_steps=40, evaluate_every_steps=10, learning_rate=0.003, workers=2, batch_tokens=512)
    options = [f"after={json.dumps(first)}", "model=null", "classifier=transformer", "training.max_steps=2"]
    (model,) = train(folder / "recipe.yaml", [*options, f"output={tmp_path / 'model'}"])
    losses = [own["dev"]["all"]["loss"] for own in json.loads((tmp_path / "bert/manifest.json").read_text())["history"]]
    assert losses[-1] < 0.9 * losses[0] and model.manifest["base"]["name"] == str(tmp_path / "bert")


@pytest.mark.slow
def test_a_sweep_compares_languages_and_contexts(folder, tmp_path, shared_ray):
    grid = json.dumps({"languages": ["kn+te"], "context": ["none", "window"]})
    options = [f"sweep.grid={grid}", f"data.train={folder / 'indic'}", "data.split=sentences", f"output={tmp_path}"]
    results = tune(folder / "recipe.yaml", options)
    assert sorted(own.group for own in results) == ["kn", "kn", "te", "te"]
    assert all((own.test["accuracy"] > 0.9) == (own.state == "best") == ("window" in own.trial) for own in results)


@pytest.mark.slow
def test_a_translated_set_keeps_its_names_and_labels(folder, model, tmp_path):
    from tests.retrieval.index.test_routes import word_for_word

    with tiny.serving(word_for_word([])) as url:
        options = ["--to", "kn", "--translator", url, "--similarity-model", model, "--out", tmp_path]
        done = toy.run("legal", "translate", folder / "en", *options)
    assert float(done.stdout.splitlines()[1].split()[1]) > 0.8, done.stderr
    wanted = read_labelled([folder / "indic/kn"])
    assert read_labelled([tmp_path]) == [replace(own, sentences=[s[:-1] for s in own.sentences]) for own in wanted]
    assert len(Path(tmp_path, "ratings.csv").read_text().splitlines()) == 1 + 5 * len(CUES)


@pytest.mark.slow
def test_stas_bertscore_and_the_intrinsic_measures(labeller, folder, tmp_path):
    (orders := tmp_path / "orders").mkdir()
    (orders / "a.txt").write_text(text := "\n".join(own for own, _ in toy_order(0, "en")))
    (tmp_path / "gold.csv").write_text(f'order,summary\na,"{text}"\n')
    options = ["--method", "lead", "--metrics", "rouge,bertscore,intrinsic", "--model", labeller, "--json"]
    options += ["--bertscore-layer", 1]
    for name in ("--bertscore-model", "--encoder", "--coherence-model"):
        options += [name, folder / "bert"]
    done = toy.run("evaluate", "summaries", tmp_path / "gold.csv", "--orders", orders, *options)
    (values,) = (own["values"] for own in json.loads(done.stdout))
    whole = {"rougeL": 1, "bertscore": 1, "similarity": 1, "compression": 0}
    assert {name: values[name] for name in whole} == pytest.approx(whole, abs=0.01)
    assert 0 < values["coherence"] < 1 and 0 < values["redundancy"] < 1
    order = Labeller(labeller).label_text(text)
    summary = Summariser("stas", model=str(folder / "bert"), words=20).summarize(order, "all")
    assert 20 <= len(summary.text.split()) < 60 and all(line.text in text for line in summary.lines)
