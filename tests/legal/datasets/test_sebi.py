"""Fetching the labelled SEBI orders."""

import zipfile

from sandarbha.workflows import get_data


def test_data_get_takes_the_orders_from_the_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "main.zip", "w") as archive:
        archive.writestr("main/data/1.csv", "Sentence,Label\nHe sold.,material fact\n")
        archive.writestr("main/code/other.csv", "a,b\n")
    assert get_data("sebi", tmp_path / "sebi", str(tmp_path / "main.zip")) == {str(tmp_path / "sebi/1.csv"): 1}
