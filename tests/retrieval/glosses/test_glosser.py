"""Parting and glossing words, by a lexicon of short made-up sentences."""

from itertools import combinations

import pyarrow.parquet as pq
import pytest
from hypothesis import given

from sandarbha.retrieval import train_lexicon
from sandarbha.retrieval.glosses.glosser import Glosser
from sandarbha.retrieval.lexicon.table import LEXICON_FORMAT, TERMS_FILE, Lexicon
from sandarbha.text.romanisation import from_roman, is_roman
from tests.retrieval.helpers import sanskrit_words

WORDS = {
    "nagaraṃ": "city",
    "parvataḥ": "mountains",
    "īśvaraḥ": "lord",
    "udakaṃ": "water",
    "kamalaṃ": "lotus",
    "saṅgrāmaḥ": "battle",
    "gacchati": "walks",
    "arjunaḥ": "Arjuna",
    "bhūmiḥ": "earth",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("glosses")
    rows = [(" ".join(three), "the " + " ".join(map(WORDS.get, three))) for three in combinations(WORDS, 3)]
    (folder / "pairs.tsv").write_text("\n".join(["sa\ten", *map("\t".join, rows)]))
    train_lexicon(folder / "pairs.tsv", folder / "lexicon")
    return next((folder / "lexicon" / "versions").iterdir())


@pytest.fixture(scope="module")
def glosser(folder):
    return Glosser(Lexicon(folder, LEXICON_FORMAT), "sa")


def gloss(glosser, word):
    (parts,) = glosser.gloss([from_roman(word, "iast") if is_roman(word) else word])
    return " + ".join(f"{part.text}={part.english}" for part in parts)


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("nagaram", "nagaraṃ=city"),  # the word, and not its stem
        ("arjunaḥ", "arjunaḥ=Arjuna"),
        ("tato", "tataḥ=then"),
        ("kamalanagaram", "kamala=lotus + nagaraṃ=city"),
        ("parvateśvaraḥ", "parvata=mountains + īśvaraḥ=lord"),
        ("kamalodakam", "kamala=lotus + udakaṃ=water"),
        ("nagaramarjunaḥ", "nagaraṃ=city + arjunaḥ=Arjuna"),
        ("saṅgrāmaśca", "saṅgrāmaḥ=battle + ca=and"),
        ("gacchatyeva", "gacchati=walks + eva=indeed"),
        ("parvato'pi", "parvato=mountains + api=also"),
        ("पर्वत:गच्छति", "parvataḥ=mountains + gacchati=walks"),  # two lines run together, with a colon for the visarga
        ("ḍhuṇḍhijhoṣa", "ḍhuṇḍhijhoṣa="),
        ("१२", ""),
    ],
)
def test_words_are_parted_and_glossed(glosser, word, expected):
    assert gloss(glosser, word) == expected


@given(sanskrit_words, sanskrit_words)
def test_any_word_is_glossed_alike_alone_and_among_others(folder, first, second):
    def new_glosser():
        return Glosser(Lexicon(folder, LEXICON_FORMAT), "sa")

    (alone,) = new_glosser().gloss([first + second])
    assert alone and new_glosser().gloss([second, first + second, first])[1] == alone


def test_a_lexicon_without_words_has_its_stems_mended(folder, tmp_path):
    for file in folder.iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes())
    pq.write_table(pq.read_table(folder / TERMS_FILE).drop_columns("word"), tmp_path / TERMS_FILE)
    glosser = Glosser(Lexicon(tmp_path, LEXICON_FORMAT), "sa")
    assert [gloss(glosser, word) for word in ("nagaraṃ", "saṅgrāmaḥ")] == ["nagaraṃ=city", "saṅgrāmaḥ=battle"]


def test_other_languages_are_glossed_word_by_word(folder):
    glosser = Glosser(Lexicon(folder, LEXICON_FORMAT), "hi")
    assert [gloss(glosser, word) for word in ("नगर", "न")] == ["nagara=city", "na="]
    assert "+" not in gloss(glosser, "कमलनगर")
