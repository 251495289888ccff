"""Building an index again: what its readers and its sources see."""

import errno
import shutil

import numpy as np
import pytest

from sandarbha import UserError
from sandarbha.retrieval import IndexSettings, train_lexicon
from sandarbha.workflows import build_index, open_index
from tests.retrieval.helpers import PAIRS, index_texts
from tests.retrieval.toy_collection import best_ids

TEXTS = {"net": "The mouse cut the net.", "pot": "The crow dropped stones in the pot."}


def test_an_open_index_outlives_a_rebuild(tmp_path):
    opened = index_texts(tmp_path, TEXTS, language="en")
    (tmp_path / "texts/net.txt").unlink()
    build_index(tmp_path / "texts", tmp_path / "index")
    assert [hit.id for hit in opened.search("mouse")] == ["net"]
    assert open_index(tmp_path / "index").ids == ["pot"]


def test_the_vectors_of_an_open_index_outlive_its_folder(dense_index, tmp_path):
    shutil.copytree(dense_index, tmp_path / "index")
    opened = open_index(tmp_path / "index")
    shutil.rmtree(tmp_path / "index")
    assert best_ids(opened) == best_ids(open_index(dense_index))


def test_a_file_that_was_indexed_alone_goes_when_its_folder_no_longer_has_it(tmp_path):
    index_texts(tmp_path, TEXTS, language="en")
    (alone := tmp_path / "texts/well.txt").write_text("The lion looked into the well.")
    build_index(alone, tmp_path / "index")
    alone.unlink()
    build_index(tmp_path / "texts", tmp_path / "index")
    assert open_index(tmp_path / "index").ids == ["net", "pot"]


@pytest.mark.parametrize(("name", "column"), [("queries.csv", "text"), ("tales.csv", "tale"), ("more/.a.csv", "text")])
def test_a_source_that_its_folder_passes_over_stays(tmp_path, name, column):
    index_texts(tmp_path, TEXTS, language="en")
    (alone := tmp_path / "texts" / name).parent.mkdir(exist_ok=True)
    alone.write_text(f"id,{column}\nwell,The lion looked into the well.")
    build_index(alone, tmp_path / "index", IndexSettings(columns={"text": column}))
    build_index(tmp_path / "texts", tmp_path / "index")
    assert sorted(open_index(tmp_path / "index").ids) == ["net", "pot", "well"]


@pytest.mark.parametrize(("suffix", "header"), [(".txt", ""), (".csv", "text\n")])
def test_too_much_text_in_all_the_sources_is_refused_before_any_is_parsed(tmp_path, monkeypatch, suffix, header):
    for name, text in TEXTS.items():
        (tmp_path / f"{name}{suffix}").write_text(header + text)
    monkeypatch.setattr("sandarbha.retrieval.index.builder.MAX_CHARACTERS", max(map(len, TEXTS.values())))
    monkeypatch.delattr("sandarbha.retrieval.collection.reader.clean_lines")
    with pytest.raises(UserError, match="over its limit of 35 characters"):
        build_index(list(tmp_path.iterdir()), tmp_path / "index", IndexSettings(language="en"))


def test_a_renamed_and_edited_source_is_told_the_cure(tmp_path):
    index_texts(tmp_path, TEXTS, language="en")
    ((tmp_path / "texts").rename(tmp_path / "renamed") / "net.txt").write_text("The rat cut the net.")
    with pytest.raises(UserError, match="give --fresh"):
        build_index(tmp_path / "renamed", tmp_path / "index")
    assert build_index(tmp_path / "renamed", tmp_path / "index", IndexSettings(language="en", fresh=True))


def test_a_translation_that_an_index_cannot_use_is_named(fables, caplog):
    open_index(fables).rank("crow", translation="काकः")
    assert "the query's translation is not used" in caplog.text


def test_a_full_disk_gets_a_message_and_leaves_no_files(tmp_path, monkeypatch):
    def fail(file, *_, **__):
        file.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "save", fail)
    for build in (
        lambda: index_texts(tmp_path, TEXTS, language="en"),
        lambda: train_lexicon(PAIRS, tmp_path / "lexicon"),
    ):
        with pytest.raises(UserError, match=r"cannot be written \(No space left on device\)"):
            build()
    assert list(tmp_path.glob("*/versions/*")) == []


def test_a_disk_that_fills_as_the_lexicon_is_copied_gets_one_line(tmp_path, lexicon, monkeypatch):
    def fail(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "copyfile", fail)
    monkeypatch.setattr(shutil, "copyfileobj", fail)
    with pytest.raises(UserError, match=r"cannot be written \(No space left on device\)"):
        index_texts(tmp_path, {"a": "रामो राजा"}, lexicon=lexicon)
