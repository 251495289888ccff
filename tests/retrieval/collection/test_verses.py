"""Splitting a text into verses."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandarbha.retrieval.collection.verses import MAX_PASSAGE_CHARACTERS, clean_lines, split_verses
from tests.retrieval.helpers import sanskrit_words


@pytest.mark.parametrize(
    ("text", "references"),
    [
        ("रामो राजा ।\nसीता राज्ञी ॥ १ ॥\nवनं गतौ ॥२॥", ["1", "2"]),
        ("रामो राजा —1.1.3— वनं गतौ —1.1.4—", ["1.1.3", "1.1.4"]),
        ("rāmo rājā /\nsītā rājñī // Ram_1.2.3 //\nvanaṃ gatau // Ram_1.2.4 //", ["Ram_1.2.3", "Ram_1.2.4"]),
        ("1.1a rāmo rājā\n1.1c sītā rājñī\n1.2a vanaṃ gatau", ["1.1", "1.2"]),
        ("BhP_1.1.1\nrāmo rājā /\nsītā rājñī //\nBhP_1.1.2\nvanaṃ gatau //", ["BhP_1.1.1", "BhP_1.1.2"]),
        ("रामो राजा ॥२-१॥\nवनं गतौ ॥२-२॥", ["2.1", "2.2"]),
        ("रामो राजा ॥१॥\nवनं गतौ ॥२-३॥", ["1", "2"]),
        ("rāmo rājā || BhG 1.1 ||\nvanaṃ gatau || BhG 1.2 ||", ["BhG_1.1", "BhG_1.2"]),
        ("Manu1.1a/ rāmo rājā /\nManu1.1c/ sītā rājñī //\nManu1.2a/ vanaṃ gatau", ["Manu_1.1", "Manu_1.2"]),
        ("01002001a rāmo rājā\n01002001c sītā rājñī\n01002002a vanaṃ gatau", ["01.002.001", "01.002.002"]),
        ("रामो राजा\nवनं गतौ", ["", ""]),
    ],
)
def test_verse_marks_are_kept_for_citing(text, references):
    verses = split_verses(clean_lines(text))
    assert [verse.reference for verse in verses] == references
    assert not any(letter.isdigit() for verse in verses for letter in verse.text)


@given(st.lists(st.one_of(sanskrit_words, st.sampled_from(["।", "॥", "॥ १ ॥", "\n", "||", "क" * 700])), max_size=200))
def test_cutting_into_passages_loses_no_letter(parts):
    passages = split_verses(clean_lines(text := " ".join(parts)))
    assert [*filter(str.isalpha, "".join(passage.text for passage in passages))] == [*filter(str.isalpha, text)]
    assert all(len(passage.text) <= MAX_PASSAGE_CHARACTERS for passage in passages)
