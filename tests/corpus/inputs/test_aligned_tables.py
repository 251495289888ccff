"""A table that is already aligned, as input."""

from sandarbha.corpus import export_corpus
from tests.corpus.helpers import table_texts
from tests.support import toy


def test_coparas_csv_keeps_its_rows(tmp_path, build):
    paragraphs = toy.paragraphs(5)
    folder = toy.write_issue(tmp_path / "in", "a", {"en": paragraphs, "kn": paragraphs, "ta": paragraphs[1:]})
    built = build(folder, tmp_path / "out")
    export_corpus(built, "copara", tmp_path / "Paragraphs.csv")
    again = build(tmp_path / "Paragraphs.csv", tmp_path / "again")
    assert table_texts(again) == table_texts(built) and len(table_texts(built)) == 5
    assert table_texts(again, "sentences") == table_texts(built, "sentences")
