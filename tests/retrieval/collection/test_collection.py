"""Scripts, schemes, verses and the readers of a collection."""

import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from indic_transliteration.sanscript import transliterate

from sandarbha import UserError
from sandarbha.files.location import Location
from sandarbha.retrieval.collection.documents import Text
from sandarbha.retrieval.collection.reader import Reader
from sandarbha.retrieval.collection.verses import MAX_PASSAGE_CHARACTERS, Passage, lines_of, split_verses
from sandarbha.text.phonetic_keys import phonetic_key
from sandarbha.text.romanisation import plausible_schemes
from typeset import HERE

FABLE = (HERE / "sanskrit/fables/lion-and-hare.txt").read_text()
ONSETS = [*"कखगघचछजझटठडढणतथदधनपफबभमयरलवशषसह", *"क्ष ज्ञ त्र श्र ङ्ग ञ्च ण्ड न्त म्ब र्म ष्ण द्ध च्छ".split()]
VOWEL_SIGNS = ["", *"ािीुूृेैोौ"]
syllables = st.builds(str.__add__, st.sampled_from(ONSETS), st.sampled_from(VOWEL_SIGNS))
words = st.builds(
    lambda first, middle, last: first + "".join(middle) + last,
    st.sampled_from(["", "", *"अआइईउऊऋएऐओऔ"]),
    st.lists(syllables, min_size=1, max_size=5),
    st.sampled_from(["", "ं", "ः", "म्", "त्", "न्"]),
)


def keys(text, scheme=None):
    return [phonetic_key(own) for own in Text("", "", [Passage(text)], scheme).plain("sa")]


def read(place, **options):
    return Reader(**options).read(Location.of(place))


def shape(texts):
    return {text.id: [own.reference for own in text.passages] for text in texts}


@given(st.lists(words, min_size=1, max_size=8).map(" ".join))
def test_a_verse_has_the_same_keys_in_every_script_and_scheme(verse):
    expected = keys(verse)
    assert expected[0]
    for script in ("kannada", "telugu", "malayalam", "gujarati", "oriya", "grantha"):
        assert keys(transliterate(verse, "devanagari", script)) == expected, script
    for scheme, read_as in {"iast": "iast", "iso": "iast", "hk": "hk", "itrans": "itrans", "slp1": "slp1"}.items():
        assert keys(transliterate(verse, "devanagari", scheme), read_as) == expected, scheme


@pytest.mark.parametrize(
    ("one", "other"),
    [("रामः", "राम:"), ("गङ्गा", "गंगा"), ("हंसोऽरुणिः", "हंसो ऽरुणिः"), ("नारदश्च", "नारदश् च"), ("वनम् ।", "वनं")],
)
def test_editions_spell_one_key(one, other):
    assert keys(one) == keys(other)


def test_keys_keep_sanskrits_distinctions():
    assert len({keys(word)[0] for word in "शर सर षर सार कल खल काल कलः कलं तल टल".split()}) == 11


@pytest.mark.parametrize("scheme", ["iast", "hk", "itrans", "slp1"])
def test_schemes_are_told_apart(scheme):
    assert plausible_schemes(transliterate(FABLE, "devanagari", scheme)) == [scheme]


@pytest.mark.parametrize(
    ("text", "message"), [("tataH Sara iti", "ambiguous"), (transliterate(FABLE, "devanagari", "velthuis"), "not read")]
)
def test_a_scheme_is_not_guessed(tmp_path, text, message):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(UserError, match=rf"a\.txt.*{message}.*--scheme"):
        read(tmp_path)
    assert read(tmp_path, scheme="slp1")[0].scheme == "slp1"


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
    verses = split_verses(lines_of(text))
    assert [own.reference for own in verses] == references
    assert not any(letter.isdigit() for own in verses for letter in own.text)


