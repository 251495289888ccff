"""Expanding a sweep into trials."""

from sandarbha.training.sweep import Sweep


def test_a_wider_sweep_keeps_its_trials():
    axes = dict(grid={"strategy": ["bi", "fs"]}, sample={"training.learning_rate": dict(low=1e-5, high=1e-3, log=True)})
    few, more = Sweep(samples=2, **axes).trials(), Sweep(samples=5, **axes).trials()
    assert (len(few), len(more)) == (4, 10) and few.keys() < more.keys()
    assert all(1e-5 <= trial["training.learning_rate"] <= 1e-3 for trial in more.values())
