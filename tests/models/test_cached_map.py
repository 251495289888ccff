"""Caching a function's result for each text."""

import pyarrow.parquet as pq
import pytest

from sandarbha import UserError
from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.models import cached_map
from sandarbha.models.cached_map import CachedMap, text_batches


class InProcessStages:
    """One worker, with no Ray."""

    def map_with_model(self, label, load, items):
        return list(map(load(), items))


def shout(texts):
    if "bad" in texts:
        raise UserError("It failed.")
    return [text.upper() for text in texts]


@pytest.fixture
def results(tmp_path, monkeypatch):
    monkeypatch.setattr(cached_map, "require_shared_paths", lambda *_: None)
    return CachedMap(Location.of(tmp_path))


def test_each_batch_is_a_parquet_file_of_digests_and_results(results, tmp_path):
    assert results.missing(["a", "b", "a"]) == ["a", "b"]
    results.compute("Shouting", InProcessStages(), "model", lambda: shout, [["a", "b"]])
    keys = [digest("a"), digest("b")]
    assert pq.read_table(tmp_path / f"{digest(keys)}.parquet").to_pydict() == {"key": keys, "value": ["A", "B"]}
    assert results.missing(["b", "c"]) == ["c"]
    assert results.read(["b", "a", "b"]) == ["B", "A", "B"]


def test_a_failure_keeps_the_finished_batches_and_starts_no_more(results):
    with pytest.raises(UserError, match=r"It failed\. What was finished is kept"):
        results.compute("Shouting", InProcessStages(), "model", lambda: shout, [["a"], ["bad"], ["c"]])
    assert results.missing(["a", "bad", "c"]) == ["bad", "c"]


def test_batches_keep_within_both_limits():
    texts = ["a", "b", "c", "a long text", "d"]
    assert list(text_batches(texts, max_characters=6, max_texts=2)) == [["a", "b"], ["c"], ["a long text"], ["d"]]
