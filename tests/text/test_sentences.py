"""Splitting text into sentences."""

import pytest
from hypothesis import given

from sandarbha.text.sentences import sentence_spans, split_sentences
from tests.text.strategies import MIXED_TEXT


@pytest.mark.parametrize(
    "sentences",
    [
        ["M/s. Rao Ltd. paid Rs. 5,00,000 under Sec. 15A(b) of the Act.", "It appealed."],
        ["ಬೆಲೆ ರೂ. 500 ಆಗಿದೆ.", "ಇದು ದುಬಾರಿ."],
        ["A. P. J. Kalam spoke.", "எம். ஜி. ஆர். வந்தார்.", "ಡಾ. ಬಿ. ಆರ್. ಅಂಬೇಡ್ಕರ್ ಬಂದರು."],
        ["धर्मक्षेत्रे कुरुक्षेत्रे ॥ १ ॥", "सञ्जय उवाच ।"],
        ["राम घर गया |", "सीता आई |"],
        ['He said "Go."', "She left at 3.30 today."],
    ],
)
def test_abbreviations_initials_and_verse_numbers_do_not_end_a_sentence(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@given(MIXED_TEXT)
def test_splitting_loses_nothing_but_space(text):
    spans = sentence_spans(text)
    assert "".join("".join(text[start:end].split()) for start, end in spans) == "".join(text.split())
    assert all(start < end for start, end in spans)
