"""Detecting the scheme of romanised Sanskrit."""

import pytest
from indic_transliteration.sanscript import transliterate

from sandarbha import UserError
from sandarbha.text.romanisation import from_roman, plausible_schemes
from tests.retrieval.helpers import FABLE, index_texts, read_collection


@pytest.mark.parametrize("scheme", ["iast", "hk", "itrans", "slp1"])
def test_schemes_are_told_apart(scheme):
    assert plausible_schemes(transliterate(FABLE, "devanagari", scheme)) == [scheme]


@pytest.mark.parametrize(
    ("text", "message"), [("tataH Sara iti", "ambiguous"), (transliterate(FABLE, "devanagari", "velthuis"), "not read")]
)
def test_a_scheme_is_not_guessed(tmp_path, text, message):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(UserError, match=rf"a\.txt.*{message}.*--scheme"):
        read_collection(tmp_path)
    assert read_collection(tmp_path, scheme="slp1")[0].scheme == "slp1"


@pytest.mark.parametrize(
    ("text", "scheme", "queries", "shown", "marked"),
    [
        ("çivaḥ kāçyāṃ vasati", None, "Shiva çivaḥ Çiva śiva", "शिवः काश्यां वसति", "शिवः"),
        ("índraḥ váne çéte", None, "Indra índraḥ", "इन्द्रः वने शेते", "इन्द्रः"),
        ("agním īḷe kḷptám", None, "Agni", "अग्निम् ईळे कॢप्तम्", "अग्निम्"),
        (r"i/ndraH vane^ so\maM piba/ti", "slp1", "so/maM so/ma soma", "इन्द्रः वने सोमं पिबति", "सोमं"),
        ("i/ndraH vane^ vasati", "slp1", "i/ndraH i/ndra i^ndra", "इन्द्रः वने वसति", "इन्द्रः"),
    ],
)
def test_older_letters_and_accents_are_read_in_texts_and_queries(
    tmp_path, lexicon, text, scheme, queries, shown, marked
):
    index = index_texts(tmp_path, {"a": text, "b": "काकः वदति"}, lexicon=lexicon, scheme=scheme)
    for query in queries.split():
        (verse,) = index.search(query, devanagari=True)[0].verses
        assert (verse.text, [verse.text[start:end] for start, end in verse.marks]) == (shown, [marked]), query
    assert [word.word for word in index.explain("crow/Shiva he/kaka")] == ["crow", "Shiva", "kaka"]


def test_accents_do_not_hide_slp1():
    text = transliterate(FABLE, "devanagari", "slp1").replace("an", "a/n").replace("e ", "e^ ")
    assert plausible_schemes(text) == ["slp1"]
    assert from_roman(text, "slp1") == from_roman(text.replace("/", "").replace("^", ""), "slp1")
