"""Opening a place by its reference, reading order, books and citations."""

import json

import pytest

from sandarbha.retrieval import IndexSettings, QueryError
from sandarbha.workflows import build_index, open_index
from tests.retrieval.helpers import index_texts

VERSE = "काकः जलम् अपश्यत्"
NET = "मूषकः जालम् अच्छिनत्"


def chapter(*numbers, text=VERSE):
    return "\n".join(f"{text} ॥ {number} ॥" for number in numbers)


@pytest.fixture(scope="module")
def purana(lexicon, tmp_path_factory):
    """Chapters in the order that a listing of files gives, some with the faults of real editions."""
    texts = {
        "10.1": chapter(1, 2, text=NET),
        "4.10": f"{chapter(1)}\n{NET} ॥\n{chapter(2, 3, 1)}",  # a verse with no number, and numbers that start again
        "4.8": chapter(*range(1, 16)),
        "4.9": f"{chapter(1, '२-३', 4, text=NET)}\n{NET} {NET} ॥ ५-६ ॥",
    }
    folder = tmp_path_factory.mktemp("purana")
    rows = ({"id": name, "title": f"Kaka Purana {name}", "text": text} for name, text in texts.items())
    (folder / "texts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    build_index(folder / "texts.jsonl", folder / "index", IndexSettings(lexicon=lexicon))
    return open_index(folder / "index")


@pytest.mark.parametrize(
    "reference",
    [
        *["4.8.12", "4:8:12", " 4 8 12", "4-8-12", "KP 4.8.12", "KP_04.08.012", "४.८.१२", "IV.8.12", "4.8 v. 12"],
        *["4.8@12", "Kaka Purana 4.8.12", "canto 4, chapter 8, verse 12", "KP 4.8 text 12", "(4.8.12-12)."],
        *["verse 12 of chapter 8 of canto 4", "Kaka Purana, Chapter 8, Verse 12, Book IV"],
    ],
)
def test_a_verse_is_found_however_its_reference_is_typed(purana, reference):
    (verse,) = purana.read(reference, context=0).verses
    assert (verse.position, verse.locator, verse.citation) == (11, "4.8.12", "Kaka Purana 4.8.12")
    (hit,) = purana.search(reference)
    assert (hit.id, hit.book, hit.weak, hit.verses) == ("4.8", "4", False, [verse])
    assert purana.explain(reference) == []


@pytest.mark.parametrize(
    ("reference", "context", "shown", "focus"),
    [
        ("4.8", 0, range(15), []),
        ("4.8.2", None, range(15), [1]),
        ("4.8.2", 3, range(5), [1]),
        ("4.8.12-14", 0, range(11, 14), [11, 12, 13]),
        ("4.8.14 – 4.8.99", 1, range(12, 15), [13, 14]),
    ],
)
def test_chapters_ranges_and_context(purana, reference, context, shown, focus):
    reading = purana.read(reference, context=context)
    assert ([verse.position for verse in reading.verses], reading.focus, reading.length) == (list(shown), focus, 15)


def test_chapters_follow_in_natural_order_across_books(purana):
    neighbours = [(reading.previous, reading.next) for reading in map(purana.read, ["4.8", "4.9", "4.10", "10.1"])]
    assert neighbours == [(None, "4.9"), ("4.8", "4.10"), ("4.9", "10.1"), ("4.10", None)]
    assert purana.books == ["4", "10"]


@pytest.mark.parametrize(("reference", "within"), [("4.9.3", "2"), ("4.9.6", "5")])
def test_a_verse_that_is_printed_within_a_range_is_opened_with_a_note(purana, reference, within):
    reading = purana.read(reference, context=0)
    assert [verse.reference for verse in reading.verses] == [within] and f"part of verse {within}" in reading.note


def test_a_name_that_the_index_lacks_is_not_ignored_silently(purana):
    assert "these words: Gita." in purana.read("Gita 4.8").note == purana.search("Gita 4.8")[0].note
    assert not any(
        purana.read(known).note for known in ("Kaka 4.8", "chapter 8 of book 4", "4.8.2 to 3", "4.8 vv. 2-3")
    )


def test_a_question_about_one_verse_opens_it(purana):
    question = "What do the 2 crows do in 4.8.12?"
    assert purana.read(question).focus == [11]  # the page reads a query that is a reference
    (hit,) = purana.search(question)
    assert [verse.locator for verse in hit.verses] == ["4.8.12"] and "not the other words" in hit.note
    assert purana.search("Who cut the net on 1.2.2020?")[0].score > 0


def test_a_number_that_cannot_be_searched_for_is_named(purana):
    assert [(word.word, word.found) for word in purana.explain("net 16,108")] == [("net", True), ("16,108", False)]


def test_a_number_that_comes_again_opens_its_first_verse_and_names_the_rest(purana):
    reading = purana.read("4.10.1", context=0)
    assert [verse.locator for verse in reading.verses] == ["4.10@1"] and "again at 4.10@5" in reading.note
    assert purana.read("4.10.1-2").focus == [0, 2]


def test_a_chapter_is_not_taken_for_a_book(purana):
    with pytest.raises(QueryError, match=r"It has 4\.8, 4\.9, 4\.10, 10\.1"):
        purana.read("chapter 4")


def test_every_locator_opens_its_own_verse_alone(purana, fables):
    for index in (purana, open_index(fables)):
        for name in index.ids:
            for verse in index.read(name).verses:
                assert index.read(verse.locator, context=0).verses == [verse]
    assert [verse.locator for verse in purana.read("4.10").verses] == ["4.10@1", "4.10@2", "4.10.2", "4.10.3", "4.10@5"]


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("4.8.16", "has verses 1 to 15"),
        ("4.11", "Book 4 has 4.8, 4.9, 4.10"),
        ("7.1.1", "It has 4.8, 4.9, 4.10, 10.1"),
        ("4.8.5-2", "backwards"),
        ("4.8.5-4.9.2", "beyond one chapter"),
        ("4.8@0", "passages 1 to 15"),
    ],
)
def test_a_wrong_reference_is_told_what_there_is(purana, reference, message):
    for ask in (purana.read, purana.search):
        with pytest.raises(QueryError, match=message):
            ask(reference)


