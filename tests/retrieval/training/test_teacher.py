"""Teaching a retriever from an index's lexical ranking, on the example's fables."""

import random

import numpy as np
import pytest
import torch

from sandarbha import UserError
from sandarbha.files.configs import read_config
from sandarbha.files.location import Location
from sandarbha.files.result_folders import read_parquet
from sandarbha.retrieval import IndexSettings
from sandarbha.retrieval.training.teacher import Teacher
from sandarbha.runtime.stages import StageRunner
from sandarbha.text.english import STOP_WORDS
from sandarbha.workflows import build_index, open_index, train
from sandarbha.workflows.recipes import RecipeChecker, read_stages
from tests.retrieval.helpers import FABLES, QUESTIONS
from tests.support import ROOT, tiny

RECIPE = Location.of(ROOT / "configs/retrieval/taught-cpu.yaml")
SPAN_CHARACTERS = 100


@pytest.fixture(scope="module")
def teacher(fables):
    return Teacher(str(fables), SPAN_CHARACTERS, None)


@pytest.fixture(scope="module")
def options(teacher, fables, tmp_path_factory, private_cache):
    """An untrained model, in which every word of the fables and of the pseudo-queries is a token."""
    pairs = teacher.write_pairs(100)
    lines = [*(query.text for query in pairs.queries), *(" ".join(d.plain_texts("sa")) for d in pairs.documents)]
    model = tiny.encoder(tmp_path_factory.mktemp("student"), "Bert", [*lines, *STOP_WORDS])
    return [f"model={model}", f"data.train={fables}", f"data.span_characters={SPAN_CHARACTERS}"]


def test_spans_are_scored_as_the_index_ranks_and_their_own_queries_find_them(teacher, fables):
    pairs = teacher.write_pairs(4)
    spans, ids = range(len(pairs.documents)), np.array([span.id for span in pairs.documents])
    for question, scores in zip(QUESTIONS, teacher.span_scores(list(QUESTIONS), spans), strict=True):
        ranking = dict(open_index(fables).rank(question))
        assert {name: scores[ids == name].max() for name in ranking} == pytest.approx(ranking)
    scores = teacher.span_scores([query.text for query in pairs.queries], spans)
    assert np.mean(scores.argmax(axis=1) == [query.positives[0] for query in pairs.queries]) > 0.7
    assert np.array_equal(teacher.span_scores([pairs.queries[0].text], [7, 0, 7])[0], scores[0, [7, 0, 7]])
    assert not teacher.span_scores(["of the"], spans).any()
    assert pairs.hashes == teacher.write_pairs(4).hashes != teacher.write_pairs(5).hashes


def test_a_student_learns_to_rank_queries_that_it_was_not_trained_on(options, tmp_path):
    (experiment,) = RecipeChecker().check(read_stages(read_config(RECIPE, options), RECIPE))
    (task,) = experiment.tasks(experiment.recipe.base_model(), StageRunner(1, 0), Location.of(tmp_path)).values()
    rows, dev = (read_parquet(shards["queries"][0]).to_pylist() for shards in (task.train, task.dev))
    trained_on = [query for row in rows for query in row["query"].split("\n")]
    assert len(rows) < len(trained_on) / 4 and len(trained_on) == sum(row["weight"] for row in rows)
    assert not {row["query"] for row in dev} & set(trained_on)

    def dev_score():
        task.refresh(network.eval(), will_predict=True)
        return task.score(dev, task.predict(network, dev, "cpu"))

    network, rng = task.load_model(), random.Random(0)
    before, optimizer = dev_score(), torch.optim.Adam(network.parameters(), 0.0005)
    for _ in range(30):
        optimizer.zero_grad()
        task.loss(network.train(), rng.sample(rows, 16), "cpu").backward()
        optimizer.step()
    assert before + 30 < dev_score()


def test_what_cannot_teach_is_refused(options, tmp_path):
    build_index(FABLES, tmp_path / "plain", IndexSettings(route="query"))
    for override, message in (
        (f"data.train={tmp_path / 'plain'}", "no lexicon to teach with"),
        (f"data.train={FABLES}", "search index"),
        ("architecture=colbert", "needs architecture=infonce"),
        (f"data.dev={FABLES}", "give one index"),
    ):
        with pytest.raises(UserError, match=message):
            train(RECIPE.uri, [*options, override, f"output={tmp_path / 'model'}"])


@pytest.mark.slow
@pytest.mark.usefixtures("shared_ray")
def test_the_recipe_runs_on_two_workers(options, tmp_path):
    steps = ["training.workers=2", "training.batch_tokens=1024", "training.max_steps=40", "training.warmup_steps=2"]
    (model,) = train(RECIPE.uri, [*options, *steps, "training.precision=float32", f"output={tmp_path}"])
    assert model.manifest["best"]["all"]["nDCG@10"] > 70
