"""The stored gains, and what else moves a chapter up."""

import numpy as np

from sandarbha.retrieval import IndexSettings
from sandarbha.retrieval.scorers import psq
from sandarbha.workflows import build_index, open_index
from tests.retrieval.helpers import FABLES, QUESTIONS, index_texts


def test_scores_do_not_depend_on_the_size_of_blocks(fables, lexicon, tmp_path, monkeypatch):
    for name, size in (("_BLOCK_PASSAGES", 5), ("_CHUNK_CELLS", 1), ("_MIN_CHUNK_PASSAGES", 2)):
        monkeypatch.setattr(psq, name, size)
    build_index(FABLES, tmp_path / "index", IndexSettings(lexicon=lexicon))
    assert np.load(next(tmp_path.glob("index/versions/*/psq/table.npy"))).shape[0] > 2
    whole, in_blocks = open_index(fables), open_index(tmp_path / "index")
    for question in QUESTIONS:
        assert in_blocks.search(question) == whole.search(question)


def test_words_in_nearby_verses_beat_words_far_apart(lexicon, tmp_path):
    lion, net, filler = "सिंहः वसति स्म", "जालम् अच्छिनत्", ["कूर्मः अपतत्"] * 12
    texts = {"far": [lion, *filler, net], "near": [*filler[:6], lion, filler[0], net, *filler[:5]], "none": filler * 3}
    index = index_texts(tmp_path, {name: "\n".join(lines) for name, lines in texts.items()}, lexicon=lexicon)
    assert [name for name, _ in index.rank("the lion and the net")][:2] == ["near", "far"]


def test_a_chapter_gains_from_the_next_one_only_in_its_own_book(lexicon, tmp_path):
    lion, net = "सिंहः वसति स्म", "जालम् अच्छिनत्"
    texts = {"1.1": lion, "1.2": "कूर्मः अपतत्", "2.1": lion, "2.2": net, "2.4": lion, "3.3": lion}
    scores = dict(index_texts(tmp_path, texts, lexicon=lexicon).rank("the lion and the net"))
    assert scores["2.1"] > scores["1.1"] == scores["2.4"] == scores["3.3"]
    assert "1.2" not in scores