@given(st.lists(st.one_of(words, st.sampled_from(["।", "॥", "॥ १ ॥", "\n", "||", "क" * 700])), max_size=200))
def test_cutting_into_passages_loses_no_letter(parts):
    passages = split_verses(lines_of(text := " ".join(parts)))
    assert [*filter(str.isalpha, "".join(own.text for own in passages))] == [*filter(str.isalpha, text)]
    assert all(len(own.text) <= MAX_PASSAGE_CHARACTERS for own in passages)


def test_a_whole_work_is_split_by_references_headings_or_a_pattern(tmp_path):
    verses = (f"rāmo rājā bhavati // BhP_04.0{chapter}.00{verse} //" for chapter in (8, 9) for verse in (1, 2))
    (file := tmp_path / "work.txt").write_text("This is the text of the edition by someone.\n" + "\n".join(verses))
    assert shape(read(file)) == {f"BhP_04.0{n}": [f"BhP_04.0{n}.001", f"BhP_04.0{n}.002"] for n in (8, 9)}
    file.write_text(f"अथ प्रथमोऽध्यायः\n{FABLE}अथ द्वितीयोऽध्यायः\n{FABLE}")
    assert shape(read(file)) == {"work_1": [*"1234"], "work_2": [*"1234"]}
    file.write_text("".join(f"# Book {book}\n## Chapter {n}\n{FABLE}" for book in (1, 2) for n in (5, 6)))
    assert list(shape(read(file))) == ["work_1.5", "work_1.6", "work_2.5", "work_2.6"]
    file.write_text("rāmo rājā // R_1.1 //\niti prathamo 'dhyāyaḥ\nvanaṃ gatau // R_2.1 //")
    assert shape(read(file)) == {"R_1": ["R_1.1", ""], "R_2": ["R_2.1"]}
    file.write_text(f"== katha 7\n{FABLE}== katha 9\n{FABLE}")
    assert list(shape(read(file, split=r"^== katha (\d+)"))) == ["work_7", "work_9"]
    with pytest.raises(UserError, match="not a pattern"):
        read(file, split="(")


def test_scripts_may_be_mixed_in_a_folder_and_in_a_document(tmp_path):
    (tmp_path / "a.txt").write_text(f"{FABLE}rāmo rājā // 5 //")
    (tmp_path / "b.txt").write_text("rāmo rājā // 1 //\nವನಂ ॥ 2 ॥")
    a, b = (own.plain("sa") for own in read(tmp_path, scheme="hk"))
    assert (a[-1], b) == ("रामो राजा", ["रामो राजा", "वनं"])


def test_tables_of_documents_verses_and_pairs(tmp_path):
    (tmp_path / "corpus.jsonl").write_text(json.dumps({"_id": 1.1, "title": "Lion", "text": FABLE}))
    (tmp_path / "queries.jsonl").write_text(json.dumps({"_id": "q", "text": "lion"}))
    assert shape(read(tmp_path)) == {"1.1": [*"1234"]}
    (file := tmp_path / "a.csv").write_text(
        "\ufeffMy verses\n\nChapter;Verse;Sanskrit\n1;1;रामः\n;;\n1;2;सीता\n2;1;वनम्"
    )
    assert shape(read(file)) == {"1": ["1", "2"], "2": ["1"]}
    with file.open("w") as stream:
        csv.writer(stream).writerows([("query", "body", "label"), ("a", FABLE, 1), ("b", FABLE, 0), ("b", "वनम्", 1)])
    assert [len(own.passages) for own in read(file, columns={"text": "Body"})] == [4, 1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,रामः\n1,सीता", "two documents with the id '1'"),
        ("a.csv", "id,text\n1,रामः\n,सीता", "row 3: has no id"),
        ("a.csv", "chapter,verse,text\n1,1,रामः\n2,1,सीता\n1,1,वनम्", "row 4: has verse 1 of chapter 1 again"),
        ("a.csv", "id,body\n1,रामः", "no header row"),
        ("a.jsonl", '{"text": "रामः"}\n[', "line 2"),
        ("a.txt", "॥ १ ॥", "holds no text"),
        ("a.docx", "", "not of a kind"),
    ],
)
def test_bad_collections_are_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(UserError, match=message):
        read(tmp_path / name)
