"""The choice of precision."""

import pytest

from sandarbha.training.engine import choose_precision


@pytest.mark.parametrize(
    ("capability", "model_type", "precision"),
    [(None, "mbart", "float32"), ((7, 5), "mbart", "float16"), ((7, 5), "t5", "float32"), ((9, 0), "t5", "bfloat16")],
)
def test_precision_follows_the_device(capability, model_type, precision):
    assert choose_precision("auto", capability, model_type) == precision