def test_files_are_opened_by_name_but_their_words_are_still_searched(fables):
    index = open_index(fables)
    for reference in ("doves-and-net 3", "Doves and Net 3", "doves-and-net.txt 3", "doves 3"):
        assert [verse.locator for verse in index.read(reference, context=0).verses] == ["doves-and-net 3"]
    assert index.search("doves-and-net 1")[0].verses[0].position == 0
    assert index.search("net 1")[0].score > 0 and index.books == []
    with pytest.raises(QueryError, match="may be in any of"):
        index.read("and")


def test_a_word_and_a_year_are_searched_for_though_a_document_has_that_name(tmp_path):
    texts = {"budget": "The budget rose.", "news": "A budget was passed in 2019.", "1.2": "Rain fell."}
    index = index_texts(tmp_path, texts | {"tax-return-2019": "Tax was paid."}, language="en")
    assert len(index.search("tax 2019")) == 2 and index.is_reference("tax-return-2019")
    assert [hit.id for hit in index.search("budget 2019")] == ["news", "budget"]
    with pytest.raises(QueryError, match="no passage 7"):
        index.search("1.2.7")


def test_locators_open_their_verses_whatever_a_table_has_for_ids(tmp_path):
    rows = ({"id": name, "text": chapter(1, 2, text=f"Of {name}")} for name in ("a.pdf", "a.docx", "a  b", "a?b=1"))
    (tmp_path / "texts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    build_index(tmp_path / "texts.jsonl", tmp_path / "index", IndexSettings(language="en"))
    index = open_index(tmp_path / "index")
    for verse in (verse for name in index.ids for verse in index.read(name).verses):
        assert index.read(verse.locator, context=0).verses == [verse]


def test_works_with_the_same_numbers_are_told_apart_by_name(lexicon, tmp_path):
    texts = {
        name: "\n".join(f"kākaḥ jalam apaśyat // {work}_{part}.01 //" for part in ("01.02", "01.10"))
        for name, work in (("first", "KaP"), ("second", "MuP"))
    }
    index = index_texts(tmp_path, texts, lexicon=lexicon)
    (verse,) = index.read("mup 1.10.1").verses
    assert (verse.locator, verse.citation, index.books) == ("MuP_01.10.01", "MuP_01.10.01", ["KaP_01", "MuP_01"])
    with pytest.raises(QueryError, match=r"any of KaP_01\.10, MuP_01\.10"):
        index.read("1.10.1")


def test_more_results_and_one_book(purana):
    ranked = [hit.id for hit in purana.search("the net")]
    assert len(ranked) > 2 and [hit.id for hit in purana.search("the net", 2, offset=1)] == ranked[1:3]
    assert [hit.id for hit in purana.search("the net", book="canto 4")] == [name for name in ranked if name != "10.1"]
    assert purana.search("the net", offset=9) == []
    with pytest.raises(QueryError, match=r"no book '5'\. It has 4, 10"):
        purana.search("the net", book="5")
