"""The parts of training that need no workers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandarbha.files.parallel import ParallelRow
from sandarbha.models.hub import find_model
from sandarbha.models.seq2seq.checkpoint import open_checkpoint
from sandarbha.models.seq2seq.codec import Codec
from sandarbha.text.languages import get_direction
from sandarbha.training.engine import choose_precision
from sandarbha.training.schedule import BatchSchedule, worker_passes
from sandarbha.training.settings import TrainingSettings
from sandarbha.training.state import RunState, with_mean
from sandarbha.training.sweep import Sweep
from sandarbha.translation.training.pairs import PairMaker
from tests.support import tiny

SIZES = st.lists(st.integers(1, 300), min_size=1, max_size=120).map(np.array)


@given(SIZES, st.integers(1, 1000), st.integers(0, 50))
def test_a_plan_keeps_its_budget_has_every_example_once_an_epoch_and_resumes(sizes, budget, done):
    plan = BatchSchedule(sizes, TrainingSettings(batch_tokens=budget, epochs=2))
    batches = [batch.tolist() for batch in plan.batches(0)]
    assert len(batches) == plan.steps
    for epoch in (batches[: plan.epoch_steps], batches[plan.epoch_steps :]):
        assert sorted(index for batch in epoch for index in batch) == list(range(len(sizes)))
    assert all(len(batch) == 1 or len(batch) * sizes[batch].max() <= budget for batch in batches)
    assert [batch.tolist() for batch in plan.batches(done)] == batches[done:]


@given(st.integers(1, 101), st.integers(1, 5), st.integers(1, 4))
def test_every_worker_makes_as_many_passes(count, workers, passes):
    shares = [worker_passes(np.arange(count), rank, workers, passes) for rank in range(workers)]
    assert {len(own) for own in shares} == {passes}
    assert sorted(np.concatenate([part for own in shares for part in own])) == list(range(count))


def test_the_rate_warms_up_and_decays():
    plan = BatchSchedule(np.array([5]), TrainingSettings(max_steps=6, warmup_steps=2, learning_rate=8))
    assert [plan.learning_rate(done) for done in range(6)] == [4, 8, 8, 6, 4, 2]


@pytest.mark.parametrize(
    ("capability", "kind", "precision"),
    [(None, "mbart", "float32"), ((7, 5), "mbart", "float16"), ((7, 5), "t5", "float32"), ((9, 0), "t5", "bfloat16")],
)
def test_precision_follows_the_device(capability, kind, precision):
    assert choose_precision("auto", capability, kind) == precision


@pytest.mark.parametrize(
    ("per_group", "best"), [(True, {"kn": 1, "te": 3, "all": 2}), (False, {"kn": 2, "te": 2, "all": 2})]
)
def test_the_best_step_of_each_group(per_group, best):
    state = RunState()
    for state.step, (kn, te) in enumerate([(30, 0), (29, 20), (10, 21), (10, 20)], 1):
        state.record(with_mean({"kn": {"bleu": kn, "loss": 1}, "te": {"bleu": te, "loss": 1}}), "bleu", per_group)
    assert {group: own["step"] for group, own in state.best.items()} == best
    assert state.stale_evaluations == 4 - max(best.values())


def test_a_wider_sweep_keeps_its_trials():
    axes = dict(grid={"strategy": ["bi", "fs"]}, sample={"training.learning_rate": dict(low=1e-5, high=1e-3, log=True)})
    few, more = Sweep(samples=2, **axes).trials(), Sweep(samples=5, **axes).trials()
    assert (len(few), len(more)) == (4, 10) and few.keys() < more.keys()
    assert all(1e-5 <= own["training.learning_rate"] <= 1e-3 for own in more.values())


def test_long_pairs_are_split_at_aligned_sentences_or_dropped_and_counted(base):
    direction = get_direction("en-kn")
    codec = Codec(open_checkpoint(find_model(base)), direction)
    maker, sentences = PairMaker(codec, direction, 40, splits_long=True), tiny.rows(12)
    texts = {code: " ".join(row[code] for row in sentences) for code in ("en", "kn")}
    examples = maker.examples(ParallelRow(texts, "dev"))
    assert " ".join(example["reference"] for example in examples) == texts["kn"]
    for example in examples:
        assert max(len(example["source"]), len(example["target"])) <= 40
        assert codec.text(example["source"]).count(".") == example["reference"].count(".")
    unequal = texts | {"kn": texts["kn"].replace(".", ",", 1)}
    assert maker.examples(ParallelRow(unequal, "dev")) == []
    assert +maker.counts == {"over-long pairs split": 1, "over-long pairs dropped": 1, "dev": len(examples)}
    apart = maker.examples(ParallelRow(texts, "dev", None, sentences[::5]))
    assert [example["reference"] for example in apart] == [row["kn"] for row in sentences[::5]]
    assert maker.counts["split pairs that lost unaligned sentences"] == 1
