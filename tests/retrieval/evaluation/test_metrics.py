"""The ranking metrics, against the ir-measures library."""

import random

import ir_measures
import pytest

from sandarbha.retrieval import evaluate_runs


def test_metrics_agree_with_ir_measures(tmp_path):
    rng, run, qrels = random.Random(0), tmp_path / "a.run", tmp_path / "qrels"
    lines = (f"q{q} Q0 d{d} 0 {rng.randrange(8)} tag" for q in range(60) for d in rng.sample(range(30), q % 20))
    run.write_text("\n".join(lines))
    judged = [(q, d, n) for q in range(60) for n, d in enumerate(rng.sample(range(30), 2 + q % 14))]
    qrels.write_text("\n".join(f"q{q} 0 d{d} {n % 4}" for q, d, n in judged))
    scores = evaluate_runs([run], qrels)
    assert len(scores) == 16
    for score in scores:
        measure = ir_measures.parse_measure(score.metric.replace("Recall", "R").replace("Precision", "P"))
        expected = measure.calc_aggregate(ir_measures.read_trec_qrels(str(qrels)), ir_measures.read_trec_run(str(run)))
        assert score.value == pytest.approx(100 * expected) and score.low < score.value < score.high
