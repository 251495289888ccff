import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandarbha import UserError
from sandarbha.text.language_detection import language_mismatch
from sandarbha.text.languages import get_language
from sandarbha.text.normalisation import LineJoiner, clean, match_key, word_spans, words
from sandarbha.text.scripts import BLOCKS, count_letters, from_devanagari, is_malformed, to_devanagari
from sandarbha.text.sentences import sentence_spans, split_sentences
from typeset import marked_lines

PIECES = [*"aZ9 .,!?।॥|\"')\n-:", "Rs", "ಕ", "್", "ಾ", "ன்", "ൻ", "\u200c", "\u200d", "राम", "१", "\u095b"]
MIXED = st.lists(st.sampled_from(PIECES)).map("".join)


@pytest.mark.parametrize(("text", "count"), [("रामो राजा", 2), ("தமிழ் மொழி", 2), ("కాంటాక్ట్\u200cలలో", 1)])
def test_words_are_whole(text, count):
    assert [text[start:end] for start, end in word_spans(text)] == text.split()
    assert len(words(text)) == count


@pytest.mark.parametrize(("one", "other"), [("അവൻ", "അവന്\u200d"), ("\u095b", "\u091c\u093c"), ("Lake!", "lake")])
def test_spellings_share_a_key_and_offsets_slice_the_original(one, other):
    assert match_key(one) == match_key(other) != ""
    text = f"{other} x"
    assert [text[start:end] for start, end in word_spans(text)] == [other, "x"]


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("பெயர்: ராம்", "பெயர்: ராம்"),
        ("కాంటాక్ట్\u200cలలో", "కాంటాక్ట్\u200cలలో"),
        ("Wait ,  what??\n Yes", "Wait, what? Yes"),
        ("Contents . . . . . . . 12", "Contents 12"),
        ("See https: //pib.gov.in and www. india.gov.in", "See https://pib.gov.in and www.india.gov.in"),
        ("ﬁeld\u00adwork", "fieldwork"),
    ],
)
def test_clean(text, cleaned):
    assert clean(text) == cleaned


def test_a_documents_own_words_tell_hyphens_apart():
    lines = ["The govern-", "ment is well-", "known. A well-known government."]
    assert LineJoiner(lines).join(lines) == "The government is well-known. A well-known government."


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
def test_sentences(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@given(MIXED)
def test_splitting_loses_nothing_but_space(text):
    spans = sentence_spans(text)
    assert "".join("".join(text[start:end].split()) for start, end in spans) == "".join(text.split())
    assert all(start < end for start, end in spans)


@given(MIXED)
def test_cleaning_keeps_every_word(text):
    assert match_key(clean(text)) == match_key(text)


@pytest.mark.parametrize(
    ("text", "script", "back"),
    [
        ("ஶ்ரீ", "Tamil", "ஶ்ரீ"),
        ("അവൻ", "Malayalam", "അവൻ"),
        ("ಕನ್ನಡ ಭಾಷೆ", "Kannada", "ಕನ್ನಡ ಭಾಷೆ"),
        ("அவர் धर्म என்றார்", "Tamil", "அவர் தர்ம என்றார்"),
    ],
)
def test_script_round_trip(text, script, back):
    unified = to_devanagari(text, script)
    assert set(count_letters(unified)) == {"Devanagari"}
    assert from_devanagari(unified, script) == back


@pytest.mark.parametrize("script", BLOCKS)
def test_all_of_devanagari_maps_to_assigned_letters_of_one_script(script):
    mapped = from_devanagari(" ".join(map(chr, range(0x0905, 0x094E))), script)
    assert set(count_letters(mapped)) == {script}
    assert all(unicodedata.category(letter) != "Cn" for letter in mapped)


@pytest.mark.parametrize(("word", "bad"), [("ெமாழி", True), ("േകരളം", True), ("மொழி", False), ("AMಗಳು", False)])
def test_vowel_signs_in_drawing_order_are_malformed(word, bad):
    assert is_malformed(word) == bad


def test_languages():
    assert get_language(" KANNADA ") == get_language("kan") == get_language("kn")
    with pytest.raises(UserError, match="Use one of: en, kn"):
        get_language("xx")
    tamil = " ".join(text for _, text in marked_lines("ta"))
    assert language_mismatch(tamil, get_language("ta")) is None
    assert language_mismatch(tamil, get_language("te")) == "the Tamil script"
    assert language_mismatch("यह राम की किताब है और वह घर में है । " * 20, get_language("sa")) == "Hindi"
