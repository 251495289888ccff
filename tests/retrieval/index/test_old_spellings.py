"""Sanskrit as older books print it, with the dot reph and doubled consonants, in new indexes and those of format 1."""

import shutil
from pathlib import Path

import pytest

from sandarbha.retrieval import IndexSettings
from sandarbha.text.phonetic_keys import phonetic_key
from sandarbha.workflows import build_index, open_index
from tests.retrieval.helpers import index_texts

RELEASED = Path(__file__).parents[2] / "released/format_1_doubled"
TORTOISES = {"doubled": ["कूर्म्मं"], "single": ["कूर्मः"]}


def marked_words(index, query, **options):
    hits = index.search(query, **options)
    words = {hit.id: [verse.text[start:end] for verse in hit.verses for start, end in verse.marks] for hit in hits}
    return {name: marked for name, marked in words.items() if marked}


@pytest.mark.parametrize(
    ("doubled", "single"),
    [("अर्द्ध", "अर्ध"), ("मूर्च्छा", "मूर्छा"), ("दुर्न्नय", "दुर्नय"), ("ಕೀರ್ತ್ತಿ", "कीर्ति"), ("গর্ব্ভ", "गर्भ"), ("സൎപ്പ", "सर्प")],
)
def test_a_consonant_doubled_after_r_has_the_key_of_a_single_one(doubled, single):
    assert phonetic_key(doubled) == phonetic_key(single)


def test_other_clusters_keep_their_letters():
    assert [phonetic_key(word) for word in ("सत्ता", "वर्त्म", "बुद्धि")] == ["sattA", "vartma", "budDi"]


def test_every_spelling_finds_every_print_alike(lexicon, tmp_path):
    texts = {"reph": "ജലേ കൂൎമ്മഃ വസതി", "iast": "tīre kūrmmaḥ śete", "plain": "वने कूर्मः चरति", "crow": "काकः वदति"}
    index = index_texts(tmp_path, texts, lexicon=lexicon)
    for query in ("कूर्म्मः", "കൂൎമഃ", "കൂർമ്മഃ", "kūrmmaḥ", "kUrmmaH"):
        assert index.rank(query) == index.rank("कूर्मः")
    assert marked_words(index, "Kurmma") == {"reph": ["കൂൎമ്മഃ"], "iast": ["kūrmmaḥ"], "plain": ["कूर्मः"]}
    assert marked_words(index, "कूर्मः", iast=True)["reph"] == ["kūrmmaḥ"]
    assert marked_words(index, "कूर्मः", devanagari=True)["reph"] == ["कूर्म्मः"]


@pytest.mark.parametrize("scorer", ["psq", "bm25"])
def test_a_format_1_index_finds_both_spellings(scorer):
    index = open_index(RELEASED / "index", scorers={scorer: 1})
    assert index.rank("कूर्म्म") == index.rank("कूर्म")
    assert marked_words(index, "कूर्म") == TORTOISES
    assert marked_words(index, "पर्वते") == {"doubled": ["पर्व्वते"], "single": ["पर्वते"]}  # after the dropped letters


def test_a_format_1_lexicon_still_knows_the_doubled_words_that_it_learnt(tmp_path):
    build_index(RELEASED / "texts", tmp_path / "new", IndexSettings(lexicon=str(RELEASED / "lexicon")))
    build_index([], shutil.copytree(tmp_path / "new", tmp_path / "rebuilt"), IndexSettings())
    for folder in (RELEASED / "index", tmp_path / "new", tmp_path / "rebuilt"):
        index = open_index(folder, scorers={"psq": 1})
        scores = dict(index.rank("tortoise"))
        assert scores["doubled"] > scores["single"] + 1
        if folder == RELEASED / "index":
            assert scores == pytest.approx({"doubled": 3.013, "single": 0.943}, abs=1e-3)  # as 0.1.0 gave
        assert marked_words(index, "कूर्म") == TORTOISES
