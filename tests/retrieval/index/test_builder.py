"""Building an index, adding to it, and moving it or its model."""

import json
import shutil

import pytest
from indic_transliteration.sanscript import transliterate

from sandarbha import UserError
from sandarbha.retrieval import IndexSettings, train_lexicon
from sandarbha.workflows import build_index, open_index
from tests.retrieval.helpers import FABLES, PAIRS, QUESTIONS, index_texts
from tests.retrieval.toy_collection import IDS, best_ids, build_toy_index
from tests.support import toy


def test_a_work_in_one_file_ranks_as_it_does_in_chapters(tmp_path, lexicon):
    chapters = [(FABLES / f"{name}.txt").read_text() for name in ("lion-and-hare", "doves-and-net")]
    verses = [[line.partition("॥")[0] for line in chapter.splitlines()] for chapter in chapters]
    whole = "\n".join(
        f"{transliterate(verse, 'devanagari', 'iast')} // Pt_01.{chapter:02}.{number:03} //"
        for chapter, lines in enumerate(verses, 1)
        for number, verse in enumerate(lines, 1)
    )
    in_chapters = index_texts(
        tmp_path / "a", dict(zip(("Pt_01.01", "Pt_01.02"), chapters, strict=True)), lexicon=lexicon
    )
    in_one_file = index_texts(tmp_path / "b", {"whole": whole}, lexicon=lexicon)
    for query in ("Who lives in the forest?", "a net in the well", "सिंहः कूपस्य जले"):
        assert in_one_file.rank(query) == in_chapters.rank(query)
    assert in_one_file.search("सिंहः कूपस्य जले")[0].verses[0].reference == "Pt_01.01.004"


def test_adding_gives_what_one_build_does(tmp_path, fables, lexicon):
    first, *others = sorted(FABLES.iterdir())
    build_index(first, tmp_path / "index", IndexSettings(lexicon=lexicon))
    for _ in range(2):
        assert build_index(others, tmp_path / "index")["counts"]["documents"] == 5
    assert all(open_index(tmp_path / "index").rank(query) == open_index(fables).rank(query) for query in QUESTIONS)
    (tmp_path / first.name).write_text("वनं गच्छति")
    with pytest.raises(UserError, match="has the id 'crow-and-pot'"):
        build_index(tmp_path / first.name, tmp_path / "index")
    assert len(open_index(tmp_path / "index").ids) == 5


def test_a_source_is_read_again_as_it_was(tmp_path, lexicon):
    index_texts(tmp_path, {"a": "Patala 1\nरामः\nPatala 2\nसीता"}, lexicon=lexicon, split="^Patala")
    assert build_index(tmp_path / "texts", tmp_path / "index")["counts"]["documents"] == 2


def test_an_index_needs_nothing_outside_its_folder(tmp_path, fables, bucket, private_cache):
    train_lexicon(PAIRS, bucket("lexicon"))
    build_index(FABLES, bucket("index"), IndexSettings(lexicon=bucket("lexicon")))
    for folder in (bucket("index"), shutil.copytree(fables, tmp_path / "moved")):
        assert open_index(folder).rank("a net") == open_index(fables).rank("a net")
    assert "hush" not in json.dumps(open_index(bucket("index")).manifest)


def test_with_nothing_to_search_by_the_commands_are_named(tmp_path):
    process = toy.run("index", "build", FABLES, "--out", tmp_path / "index")
    assert (process.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "data get itihasa" in process.stderr and "lexicon train" in process.stderr


@pytest.mark.usefixtures("convert_in_process")
def test_an_index_takes_its_own_model_wherever_it_is_and_no_other(tmp_path, model, dense_index):
    from safetensors.torch import load_file, save_file

    index, moved = shutil.copytree(dense_index, tmp_path / "index"), shutil.copytree(model, tmp_path / "moved")
    assert best_ids(open_index(index, models=[str(moved)])) == IDS
    weights = load_file(moved / "model.safetensors")
    save_file({name: -tensor for name, tensor in weights.items()}, moved / "model.safetensors")
    with pytest.raises(UserError, match=r"was built with the model .*toy, not .*moved"):
        open_index(index, models=[str(moved)])
    with pytest.raises(UserError, match="was built with the model"):
        build_toy_index(tmp_path, models=[str(moved)])
