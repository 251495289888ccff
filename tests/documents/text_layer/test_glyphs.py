"""Building words from a PDF's glyphs."""

from tests.documents.pages import OVERPRINTED, read_first_page, sample_pdf


def test_bold_made_by_printing_twice_is_read_once():
    page, text = read_first_page(sample_pdf("overprinted"), "kn")
    assert (page.method, text) == ("layer", OVERPRINTED)
