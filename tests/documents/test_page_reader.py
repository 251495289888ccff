"""Faulty and awkward files, and the choice between the text layer and OCR."""

import io
from functools import cache

import pypdf
import pytest
import regex
from PIL import Image
from rapidfuzz import fuzz

from sandarbha import UserError
from sandarbha.documents import read_document
from sandarbha.documents.ocr.tesseract import Tesseract
from sandarbha.documents.page_reader import read_page
from sandarbha.documents.sources import page_files
from sandarbha.files.location import Location
from sandarbha.text.languages import get_language
from typeset import bind, marked_lines, print_pdf, scan

BARE = "body { columns: auto } @page { @top-left { content: none } @bottom-right { content: none } }"


def prose(language):
    return [text for mark, text in marked_lines(language) if mark == "#P#"][:3]


@cache
def typed(language):
    return print_pdf("".join(f"<p>{text}</p>" for text in prose(language)), BARE)


def first_page(pdf, language, engine=None):
    pages = page_files.open_pages(Location.of("a.pdf"), pdf)
    page = read_page(pages, 1, get_language(language), engine or Tesseract())
    return page, " ".join(line for block in page.blocks for line in block.lines)


def saved(writer):
    buffer = io.BytesIO()
    writer.write(buffer)
    return buffer.getvalue()


def with_layer(pdf, change):
    """The same picture, with each character that the layer gives passed through `change`."""

    def changed(found):
        return (
            "".join(map(change, bytes.fromhex(found[0].decode()).decode("utf-16-be")))
            .encode("utf-16-be")
            .hex()
            .encode()
        )

    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf))
    page = writer.pages[0]
    for font in page["/Resources"]["/Font"].values():
        table = font["/ToUnicode"].get_object()
        head, mark, entries = table.get_data().partition(b"endcodespacerange")
        table.set_data(head + mark + regex.sub(rb"(?<=<)[0-9A-F]+(?=>\n)", changed, entries))
    content = page.get_contents()
    content.set_data(regex.sub(rb"(?<=ActualText <FEFF)[0-9A-F]+", changed, content.get_data()))
    page.replace_contents(content)
    return saved(writer)


def in_drawing_order(pdf):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf))
    content = writer.pages[0].get_contents()
    content.set_data(content.get_data().replace(b"/ActualText", b"/Unused"))
    writer.pages[0].replace_contents(content)
    return saved(writer)


@pytest.mark.parametrize(
    ("language", "spoil", "reason"),
    [
        ("kn", lambda pdf: with_layer(pdf, lambda c: chr(97 + ord(c) % 26) if c > "\u0900" else c), "disagrees"),
        ("ta", lambda pdf: with_layer(pdf, lambda c: {"க": "ப", "த": "ம", "ர": "ல"}.get(c, c)), "disagrees"),
        ("ta", in_drawing_order, "spelling rules"),
        ("ml", in_drawing_order, "spelling rules"),
    ],
    ids=["Latin junk", "wrong letters", "Tamil drawing order", "Malayalam drawing order"],
)
def test_an_unsound_layer_is_read_by_ocr(language, spoil, reason):
    assert first_page(typed(language), language)[0].method == "layer"
    page, text = first_page(spoil(typed(language)), language)
    assert page.method == "ocr" and reason in page.reason
    assert fuzz.ratio(text, " ".join(prose(language))) > 93


@pytest.mark.parametrize("degrees", [-4, 90, 180, 271])
def test_a_turned_scan_reads_as_an_upright_one(degrees):
    _, text = first_page(bind(scan(typed("kn"), degrees)), "kn")
    assert fuzz.ratio(text, " ".join(prose("kn"))) > 97


