"""Scoring summaries."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandarbha.evaluation.rouge import rouge
from sandarbha.legal import Labeller, Summariser
from tests.legal.samples import EXAMPLES, run_command, toy_order
from tests.support import toy

WORDS = st.lists(st.sampled_from("the a penalty noticee 500 shares".split()), min_size=2, max_size=12).map(" ".join)


@given(WORDS, WORDS)
def test_rouge_agrees_with_rouge_score(summary, reference):
    from rouge_score.rouge_scorer import RougeScorer

    expected = RougeScorer(["rouge1", "rouge2", "rougeL"]).score(reference, summary)
    assert rouge(summary, reference) == pytest.approx({name: score.fmeasure for name, score in expected.items()})


def test_rouge_counts_whole_indic_words():
    assert rouge("தமிழ் மொழி", "தமிழ் நாடு") == {"rouge1": 0.5, "rouge2": 0, "rougeL": 0.5}
    assert rouge("", "ದಂಡ")["rouge1"] == 0


def test_the_command_scores_each_method_against_gold_summaries(labeller, tmp_path):
    (gold := tmp_path / "gold.csv").write_text(
        'order,persona,summary\norder,investor,"I impose a penalty of Rs. 2,00,000"\n'
    )
    scores = json.loads(run_command("evaluate", "summaries", gold, "--orders", EXAMPLES, "--model", labeller, "--json"))
    rouge2 = {score["method"]: score["values"]["rouge2"] for score in scores if score["persona"] == "investor"}
    assert rouge2["lexrank"] > rouge2["lead"] == 0


@pytest.mark.slow
def test_stas_bertscore_and_the_intrinsic_measures(labeller, toy_folder, tmp_path):
    (orders := tmp_path / "orders").mkdir()
    (orders / "a.txt").write_text(text := "\n".join(sentence for sentence, _ in toy_order(0, "en")))
    (tmp_path / "gold.csv").write_text(f'order,summary\na,"{text}"\n')
    options = ["--method", "lead", "--metrics", "rouge,bertscore,intrinsic", "--model", labeller, "--json"]
    options += ["--bertscore-layer", 1]
    for name in ("--bertscore-model", "--encoder", "--coherence-model"):
        options += [name, toy_folder / "bert"]
    process = toy.run("evaluate", "summaries", tmp_path / "gold.csv", "--orders", orders, *options)
    (values,) = (score["values"] for score in json.loads(process.stdout))
    expected = {"rougeL": 1, "bertscore": 1, "similarity": 1, "compression": 0}
    assert {name: values[name] for name in expected} == pytest.approx(expected, abs=0.01)
    assert 0 < values["coherence"] < 1 and 0 < values["redundancy"] < 1
    order = Labeller(labeller).label_text(text)
    summary = Summariser("stas", model=str(toy_folder / "bert"), words=20).summarize(order, "all")
    assert 20 <= len(summary.text.split()) < 60 and all(line.text in text for line in summary.lines)
