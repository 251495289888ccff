"""The cache of files, records and folders."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pytest

from sandarbha import UserError
from sandarbha.files.cache import Cache, user_cache
from sandarbha.files.digest import digest
from sandarbha.files.location import Location


@dataclass
class Page:
    number: int
    words: list[str]


@pytest.fixture
def cache(tmp_path):
    return Cache(Location.of(tmp_path / "cache"), ".json")


def test_an_entry_is_computed_once(cache):
    assert "a" not in cache
    assert [cache.get_or_compute("a", compute) for compute in (lambda: b"first", pytest.fail)] == [b"first"] * 2
    assert "a" in cache


def test_keys_leave_out_unfinished_and_foreign_files(cache):
    assert cache.keys() == []
    for name in ("b.json", "pages/a.json", ".0f.partial", "._b.json", "notes.txt"):
        (cache.folder / name).write(b"")
    assert cache.keys() == ["b", "pages/a"]


def test_a_record_is_stored_as_json_and_damage_is_named(cache):
    cache.put_record("page", Page(1, ["ನದಿ"]))
    assert (cache.folder / "page.json").read_text() == '{"number":1,"words":["ನದಿ"]}'
    assert cache.get_record("page", Page) == Page(1, ["ನದಿ"])
    cache.file("page").write(b'{"number":')
    with pytest.raises(UserError, match=r"page\.json: is damaged"):
        cache.get_record("page", Page)


def test_a_folder_is_made_once_while_others_wait(tmp_path):
    cache, attempts = Cache(Location.of(tmp_path)), []

    def create(folder):
        attempts.append(folder)
        folder.mkdir()
        time.sleep(0.05)
        (folder / "weights").write_text("whole")

    def read_weights(_):
        return (cache.get_or_create_folder("model/int8", create) / "weights").read_text()

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(read_weights, range(3))) == ["whole"] * 3
    assert len(attempts) == 1


def test_a_folder_that_fails_half_way_is_not_kept(tmp_path):
    def create(folder):
        folder.mkdir()
        raise KeyError

    with pytest.raises(KeyError):
        Cache(Location.of(tmp_path)).get_or_create_folder("model", create)
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]


def test_the_users_cache_follows_xdg(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert user_cache("encoders").folder == Location.of(tmp_path / "sandarbha/encoders")


def test_a_numpy_float_from_a_callers_settings_can_be_part_of_a_key():
    assert digest(np.float64(0.6)) != digest(np.float64(0.7))


def test_finding_the_cache_imports_nothing_slow():
    program = "import sys, sandarbha.files.cache; print(*{'pydantic', 'ray', 'unittest.mock'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []
