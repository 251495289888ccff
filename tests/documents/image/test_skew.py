"""Scans that are askew, sideways or upside down."""

import pytest
from rapidfuzz import fuzz

from tests.documents.pages import prose, read_first_page, sample_pdf
from typeset import bind, scan


@pytest.mark.parametrize("degrees", [-4, 90, 180, 271])
def test_a_rotated_scan_reads_as_an_upright_one(degrees):
    _, text = read_first_page(bind(scan(sample_pdf("kn"), degrees)), "kn")
    assert fuzz.ratio(text, " ".join(prose("kn"))) > 97
