"""/search, /read and /books, over HTTP."""

import json

import pytest

from tests.serving.helpers import LONG_CHAPTER, LONG_CHAPTER_VERSES, MAX_VERSES, run_command


@pytest.fixture
def command(served_folder, service):
    """A function that gives the JSON of `search` or `read`, with the server's index and translator."""

    def run(name, *arguments):
        options = ["--translator", service.url, "--json"]
        return json.loads(run_command(name, served_folder / "index", *arguments, *options).stdout)

    return run


def test_search_equals_its_command(client, command):
    hits, fields = command("search", "Who cut the net?", "--iast", "--glosses"), {"iast": True, "glosses": True}
    reply = client.post("/search", json={"query": "Who cut the net?"} | fields).json()
    assert reply["hits"] == hits and hits[0]["verses"][0]["glosses"] and "machine-made" in reply["gloss_note"]
    assert [word["word"] for word in reply["words"]] == ["cut", "net"] and not reply["is_reference"]
    assert client.get("/search", params={"q": "Who cut the net?", "top": 1} | fields).json()["hits"] == hits[:1]


def test_results_are_paged_and_kept_to_a_book(client):
    def ids(**fields):
        fields = {"q": "sage", "top": 100, "translate": False} | fields
        return [hit["id"] for hit in client.get("/search", params=fields).json()["hits"]]

    every = ids()
    assert len(every) >= 14 and ids(top=4, offset=10) == every[10:14] and ids(offset=100) == []
    assert client.get("/books").json()["books"] == ["1", "2"]
    assert ids(book="2") == [name for name in every if name.startswith("2.")]


def test_a_query_that_matches_nothing_is_refused_with_its_words(client):
    reply = client.post("/search", json={"q": "xqzzvk"})
    assert (reply.status_code, reply.json()["code"]) == (400, "no_match")
    assert [(word["word"], word["found"]) for word in reply.json()["words"]] == [("xqzzvk", False)]


def test_read_equals_its_command(client, command):
    reading = command("read", "2.3.2", "--context", 1, "--query", "sage", "--iast")
    fields = {"reference": "2.3.2", "context": 1, "q": "sage", "iast": True}
    reply = client.post("/read", json=fields).json()
    assert {name: reply[name] for name in reading} == reading and client.get("/read", params=fields).json() == reply
    assert [verse["locator"] for verse in reply["verses"]] == ["2.3.1", "2.3.2", "2.3.3"]
    assert reply["verses"][0]["matches"] and not (reply["is_cut"] or reply["warnings"])


def test_verses_are_translated_unless_that_is_turned_off(client):
    def first(**fields):
        verse = client.post("/read", json={"reference": "1.2"} | fields).json()["verses"][0]
        return verse["translation"], verse["machine_translated"]

    assert [first(), first(translate=False)] == [("A verse of 3 words.", True), ("", False)]


@pytest.mark.parametrize(("verses", "first"), [("", 1), (".2", 1), (".15", 6), (".30", 11), (".4-30", 4)])
def test_a_long_chapter_is_cut_around_the_verses_asked_for_and_says_so(client, verses, first):
    reply = client.post("/read", json={"reference": LONG_CHAPTER + verses, "context": 99}).json()
    assert [verse["position"] + 1 for verse in reply["verses"]] == list(range(first, first + MAX_VERSES))
    assert reply["is_cut"] and reply["length"] == LONG_CHAPTER_VERSES
    assert f"{LONG_CHAPTER}@{first}-{first + MAX_VERSES - 1}" in reply["warnings"][0]


def test_a_search_may_not_translate_more_verses_than_the_limit(client):
    fields = {"q": "king", "top": 100, "verses": 20}
    assert client.post("/search", json=fields).status_code == 413
    assert client.post("/search", json=fields | {"translate": False}).status_code == 200
