"""Holding translated queries to the collection's vocabulary."""

import pytest

from sandarbha import UserError
from sandarbha.files.location import Location
from sandarbha.retrieval import Index, QueryError
from sandarbha.workflows import open_index
from sandarbha.workflows.search import open_translator
from tests.retrieval.helpers import index_texts
from tests.support import tiny, toy
from tests.support.chat import chat_server

pytestmark = pytest.mark.usefixtures("private_cache")

TEXTS = {"king": "रामचन्द्रो वनं गतः ॥ 1 ॥", "lion": "सिंहः कूपे पतितः ॥ 1 ॥"}


def test_a_services_words_that_the_collection_lacks_are_left_out_and_named(tmp_path, caplog):
    replies = {"Rama in a cave": "रामः गुहायाम् कूपेश्वरस्य", "A cave": "गुहायाम्"}
    with chat_server(lambda request: replies[request.text]) as server:
        plain = index_texts(tmp_path, TEXTS, route="query", translator=server.name)
        held = open_index(tmp_path / "index", hold_vocabulary=True)
        assert [hit.id for hit in held.search("Rama in a cave")] == ["king"]
        assert caplog.text.count("as the collection lacks them: गुहायाम्, कूपेश्वरस्य.") == 1
        assert dict(plain.rank("Rama in a cave")).keys() == {"king", "lion"}
        assert len(server.requests) == 1  # the translation itself is the same, and is paid for once
        with pytest.raises(QueryError, match="no word of the collection"):
            held.search("A cave")
        process = toy.run("search", tmp_path / "index", "Rama in a cave", "--hold-vocabulary")
    assert "king" in process.stdout and "lion" not in process.stdout and "गुहायाम्" in process.stderr


def test_a_models_translations_are_cached_by_the_vocabulary_that_held_them(tmp_path):
    model, written = tiny.indicbart(tmp_path / "tuned", tiny.texts(tiny.rows(200), unify=True), 0.3), []

    def recording(*arguments, **options):
        translate = open_translator(*arguments, threads=1, **options)
        return lambda texts: written.append((options.get("vocabulary"), *translate(texts))) or ["ಕಕಪ"]

    for name, text in (("one", "ಕಕಪ ಕಗಪ"), ("other", "ಕಕಪ ಕಜಪ")):
        index_texts(tmp_path / name, {name: text}, language="kn", route="query", translator=model)
        for held in (True, False, True):
            Index(Location.of(tmp_path / name / "index"), None, (), None, recording, hold_vocabulary=held).rank("baban")
    assert [vocabulary for vocabulary, _ in written] == [("ಕಕಪ", "ಕಗಪ"), None, ("ಕಕಪ", "ಕಜಪ")]
    assert set(filter(str.isalpha, written[0][1])) <= set("ಕಗಪ") and written[0][1] != written[1][1]


def test_only_the_query_route_can_be_held(fables):
    with pytest.raises(UserError, match="--route query"):
        open_index(fables, hold_vocabulary=True)
