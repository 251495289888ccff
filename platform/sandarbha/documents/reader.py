"""Reading one file in this process."""

import logging
import os
from collections.abc import Generator, Sequence
from contextlib import closing
from typing import Literal

from sandarbha.documents.layout.assemble import assemble
from sandarbha.documents.ocr.cloud_vision import CloudVision
from sandarbha.documents.ocr.engine import OcrEngine
from sandarbha.documents.ocr.tesseract import Tesseract
from sandarbha.documents.page_reader import read_page
from sandarbha.documents.records import Document, Page, PageError
from sandarbha.documents.sources.page_files import MAX_FILE_BYTES, MAX_PAGES, open_pages
from sandarbha.documents.sources.text import read_text_file
from sandarbha.errors import UserError
from sandarbha.files.formats import PAGE_SUFFIXES, TEXT_SUFFIXES, unsupported_format_message
from sandarbha.files.location import Location
from sandarbha.text.language_detection import language_mismatch
from sandarbha.text.languages import Language, get_language

log = logging.getLogger(__name__)

_LOWEST_CONFIDENCE = 62


def get_engine(name: str) -> OcrEngine:
    engines: dict[str, OcrEngine] = {"tesseract": Tesseract(), "vision": CloudVision()}
    if name not in engines:
        raise UserError(f"Unknown OCR engine {name!r}. Use one of: {', '.join(engines)}.")
    return engines[name]


def language_problem(document: Document, pages: Sequence[Page], language: Language) -> str | None:
    """Why the document seems to be in another language, if it does."""
    text = " ".join(paragraph.text for paragraph in document.paragraphs[:: len(document.paragraphs) // 500 + 1])
    if other := language_mismatch(text[:200_000], language):
        return f"is given as {language.name}, but is written in {other}"
    # OCR writes its own script whatever the page holds, so only its confidence shows another language.
    scores = sorted(page.confidence for page in pages if page.confidence is not None)
    if len(scores) > len(pages) / 2 and scores[len(scores) // 2] < _LOWEST_CONFIDENCE:
        return f"does not read as {language.name}"
    return None


def read_pages(
    file: Location, language: Language, engine: OcrEngine, force_ocr: bool = False, max_pages: int = MAX_PAGES
) -> Generator[Page, None, None]:
    with closing(open_pages(file, file.read(MAX_FILE_BYTES), max_pages)) as page_file:
        engine.signature(language)
        for number in range(1, page_file.page_count + 1):
            try:
                yield read_page(page_file, number, language, engine, use_layer=not force_ocr)
            except PageError as error:
                raise UserError(f"{file}, page {number}: {error}.") from error


def read_document(
    file: str | os.PathLike[str],
    language: str,
    *,
    engine: Literal["tesseract", "vision"] = "tesseract",
    force_ocr: bool = False,
) -> Document:
    """The paragraphs of a PDF, page image or text file, in reading order."""
    place, known, recogniser = Location.of(file), get_language(language), get_engine(engine)
    if place.suffix in TEXT_SUFFIXES:
        return read_text_file(place)
    if place.suffix not in PAGE_SUFFIXES:
        raise UserError(unsupported_format_message(place))
    document = assemble(pages := list(read_pages(place, known, recogniser, force_ocr)))
    if doubt := language_problem(document, pages, known):
        log.warning("%s: %s. Check its language.", place, doubt)
    return document
