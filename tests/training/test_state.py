"""Keeping track of the best steps."""

import pytest

from sandarbha.training.state import RunState, with_mean


@pytest.mark.parametrize(
    ("per_group", "best_steps"), [(True, {"kn": 1, "te": 3, "all": 2}), (False, {"kn": 2, "te": 2, "all": 2})]
)
def test_the_best_step_of_each_group(per_group, best_steps):
    state = RunState()
    for state.step, (kn, te) in enumerate([(30, 0), (29, 20), (10, 21), (10, 20)], 1):
        state.update_best(with_mean({"kn": {"bleu": kn, "loss": 1}, "te": {"bleu": te, "loss": 1}}), "bleu", per_group)
    assert {group: best["step"] for group, best in state.best.items()} == best_steps
    assert state.stale_evaluations == 4 - max(best_steps.values())
