"""Pages whose lines are hard to find, read by OCR."""

import pytest
from rapidfuzz import fuzz

from tests.documents.pages import NO_HEADER, ONE_COLUMN, gazette_texts, read_pdf, tagged
from typeset import bind, fonts, print_pdf, scan


def test_dot_leaders_do_not_hide_a_line_of_contents(tmp_path):
    titles = gazette_texts("ml", "$A$")
    pdf = print_pdf(tagged("p", [f"{title} {'.' * 50} 2{n}" for n, title in enumerate(titles)]), ONE_COLUMN)
    text = " ".join(p.text for p in read_pdf(tmp_path, pdf, "ml", force_ocr=True).paragraphs)
    assert [title for title in titles if fuzz.partial_ratio(title, text) < 90] == []


@pytest.mark.parametrize("language", ["kn", "te"])
def test_a_scan_of_narrow_justified_columns_in_a_serif_font(tmp_path, language):
    texts = gazette_texts(language)
    style = f"""body {{ font: 9.5pt/1.7 {fonts("Serif")}; text-align: justify; columns: 3 }}
        p {{ margin: 0; text-indent: 1em }} {NO_HEADER}"""
    pdf = bind(scan(print_pdf(tagged("p", texts), style)))
    text = " ".join(p.text for p in read_pdf(tmp_path, pdf, language).paragraphs)
    assert fuzz.ratio(text, " ".join(texts)) > 96
    assert not {"೦", "౦"} & set(text)  # the zeros that look like an anusvara
