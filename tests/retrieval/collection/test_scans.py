"""Indexing PDFs."""

import json

import pytest

from sandarbha.retrieval import IndexSettings
from sandarbha.workflows import build_index
from tests.retrieval.helpers import FABLES
from tests.support import toy
from typeset import print_pdf

pytestmark = pytest.mark.usefixtures("shared_ray")


def test_a_pdf_is_read_and_searched(tmp_path, lexicon):
    verses = (FABLES / "doves-and-net.txt").read_text().splitlines()
    style = "body {columns: 1} p {font: 14pt 'Noto Serif Devanagari'}"
    (tmp_path / "doves.pdf").write_bytes(print_pdf("".join(f"<p>{verse}</p>" for verse in verses), style))
    build_index(tmp_path / "doves.pdf", tmp_path / "index", IndexSettings(lexicon=lexicon))
    (hit,) = json.loads(toy.run("search", tmp_path / "index", "a mouse", "--json").stdout)
    assert hit["id"] == "doves" and "मूषक" in hit["verses"][0]["text"]
