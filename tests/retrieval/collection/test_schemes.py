"""Detecting the scheme of romanised Sanskrit."""

import pytest
from indic_transliteration.sanscript import transliterate

from sandarbha import UserError
from sandarbha.text.romanisation import plausible_schemes
from tests.retrieval.helpers import FABLE, read_collection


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
