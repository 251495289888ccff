"""Reading tables, and refusing bad collections."""

import csv
import json

import pytest

from sandarbha import UserError
from tests.retrieval.helpers import FABLE, read_collection, references_by_id


def test_tables_of_documents_verses_and_pairs(tmp_path):
    (tmp_path / "corpus.jsonl").write_text(json.dumps({"_id": 1.1, "title": "Lion", "text": FABLE}))
    (tmp_path / "queries.jsonl").write_text(json.dumps({"_id": "q", "text": "lion"}))
    assert references_by_id(read_collection(tmp_path)) == {"1.1": [*"1234"]}
    (file := tmp_path / "a.csv").write_text(
        "\ufeffMy verses\n\nChapter;Verse;Sanskrit\n1;1;रामः\n;;\n1;2;सीता\n2;1;वनम्"
    )
    assert references_by_id(read_collection(file)) == {"1": ["1", "2"], "2": ["1"]}
    with file.open("w") as stream:
        csv.writer(stream).writerows([("query", "body", "label"), ("a", FABLE, 1), ("b", FABLE, 0), ("b", "वनम्", 1)])
    assert [len(document.passages) for document in read_collection(file, columns={"text": "Body"})] == [4, 1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,रामः\n1,सीता", "two documents with the id '1'"),
        ("a.csv", "id,text\n1,रामः\n,सीता", "row 3: has no id"),
        ("a.csv", "chapter,verse,text\n1,1,रामः\n2,1,सीता\n1,1,वनम्", "row 4: has verse 1 of chapter 1 again"),
        ("a.csv", "id,body\n1,रामः", "no header row"),
        ("a.jsonl", '{"text": "रामः"}\n[', "line 2"),
        ("a.txt", "॥ १ ॥", "holds no text"),
        ("a.epub", "", "not of a kind"),
    ],
)
def test_bad_collections_are_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(UserError, match=message):
        read_collection(tmp_path / name)


def test_verse_numbers_that_were_saved_as_floats_are_whole_again(tmp_path):
    (tmp_path / "a.csv").write_text("chapter,verse,text\n4.0,1.0,रामः\n4.0,,सीता\n4.1,10.0,वनम्")
    read = {doc.id: [passage.reference for passage in doc.passages] for doc in read_collection(tmp_path / "a.csv")}
    assert read == {"4.0": ["1", ""], "4.1": ["10"]}


@pytest.mark.parametrize(
    ("name", "table"),
    [("queries.csv", "id,text\n1,Who?"), ("dev_queries.csv", "id,text\n1,Who?"), ("notes.csv", "date,note\n1,Read")],
)
def test_a_stray_table_among_texts_is_left_out(tmp_path, caplog, name, table):
    (tmp_path / "fable.txt").write_text("रामो राजा ॥ १ ॥")
    (tmp_path / name).write_text(table)
    assert [document.id for document in read_collection(tmp_path)] == ["fable"]
    assert name in caplog.text and "left out" in caplog.text


def test_a_spreadsheets_error_cell_is_named_and_refuses_nothing(tmp_path, caplog):
    (tmp_path / "a.csv").write_text("id,text\na,रामो राजा\nb,#N/A\nc,सीता देवी")
    assert [document.scheme for document in read_collection(tmp_path / "a.csv")] == [None] * 3
    assert "'#N/A', as the text of: b" in caplog.text


@pytest.mark.parametrize(("name", "cause"), [("todo.txt", "Roman scheme"), ("broken.docx", "broken.docx")])
def test_a_file_that_cannot_be_used_is_a_problem_and_spoils_only_itself(tmp_path, name, cause):
    (tmp_path / "fable.txt").write_text("रामो राजा ॥ १ ॥")
    (tmp_path / name).write_text("TBD")
    problems = []
    assert [document.id for document in read_collection(tmp_path, problems=problems)] == ["fable"]
    assert len(problems) == 1 and cause in problems[0]


def test_an_empty_folder_is_not_blamed_on_another_sources_files(tmp_path):
    with pytest.raises(UserError, match="holds no text"):
        read_collection(tmp_path, problems=["other/a.pdf: is damaged."])
