"""Sample pages that a real browser typesets, and helpers to read them."""

import io
from functools import cache

import pypdf

from sandarbha.documents import read_document
from sandarbha.documents.image.line_detection import find_lines
from sandarbha.documents.image.preprocess import preprocess
from sandarbha.documents.ocr.tesseract import Tesseract
from sandarbha.documents.page_reader import read_page
from sandarbha.documents.sources.page_files import open_pages
from sandarbha.files.location import Location
from sandarbha.text.languages import get_language
from typeset import marked_lines, print_pdf

NO_HEADER = "@page { @top-left { content: none } }"
BARE = "body { columns: auto } @page { @top-left { content: none } @bottom-right { content: none } }"
ONE_COLUMN = "body { columns: 1 }" + NO_HEADER
DRAVIDIAN = ["kn", "ml", "ta", "te"]
DEVANAGARI = {
    "hi": "सरकार ने गाँव में नया विद्यालय खोलने का निर्णय लिया है।",
    "sa": "वने एकः सिंहः वसति स्म। सः प्रतिदिनं नदीं गच्छति।",
}
LANGUAGES = ["en", *DRAVIDIAN, *DEVANAGARI]
ENGLISH_AND_DIGITS = "(Registration) 01/06/2024"
OVERPRINTED = "All will be well in ಕನ್ನಡ"


def gazette_texts(language, marker="#P#"):
    """The example gazette's paragraphs, or with "$A$" its titles."""
    return [text for line_marker, text in marked_lines(language) if line_marker == marker]


def prose(language):
    """A few paragraphs that fit on one page."""
    return [DEVANAGARI[language]] if language in DEVANAGARI else gazette_texts(language)[:3]


def tagged(tag, texts):
    return "".join(f"<{tag}>{text}</{tag}>" for text in texts)


def pdf_bytes(writer):
    buffer = io.BytesIO()
    writer.write(buffer)
    return buffer.getvalue()


@cache
def _sample_pages():
    """Every sample, from one run of the browser, because starting it takes far longer than typesetting."""
    bodies = {language: tagged("p", prose(language)) for language in LANGUAGES}
    for language in DRAVIDIAN:
        first, second, _ = prose(language)
        bodies[f"{language} with English"] = f"<p>{first} {ENGLISH_AND_DIGITS} {second}</p>"
    bodies |= {f"te paragraph {number}": f"<p>{text}</p>" for number, text in enumerate(prose("te"), 1)}
    bodies["overprinted"] = "".join(f"<p style='position: absolute; left: {x}px'>{OVERPRINTED}</p>" for x in (0, 0.5))
    style = BARE + "section { position: relative; min-height: 20mm } section + section { break-before: page }"
    pdf = print_pdf(tagged("section", bodies.values()), style)
    return dict(zip(bodies, pypdf.PdfReader(io.BytesIO(pdf)).pages, strict=True))


def sample_pdf(name):
    """A PDF of one bare page with a text layer. A language's code names the page that has its `prose`."""
    writer = pypdf.PdfWriter()
    writer.add_page(_sample_pages()[name])
    return pdf_bytes(writer)


def open_pdf(pdf):
    return open_pages(Location.of("a.pdf"), pdf)


def read_pdf(folder, pdf, language="en", **options):
    (folder / "a.pdf").write_bytes(pdf)
    return read_document(folder / "a.pdf", language, **options)


def text_of(page):
    return " ".join(line for block in page.blocks for line in block.lines)


def read_first_page(pdf, language):
    """The `Page`, and all its text as one string."""
    page = read_page(open_pdf(pdf), 1, get_language(language), Tesseract())
    return page, text_of(page)


@cache
def line_images(language):
    """The lines of a language's `prose`."""
    return find_lines(preprocess(open_pdf(sample_pdf(language)).draw(1)))


def recognise(lines, language, **settings):
    """Tesseract's words for all the lines, in one list."""
    return [word for words in Tesseract(**settings).recognise(lines, get_language(language)) for word in words]
