"""Pages set by a real browser, read from their text layer and, scanned, by real Tesseract."""

from functools import cache

import pytest
from rapidfuzz import fuzz

from sandarbha.documents import read_document
from typeset import bind, fonts, gazette, marked_lines, print_pdf, scan

ENGLISH = [text for _, text in marked_lines("en")]
BODY = [text for mark, text in marked_lines("en") if mark == "#P#"]
ONE_COLUMN = "body { columns: 1 } @page { @top-left { content: none } }"


@pytest.fixture(params=["typed", "scanned"])
def read(request, tmp_path):
    def paragraphs(pdf, language="en"):
        (tmp_path / "a.pdf").write_bytes(pdf if request.param == "typed" else bind(scan(pdf)))
        return read_document(tmp_path / "a.pdf", language).paragraphs

    return paragraphs


def assert_reads_as(paragraphs, expected, likeness=95):
    found = [paragraph.text for paragraph in paragraphs]
    assert len(found) == len(expected), found
    assert [one for one, other in zip(found, expected, strict=True) if fuzz.ratio(one, other) < likeness] == []


@cache
def cached_pdf(body, style):
    return print_pdf(body, style)


def tagged(tag, texts):
    return "".join(f"<{tag}>{text}</{tag}>" for text in texts)


@pytest.mark.parametrize("language", ["en", "kn", "ml", "ta", "te"])
def test_a_sound_layer_gives_the_exact_text(tmp_path, language):
    (tmp_path / "a.pdf").write_bytes(gazette(language))
    paragraphs = read_document(tmp_path / "a.pdf", language).paragraphs
    assert sorted(p.text for p in paragraphs) == sorted(text for _, text in marked_lines(language))
    assert [p.text for p in paragraphs if p.opens_article] == [t for mark, t in marked_lines(language) if mark == "$A$"]


@pytest.mark.parametrize(
    "style",
    [
        "body { columns: 3; column-gap: 3.2mm; font-size: 10pt; orphans: 1; widows: 1 }",
        f"body {{ font: 12pt/1.35 {fonts('Serif')}; text-align: justify }} p {{ margin: 0; text-indent: 1.5em }}",
    ],
    ids=["narrow gutters", "justified and indented"],
)
def test_columns_under_headings_and_paragraphs_that_cross_them(read, style):
    long = [" ".join(BODY[start : start + 3]).replace(". ", ", ") for start in range(7)]
    body = f"<h1>{ENGLISH[0]}</h1>{tagged('p', long[:2])}<h1>Millets</h1>{tagged('p', long[2:])}"
    paragraphs = read(cached_pdf(body, style))
    assert_reads_as(paragraphs, [ENGLISH[0], *long[:2], "Millets", *long[2:]])
    assert [p.kind for p in paragraphs] == ["heading", "body", "body", "heading", *["body"] * 5]
    assert any(len({place.page for place in p.places}) == 2 for p in paragraphs)


def test_light_and_dark_boxes_and_a_picture(read):
    picture = "<div style='height: 35mm; background: repeating-radial-gradient(#222, #ddd 4mm, #555 9mm)'></div>"
    dark = f"<aside style='background: #234; color: white'>{BODY[2]}</aside>"
    body = f"<p>{BODY[0]}</p><aside>{BODY[1]}</aside>{picture}{dark}{tagged('p', BODY[3:6])}"
    paragraphs = read(cached_pdf(body, "@page { @top-left { content: none } }"))
    assert_reads_as(paragraphs, BODY[:6])
    assert [p.kind for p in paragraphs] == ["body", "box", "box", "body", "body", "body"]


