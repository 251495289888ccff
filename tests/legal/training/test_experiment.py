"""Training and tuning labellers from recipes."""

import itertools
import json
import random

import pytest

from sandarbha.legal import Labeller, score_roles
from sandarbha.legal.datasets.labelled import read_labelled
from sandarbha.legal.training.experiment import label_documents
from sandarbha.workflows import train, tune
from tests.legal.samples import (
    CUES,
    FILLERS,
    write_order,
)
from tests.support import tiny


def twin_order(seed, code):
    """A toy order in which each `reply` has the very words of a `fact`, so that only context can tell them apart.

    The window's attention is blind to order, and would see [charge, reply] before a fact as it sees [fact, charge]
    before a reply. So here a penalty follows every reply, and no fact has a charge among the two sentences before it.
    """
    rng, runs = random.Random(seed), []
    for _ in range(8):
        twin, charge, penalty = (
            tiny.sentence([CUES[label], *rng.sample(FILLERS, 2)], code) for label in ("reply", "charge", "penalty")
        )
        runs += [[(twin, "fact")], [(charge, "charge"), (twin, "reply"), (penalty, "penalty")]]
    rng.shuffle(runs)
    return [row for run in runs for row in run]


@pytest.mark.slow
def test_the_window_learns_two_languages_on_two_workers_and_labels_the_same_once_saved(
    toy_folder, tmp_path, shared_ray
):
    """IndicBERT v2 is a BERT with a cased WordPiece tokenizer."""
    orders, out = tmp_path / "orders", tmp_path / "model"
    for code, seed in itertools.product(("kn", "te"), range(20)):
        write_order(orders / code / f"{seed:02}.csv", twin_order(seed, code))
    options = ["classifier=transformer", "context=window", "window=2", "languages=kn+te", f"data.train={orders}"]
    (model,) = train(
        toy_folder / "recipe.yaml", [*options, "training.workers=2", "training.zero_stage=3", f"output={out}"]
    )
    documents, labeller = read_labelled([orders]), Labeller(out)

    def scores(split, code):
        names = model.manifest["documents"][split]
        return score_roles(
            *label_documents(labeller, [doc for doc in documents if doc.language == code and doc.name in names])
        )

    for code in ("kn", "te"):
        assert scores("dev", code).macro_f1 == pytest.approx(model.manifest["best"][code]["macro_f1"])
        # From its words alone, each reply that was right would make its twin fact wrong.
        test_scores = scores("test", code)
        assert test_scores.by_label["reply"] == {"precision": 1, "recall": 1, "f1": 1, "support": 32}
        assert test_scores.accuracy == 1


@pytest.mark.slow
def test_a_sweep_compares_languages_and_contexts(toy_folder, tmp_path, shared_ray):
    grid = json.dumps({"languages": ["kn+te"], "context": ["none", "window"]})
    options = [f"sweep.grid={grid}", f"data.train={toy_folder / 'indic'}", "data.split=sentences", f"output={tmp_path}"]
    trials = tune(toy_folder / "recipe.yaml", options)
    assert sorted(trial.group for trial in trials) == ["kn", "kn", "te", "te"]
    for trial in trials:
        assert (trial.test["accuracy"] > 0.9) == (trial.state == "best") == ("window" in trial.trial)
