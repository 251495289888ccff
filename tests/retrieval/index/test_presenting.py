"""What a reader is shown beside a verse, in Python and on a terminal."""

import json

import pytest
from typer.testing import CliRunner

from sandarbha.cli.commands import app
from sandarbha.cli.verses import print_hits, word_notes
from sandarbha.errors import UserError
from sandarbha.files.location import Location
from sandarbha.retrieval import Hit, Index, IndexSettings, SearchedWord
from sandarbha.retrieval.index import highlighting
from sandarbha.workflows import build_index, open_index
from tests.retrieval.helpers import FABLES, index_texts
from tests.support.chat import chat_server


@pytest.fixture
def empty_cache(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


def printed(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def answers(verse):
    return [(verse.text[match.start : match.end], match.word) for match in verse.matches]


def test_each_match_names_the_query_word_that_it_answers(fables):
    index = open_index(fables)
    verse = index.search("Did Hiranyaka cut the net?", iast=True)[0].verses[0]
    assert answers(verse) == [("hiraṇyako", "Hiranyaka"), ("jālam", "net"), ("acchinat", "cut")]
    assert verse.marks == [(match.start, match.end) for match in verse.matches] and verse.glosses == []
    assert answers(index.search("मूषकः")[0].verses[0]) == [("मूषकः", "mūṣakaḥ")]
    assert index.read(verse.locator, context=0, query="Did Hiranyaka cut the net?", iast=True).verses == [verse]


def test_marks_do_not_depend_on_the_size_of_batches(fables, monkeypatch):
    index, query = open_index(fables), "the lion, the net and the water"
    at_once = index.search(query)
    monkeypatch.setattr(highlighting, "_BATCH_CELLS", 1)
    assert index.search(query) == at_once and sum(len(verse.marks) for hit in at_once for verse in hit.verses) > 3


def test_words_keep_their_places_beside_numbers_and_joined_letters(lexicon, tmp_path):
    index = index_texts(tmp_path, {"odd": "तत् हि ( १२ ) सः, -- मूषकः जालम् अच्छिनत्"}, lexicon=lexicon)
    assert answers(index.search("cut the net")[0].verses[0]) == [("जालम्", "net"), ("अच्छिनत्", "cut")]


@pytest.mark.parametrize("script", [{}, {"iast": True}, {"devanagari": True}])
def test_glosses_cover_the_words_of_every_script(fables, script):
    index = open_index(fables)
    for name in index.ids:
        for verse in index.read(name, glosses=True, **script).verses:
            words = [word for word in verse.text.split() if word not in "।|/"]
            assert [verse.text[gloss.start : gloss.end] for gloss in verse.glosses] == words


def test_a_name_in_the_query_is_glossed_as_that_name(fables):
    verse = open_index(fables).search("Who was Bhasuraka?", glosses=True)[0].verses[0]
    assert ("bhāsurako", "Bhasuraka") in [(part.text, part.english) for gloss in verse.glosses for part in gloss.parts]


def test_a_tables_own_english_is_shown_on_the_direct_route(lexicon, tmp_path):
    (table := tmp_path / "verses.csv").write_text(
        "chapter,verse,text,translation\n1,1,मूषकः जालम् अच्छिनत्,It cut a net.\n"
    )
    assert build_index(table, tmp_path / "index", IndexSettings(lexicon=lexicon))["config"]["route"] == "direct"
    (verse,) = open_index(tmp_path / "index").search("net")[0].verses
    assert (verse.translation, verse.translation_marks, verse.machine_translated) == ("It cut a net.", [(9, 12)], False)


def test_a_translator_is_given_each_shown_verse_once(fables, empty_cache):
    sent = []

    def open_translator(model, source, target):
        assert (source, target) == ("sa", "en")
        return lambda texts: sent.extend(texts) or [f"A net of {len(text)}" for text in texts]

    for _ in range(2):
        index = Index(Location.of(fables), None, [], "google", open_translator)
        (verse,) = index.search("cut the net", 1, verses=1)[0].verses
        assert verse.machine_translated and verse.translation_marks == [(2, 5)] and len(sent) == 1
    assert not index.read("doves-and-net 1", context=0, translate=False).verses[0].translation
    assert all(verse.translation for verse in index.read("doves-and-net").verses) and len(sent) == 3


def test_a_translator_of_queries_that_goes_one_way_leaves_the_verses_alone(lexicon, tmp_path, empty_cache, caplog):
    def open_translator(model, source, target):
        raise UserError("It translates only from English.")

    build_index(FABLES, tmp_path, IndexSettings(lexicon=lexicon, route="query", translator="google"))
    index = Index(Location.of(tmp_path), None, [], None, open_translator)
    assert not index.read("doves-and-net").verses[0].translation and "only from English" not in caplog.text
    assert not index.read("doves-and-net", translate=True).verses[0].translation and "only from English" in caplog.text


def test_a_translator_that_an_english_collection_cannot_use_is_named(tmp_path, caplog):
    index_texts(tmp_path, {"rain": "Rain fell."}, language="en")
    assert not open_index(tmp_path / "index", translator="google").search("rain")[0].verses[0].translation
    assert "the translator is not used" in caplog.text


def test_search_prints_matches_and_glosses_unless_told_not_to(fables):
    lines = printed("search", fables, "Who cut the net?", "--top", 1, "--verses", 1).splitlines()
    assert "net = jālaṃ; cut = acchinat" in next(line for line in lines if "Matched" in line)
    words = next(number for number, line in enumerate(lines) if "Words" in line)
    assert lines[words + 1][lines[words].index("jālaṃ") :].startswith("net") and "machine-made" in lines[-2]
    assert lines[-1] == f"Read on: sandarbha read {fables} 'doves-and-net 3' --context 3"
    assert "Gloss" not in printed("search", fables, "Who cut the net?", "--no-glosses")
    verse = json.loads(printed("search", fables, "Who cut the net?", "--json"))[0]["verses"][0]
    assert verse["matches"] and verse["glosses"][0]["parts"] == [{"text": "tasya", "english": "his"}]


def test_read_prints_a_verse_among_its_neighbours(fables):
    text = printed("read", fables, "lion-and-hare", 3, "--context", 1, "--iast", "--no-glosses")
    assert [line[:20] for line in text.splitlines() if "[" in line] == [
        "   [lion-and-hare 2]",
        " > [lion-and-hare 3]",
        "   [lion-and-hare 4]",
    ]
    assert "Cite as: lion-and-hare 3" in text and f"Next: sandarbha read {fables} monkey-and-crocodile" in text
    assert json.loads(printed("read", fables, "lion-and-hare 3", "--json"))["focus"] == [2]


def test_weak_hits_and_unknown_words_are_said_plainly(capsys):
    words = [SearchedWord("Narsingh", True, ["nṛsiṃha"], [], []), SearchedWord("Druv\x1b", False, [], [], ["Dhruva"])]
    print_hits([Hit("4.8", "", 1.5, [], weak=True, unmatched=["laptop"])], 1, "my index", list(word_notes(words)))
    assert capsys.readouterr().out.splitlines() == [
        "1. 4.8  (score 1.50, weak)",
        "   Not matched: laptop",
        "",
        "Even the best hit is weak, so these texts may not answer the question.",
        "Narsingh: searched as nṛsiṃha.",
        "Druv : not found. Did you mean Dhruva?",
        "Read on: sandarbha read 'my index' 4.8",
    ]


def test_a_verse_that_the_model_declines_is_not_shown_as_english_or_cached(fables, empty_cache, caplog):
    reply = ""
    with chat_server(lambda request: reply) as server:
        index = open_index(fables, translator=server.name)
        (verse,) = index.read("doves 3", context=0).verses
        assert (verse.translation, verse.machine_translated) == ("", False) and "no English for: 1" in caplog.text
        reply = "His friend, a mouse, cut the net with his teeth."
        assert reply in index.read("doves 3", context=0).verses[0].translation