def test_a_tiff_gives_all_its_pages_in_order(tmp_path):
    pages = scan(print_pdf("".join(f"<p>{text}</p>" for text in prose("te")), BARE + "p { break-after: page }"))
    pages[0].save(tmp_path / "a.tiff", save_all=True, append_images=pages[1:])
    paragraphs = read_document(tmp_path / "a.tiff", "te").paragraphs
    assert [p.places[0].page for p in paragraphs] == [1, 2, 3]
    assert all(fuzz.ratio(p.text, text) > 93 for p, text in zip(paragraphs, prose("te"), strict=True))


def test_a_scanned_body_under_a_typed_header_and_footer(tmp_path):
    scan(typed("ta"))[0].save(tmp_path / "body.png")
    _, text = first_page(
        print_pdf(f"<img src='{(tmp_path / 'body.png').as_uri()}' width=440>", "body{columns:auto}"), "ta"
    )
    assert fuzz.partial_ratio(text, " ".join(prose("ta"))) > 93
    assert "Village Gazette" in text


def test_passwords(tmp_path):
    for name, password in (("blank.pdf", ""), ("locked.pdf", "secret")):
        writer = pypdf.PdfWriter(clone_from=io.BytesIO(typed("kn")))
        writer.encrypt(password, "owner", algorithm="AES-256")
        writer.write(tmp_path / name)
    assert [p.text for p in read_document(tmp_path / "blank.pdf", "kn").paragraphs] == prose("kn")
    with pytest.raises(UserError, match=r"locked\.pdf: needs a password"):
        read_document(tmp_path / "locked.pdf", "kn")


def test_bold_made_by_printing_twice_is_read_once():
    twice = "".join(f"<p style='position: absolute; left: {x}px'>All will be well in ಕನ್ನಡ</p>" for x in (0, 0.5))
    page, text = first_page(print_pdf(twice, BARE), "kn")
    assert (page.method, text) == ("layer", "All will be well in ಕನ್ನಡ")


@pytest.mark.parametrize("language", ["kn", "ml", "ta", "te"])
def test_english_and_digits_in_an_indic_scan(language):
    first, second, _ = prose(language)
    _, text = first_page(bind(scan(print_pdf(f"<p>{first} (Registration) 01/06/2024 {second}</p>", BARE))), language)
    assert "(Registration) 01/06/2024" in text


def test_a_huge_logo_and_a_poster_are_read_at_a_capped_size(tmp_path):
    Image.new("L", (9000, 9000), 90).save(tmp_path / "logo.png")
    body = f"<p>{prose('en')[0]}</p>"
    logo = print_pdf(f"<img src='{(tmp_path / 'logo.png').as_uri()}' width=40>{body}", BARE)
    poster = print_pdf(body, BARE + "@page { size: 1200mm 1800mm } p { font-size: 70pt }")
    for pdf in (logo, poster):
        assert page_files.open_pages(Location.of("a.pdf"), pdf).draw(1).size < 1.01 * page_files.MAX_DRAWN_PIXELS
        assert first_page(pdf, "en")[1] == prose("en")[0]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", b"", "is empty"),
        ("a.pdf", b"<html>Not found</html>", "is damaged, or is not a PDF"),
        ("a.png", b"\x89PNG\r\n", "is damaged, or is not an image"),
        ("a.txt", b" \n#P#\n", "is empty"),
        ("a.docx", b"PK", "is not of a kind"),
    ],
)
def test_bad_files_are_refused_by_name(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(UserError, match=f"{name}: {cause}"):
        read_document(tmp_path / name, "kn")


def test_limits_on_pages_and_pixels(tmp_path):
    writer = pypdf.PdfWriter()
    for _ in range(page_files.MAX_PAGES + 1):
        writer.add_blank_page(100, 100)
    writer.write(tmp_path / "a.pdf")
    Image.new("1", (13000, 13000)).save(tmp_path / "a.png")
    for name, cause in (("a.pdf", "the limit is 5,000"), ("a.png", "limit of 160,000,000 pixels")):
        with pytest.raises(UserError, match=cause):
            read_document(tmp_path / name, "en")
