import pytest

from sandarbha import UserError
from sandarbha.documents import read_document
from sandarbha.files.location import Location
from sandarbha.files.result_folders import claim_folder, read_manifest, write_manifest
from sandarbha.files.tables import csv_bytes, csv_header, read_table


def table(tmp_path, data):
    (tmp_path / "table.csv").write_bytes(data)
    return [
        row.cells for row in read_table(Location.of(tmp_path / "table.csv"), {"id", "text"}.issubset, "id and text")
    ]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeffid,text\r\nnull,NA\r\nNone,ಕೆರೆ\r\n".encode(),
        "My title\n\nID; Text \nnull;NA\n;\nNone;ಕೆರೆ".encode(),
        "id\ttext\nnull\tNA\nNone\tಕೆರೆ\n".encode("utf-16"),
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, saved):
    assert table(tmp_path, saved) == [{"id": "null", "text": "NA"}, {"id": "None", "text": "ಕೆರೆ"}]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"a,b\n1,2", "no header row with id and text"),
        (b"id,text\n1,a,b", "row 2: has more cells"),
        (b'id,text\n1,"a\n2,b', "stray quotation mark"),
        (b"id,text\n1,caf\xe9", "not UTF-8"),
    ],
)
def test_an_ambiguous_table_names_the_cause(tmp_path, saved, cause):
    with pytest.raises(UserError, match=cause):
        table(tmp_path, saved)


def test_a_formula_is_written_as_text_and_read_back_whole(tmp_path):
    data = csv_header(["id", "text"]) + csv_bytes([["1", "=SUM(A1)"]])
    assert b",'=SUM" in data
    assert table(tmp_path, data) == [{"id": "1", "text": "=SUM(A1)"}]


def test_a_foreign_or_busy_folder_is_refused(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(UserError, match="did not make it"), claim_folder(Location.of(tmp_path), "corpus"):
        pass
    folder = Location.of(tmp_path / "new")
    with claim_folder(folder, "corpus"), pytest.raises(UserError, match="another run"), claim_folder(folder, "corpus"):
        pass


def test_a_newer_format_is_refused(tmp_path):
    write_manifest(Location.of(tmp_path), {"kind": "corpus", "format_version": 2, "shards": {}})
    with pytest.raises(UserError, match="Upgrade"):
        read_manifest(Location.of(tmp_path), "corpus", 1)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    file = Location.of(tmp_path / "file")
    file.write(b"old")
    with pytest.raises(KeyError), file.writer() as stream:
        stream.write(b"half")
        raise KeyError
    assert [own.read() for own in file.parent.files()] == [b"old"]


def test_keys_in_a_uri_are_not_shown():
    assert str(Location.of("s3://key:secret@bucket/a.pdf?region=x")) == "s3://bucket/a.pdf"


FIRST = "The lake in our village was dry for seven years, and weeds grew all over its bed."
SECOND = "Last summer the farmers decided to remove the silt themselves, which took forty days."


@pytest.mark.parametrize(
    "saved",
    [
        f"The lake\n\n{FIRST}\n\n{SECOND}\n",
        f"\ufeffThe lake\r\n{FIRST}\r\n{SECOND}",
        f"$A$\nThe lake\n#P#\n{FIRST[:15]}\n{FIRST[16:]}#p#{SECOND}#P#",
        f"$A$ The lake\n\n{FIRST}\n \n\n{SECOND}",
        f"The lake\n\n{FIRST[:41]}\n{FIRST[42:]}\n\n{SECOND[:45]}\n{SECOND[46:]}",
    ],
)
def test_text_files_however_they_mark_paragraphs(tmp_path, saved):
    (tmp_path / "a.TXT").write_bytes(saved.encode())
    found = [(p.text, p.kind, p.opens_article) for p in read_document(tmp_path / "a.TXT", "en").paragraphs]
    assert found == [("The lake", "heading", True), (FIRST, "body", False), (SECOND, "body", False)]


@pytest.mark.parametrize(
    ("lines", "cells"),
    [
        ('"Save water," she said.\tx\nNo.\ty', ['"Save water," she said.', "No."]),
        ('"It opens\tx\nand closes."\ty', ['"It opens', 'and closes."']),
        ('"""Save water,"" she said."\tx\n"Two\nlines"\ty', ['"Save water," she said.', "Two\nlines"]),
    ],
)
def test_quotation_marks_in_tab_separated_files(tmp_path, lines, cells):
    (tmp_path / "a.tsv").write_text("en\tkn\n" + lines)
    rows = read_table(Location.of(tmp_path / "a.tsv"), {"en", "kn"}.issubset, "en and kn")
    assert [(row["en"], row["kn"]) for row in rows] == list(zip(cells, "xy", strict=True))
