"""Fusing several scorers."""

import numpy as np
import pytest

from sandarbha import UserError
from sandarbha.workflows import open_index
from tests.retrieval.toy_collection import CONTENT, IDS, LAST_SENTENCES, build_toy_index, write_collection
from tests.support import toy

pytestmark = pytest.mark.usefixtures("shared_ray")


def test_fusion_is_a_weighted_sum_of_z_scores(tmp_path, model):
    index = build_toy_index(tmp_path, models=[model], translations=write_collection(tmp_path / "en.jsonl", "en"))
    query = f"{LAST_SENTENCES[0]} " + " ".join(toy.sentence(raw[0][:1], "en") for raw in CONTENT)

    def scores(scorers):
        by_id = dict(open_index(index, scorers=scorers).rank(query))
        return np.array([by_id[name] for name in IDS])

    bm25, dense = ((raw - raw.mean()) / raw.std() for raw in (scores({"bm25": 1}), scores({"dense": 1})))
    assert scores({"bm25": 2, "dense": 0.5}) == pytest.approx(2 * bm25 + 0.5 * dense, abs=1e-4)
    with pytest.raises(UserError, match=r"no scorer 'psq'\. It has: names, bm25, rank-bm25, dense"):
        open_index(index, scorers={"psq": 1})
