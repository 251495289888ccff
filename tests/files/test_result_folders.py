"""Claiming a result folder, and its manifest."""

import pytest

from sandarbha import UserError
from sandarbha.files.location import Location
from sandarbha.files.result_folders import claim_folder, folder_kind, read_manifest, write_manifest


def test_a_foreign_or_busy_folder_is_refused(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(UserError, match="did not make it"), claim_folder(Location.of(tmp_path), "corpus"):
        pass
    folder = Location.of(tmp_path / "new")
    with claim_folder(folder, "corpus"), pytest.raises(UserError, match="another run"), claim_folder(folder, "corpus"):
        pass


def test_a_newer_format_is_refused(tmp_path):
    write_manifest(Location.of(tmp_path), {"kind": "corpus", "format_version": 2, "shards": {}})
    with pytest.raises(UserError, match="Upgrade"):
        read_manifest(Location.of(tmp_path), "corpus", 1)


def test_a_folder_keeps_its_kind_and_is_free_again_after_a_run(tmp_path):
    folder = Location.of(tmp_path)
    assert folder_kind(folder) is None
    for _ in range(2):
        with claim_folder(folder, "corpus"):
            assert folder_kind(folder) == "corpus"
    with pytest.raises(UserError, match="holds a corpus, not a model"), claim_folder(folder, "model"):
        pass
