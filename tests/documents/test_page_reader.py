"""Pages that need both the text layer and OCR."""

from rapidfuzz import fuzz

from tests.documents.pages import prose, read_first_page, sample_pdf
from typeset import print_pdf, scan


def test_a_scanned_body_under_a_digital_header_and_footer(tmp_path):
    scan(sample_pdf("ta"))[0].save(body := tmp_path / "body.png")
    _, text = read_first_page(print_pdf(f"<img src='{body.as_uri()}' width=440>", "body { columns: auto }"), "ta")
    assert fuzz.partial_ratio(text, " ".join(prose("ta"))) > 93
    assert "Village Gazette" in text
