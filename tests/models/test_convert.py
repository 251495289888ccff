"""Converting an encoder, when that fails."""

import pytest

from sandarbha import UserError
from sandarbha.models import convert
from sandarbha.models.encoder import choose_precision
from sandarbha.models.hub import find_model


def test_a_folder_that_is_no_model_is_refused_with_the_cause_and_not_cached(tmp_path, private_cache):
    model = find_model(str(tmp_path))
    with pytest.raises(UserError, match=r"does not load in sentence-transformers \(.*config\.json"):
        choose_precision(model, gpu=False)
    assert not convert.is_converted(model)
