"""Converting an encoder, when that fails."""

import os

import pytest

from sandarbha import UserError
from sandarbha.models import convert
from sandarbha.models.encoder import choose_precision
from sandarbha.models.hub import find_model


def test_a_folder_that_is_no_model_does_not_convert(tmp_path):
    with pytest.raises((ValueError, OSError), match=r"config\.json"):
        convert._convert(find_model(str(tmp_path)), tmp_path / "converted")


def test_a_failed_conversion_is_refused_with_its_cause_and_not_cached(tmp_path, private_cache, monkeypatch):
    # The converting process fails at its first heavy import, which spares it ten seconds of loading torch.
    (tmp_path / "ctranslate2.py").write_text("raise ValueError('the cause')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path) + os.pathsep + os.environ.get("PYTHONPATH", ""))
    (tmp_path / "model").mkdir()
    model = find_model(str(tmp_path / "model"))
    with pytest.raises(UserError, match=r"does not load in sentence-transformers \(ValueError: the cause\)"):
        choose_precision(model, gpu=False)
    assert not convert.is_converted(model)
