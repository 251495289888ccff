"""Reading and writing CSV files."""

import pytest

from sandarbha import UserError
from sandarbha.files.location import Location
from sandarbha.files.tables import csv_bytes, csv_header, read_table


def read_cells(tmp_path, data):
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
    assert read_cells(tmp_path, saved) == [{"id": "null", "text": "NA"}, {"id": "None", "text": "ಕೆರೆ"}]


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
        read_cells(tmp_path, saved)


def test_a_formula_is_written_as_text_and_read_back_whole(tmp_path):
    data = csv_header(["id", "text"]) + csv_bytes([["1", "=SUM(A1)"]])
    assert b",'=SUM" in data
    assert read_cells(tmp_path, data) == [{"id": "1", "text": "=SUM(A1)"}]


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