def test_lists_and_a_ruled_table(read):
    items = ["Boil all drinking water", "Keep the children away from the lake", "Call the health centre"]
    cells = ["Fever and headache", "Rest and drink water", "Snake bite", "Go to the hospital at once"]
    table = f"<table><tr>{tagged('td', cells[:2])}<tr>{tagged('td', cells[2:])}</table>"
    body = f"<p>{BODY[0]}</p><ul>{tagged('li', items)}</ul>{table}<p>{BODY[1]}</p>"
    rules = "table { border-collapse: collapse; margin: 9pt 0 } td { border: 1px solid; padding: 5pt; width: 30mm }"
    assert_reads_as(read(cached_pdf(body, ONE_COLUMN + rules)), [BODY[0], *items, *cells, BODY[1]])


def test_order_comes_from_geometry_not_from_the_stream(tmp_path):
    body = "".join(f"<p style='position: absolute; top: {30 * n}mm'>{BODY[n]}</p>" for n in (2, 0, 1))
    (tmp_path / "a.pdf").write_bytes(print_pdf(body, ONE_COLUMN))
    paragraphs = read_document(tmp_path / "a.pdf", "en").paragraphs
    assert [p.text for p in paragraphs] == BODY[:3]
    # The page is 148 by 210 mm, with margins of 12 and 20.
    assert paragraphs[1].places[0].box[:2] == pytest.approx((12 / 148, 51 / 210), abs=0.01)


def test_running_heads_and_page_numbers_are_set_aside(tmp_path):
    (tmp_path / "a.pdf").write_bytes(print_pdf(tagged("p", BODY[:3]), "p { break-after: page } body { columns: auto }"))
    document = read_document(tmp_path / "a.pdf", "en")
    assert [p.text for p in document.paragraphs] == BODY[:3]
    assert sorted(p.text for p, _ in document.set_aside) == ["1", "2", "3", *["The Village Gazette"] * 3]


def test_a_long_left_column_goes_on_under_its_picture(read):
    picture = "<div style='height: 30mm; background: repeating-radial-gradient(#222, #ddd 4mm, #555 9mm)'></div>"
    left, right = f"<p>{BODY[0]}</p>{picture}<p>{BODY[1]}</p>", f"<p style='break-before: column'>{BODY[2]}</p>"
    assert_reads_as(read(cached_pdf(left + right, "@page { @top-left { content: none } }")), BODY[:3])


def test_a_marginal_note_stays_out_of_the_lines_beside_it(read):
    note = "<p style='position: absolute; left: 92mm; top: 0; width: 24mm'>Short title and commencement.</p>"
    style = ONE_COLUMN + "p { width: 88mm; text-align: justify }"
    assert_reads_as(read(cached_pdf(tagged("p", BODY[:3]) + note, style)), [*BODY[:3], "Short title and commencement."])


def test_dot_leaders_do_not_hide_a_line_of_contents(tmp_path):
    titles = [text for mark, text in marked_lines("ml") if mark == "$A$"]
    pdf = print_pdf(tagged("p", [f"{title} {'.' * 50} 2{n}" for n, title in enumerate(titles)]), ONE_COLUMN)
    (tmp_path / "a.pdf").write_bytes(pdf)
    found = " ".join(p.text for p in read_document(tmp_path / "a.pdf", "ml", force_ocr=True).paragraphs)
    assert [title for title in titles if fuzz.partial_ratio(title, found) < 90] == []


@pytest.mark.parametrize("language", ["kn", "te"])
def test_a_scan_of_narrow_justified_columns_in_a_serif_font(tmp_path, language):
    texts = [text for mark, text in marked_lines(language) if mark == "#P#"]
    style = f"""body {{ font: 9.5pt/1.7 {fonts("Serif")}; text-align: justify; columns: 3 }}
        p {{ margin: 0; text-indent: 1em }} @page {{ @top-left {{ content: none }} }}"""
    (tmp_path / "a.pdf").write_bytes(bind(scan(print_pdf(tagged("p", texts), style))))
    found = " ".join(p.text for p in read_document(tmp_path / "a.pdf", language).paragraphs)
    assert fuzz.ratio(found, " ".join(texts)) > 96
    assert not {"೦", "౦"} & set(found)  # the zeros that look like an anusvara
