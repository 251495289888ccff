"""The searched form of a text is the same in every script, scheme and edition."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from indic_transliteration.sanscript import transliterate

from sandarbha.retrieval.collection.documents import Document
from sandarbha.retrieval.collection.verses import Passage
from sandarbha.text.phonetic_keys import phonetic_key
from tests.retrieval.helpers import FABLE, read_collection, sanskrit_words


def keys(text, scheme=None):
    return [phonetic_key(plain) for plain in Document("", "", [Passage(text)], scheme).plain_texts("sa")]


@given(st.lists(sanskrit_words, min_size=1, max_size=8).map(" ".join))
def test_a_verse_has_the_same_keys_in_every_script_and_scheme(verse):
    expected = keys(verse)
    assert expected[0]
    for script in ("kannada", "telugu", "malayalam", "gujarati", "oriya", "grantha"):
        assert keys(transliterate(verse, "devanagari", script)) == expected, script
    for scheme, read_as in {"iast": "iast", "iso": "iast", "hk": "hk", "itrans": "itrans", "slp1": "slp1"}.items():
        assert keys(transliterate(verse, "devanagari", scheme), read_as) == expected, scheme


@pytest.mark.parametrize(
    ("spelling", "variant"),
    [("रामः", "राम:"), ("गङ्गा", "गंगा"), ("हंसोऽरुणिः", "हंसो ऽरुणिः"), ("नारदश्च", "नारदश् च"), ("वनम् ।", "वनं")],
)
def test_editions_spell_one_key(spelling, variant):
    assert keys(spelling) == keys(variant)


def test_keys_keep_sanskrits_distinctions():
    assert len({keys(word)[0] for word in "शर सर षर सार कल खल काल कलः कलं तल टल".split()}) == 11


def test_scripts_may_be_mixed_in_a_folder_and_in_a_document(tmp_path):
    (tmp_path / "a.txt").write_text(f"{FABLE}rāmo rājā // 5 //")
    (tmp_path / "b.txt").write_text("rāmo rājā // 1 //\nವನಂ ॥ 2 ॥")
    a, b = (document.plain_texts("sa") for document in read_collection(tmp_path, scheme="hk"))
    assert (a[-1], b) == ("रामो राजा", ["रामो राजा", "वनं"])
