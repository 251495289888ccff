"""The steps from an edition's files to its stored sentences. Each takes and returns references, never text."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import lru_cache

from sandarbha.corpus.align.units import EditionText, cut_into_units
from sandarbha.corpus.build.cache import Work, WorkerDeathError
from sandarbha.corpus.inputs.aligned_tables import read_column
from sandarbha.corpus.inputs.plan import Edition
from sandarbha.corpus.settings import Settings
from sandarbha.documents.layout.assemble import assemble
from sandarbha.documents.page_reader import read_page
from sandarbha.documents.reader import get_engine, language_problem
from sandarbha.documents.records import Document, Page, PageError
from sandarbha.documents.sources.page_files import MAX_FILE_BYTES, PageFile, open_pages
from sandarbha.documents.sources.text import read_text_file
from sandarbha.errors import UserError
from sandarbha.files.digest import digest
from sandarbha.files.formats import PAGE_SUFFIXES
from sandarbha.files.location import Location
from sandarbha.text.languages import LANGUAGES

READER_VERSION = 2  # raise it when reading gives other results, so that stored pages are read again
MAX_SENTENCES = 200_000


@dataclass(frozen=True)
class PageRef:
    file: Location
    sha256: str
    number: int
    language: str
    key: str


@dataclass(frozen=True)
class EditionRef:
    """An edition on its way through the build. With a `problem`, it goes no further."""

    edition: Edition
    problem: str = ""
    hashes: tuple[str, ...] = ()
    pages: tuple[PageRef, ...] = ()
    unread: tuple[PageRef, ...] = ()
    failures: dict[str, str] = field(default_factory=dict)  # by page key
    key: str = ""
    chunks: tuple[str, ...] = ()
    methods: dict[str, int] = field(default_factory=dict)  # pages, by how and why they were read


@lru_cache(maxsize=1)
def opened(file: Location, sha256: str) -> PageFile:
    data = file.read(MAX_FILE_BYTES)
    if hashlib.sha256(data).hexdigest() != sha256:
        raise UserError(f"{file}: changed during the build. Build again.")
    return open_pages(file, data)


def _inspect(work: Work, settings: Settings, edition: Edition) -> EditionRef:
    hashes, pages = [], []
    for file in edition.files:
        data = file.read(MAX_FILE_BYTES)
        hashes.append(hashlib.sha256(data).hexdigest())
        if file.suffix in PAGE_SUFFIXES:
            count = open_pages(file, data).page_count
            try:
                engine = get_engine(settings.engine).signature(LANGUAGES[edition.language])
            except UserError as error:
                raise UserError(f"{file}: {error}") from error
            folder = digest(hashes[-1], edition.language, engine, settings.force_ocr, READER_VERSION)
            pages += [
                PageRef(file, hashes[-1], n, edition.language, f"pages/{folder}/{n}") for n in range(1, count + 1)
            ]
    unread = tuple(page for page in pages if not work.has(page.key))
    ref = EditionRef(edition, hashes=tuple(hashes), pages=tuple(pages), unread=unread)
    return ref if unread else store_text(work, ref)


def inspect(work: Work, settings: Settings, edition: Edition) -> EditionRef:
    """Open an edition and list its unread pages. One that has none is finished here."""
    try:
        return work.guarded(repr(edition), lambda: _inspect(work, settings, edition))
    except UserError as error:
        return EditionRef(edition, str(error))
    except WorkerDeathError as error:
        return EditionRef(edition, f"{edition.files[0]}: {error}.")


def store_page(work: Work, settings: Settings, page: PageRef) -> str:
    """Read and keep one page. Returns why that failed, if it did: a failure is not kept, so a rerun tries again."""

    def read() -> Page:
        engine, language = get_engine(settings.engine), LANGUAGES[page.language]
        return read_page(opened(page.file, page.sha256), page.number, language, engine, not settings.force_ocr)

    try:
        if not work.has(page.key):
            work.put(page.key, work.guarded(f"{page.file} {page.key}", read))
    except (PageError, WorkerDeathError) as error:
        return str(error)
    except UserError:
        raise
    except Exception as error:  # one strange page must not cost the whole build
        return f"reading it raised {type(error).__name__}: {error}"
    return ""


def _document(work: Work, ref: EditionRef) -> tuple[Document, list[Page]]:
    if ref.edition.is_table:
        return read_column(ref.edition.files[0], ref.edition.language), []
    if not ref.pages:
        return read_text_file(ref.edition.files[0]), []
    pages = [
        Page(number, "failed", ref.failures[page.key])
        if page.key in ref.failures
        else replace(work.get(page.key, Page), number=number)
        for number, page in enumerate(ref.pages, 1)
    ]
    return assemble(pages), pages


def _check(ref: EditionRef, document: Document, pages: list[Page]) -> None:
    file, language = ref.edition.files[0], LANGUAGES[ref.edition.language]
    if doubt := language_problem(document, pages, language):
        raise UserError(f"{file}: {doubt}. Rename it for its real language, or scan it better.")
    if not document.paragraphs:
        cause = next(iter(ref.failures.values()), "check that it is the right file")
        raise UserError(f"{file}: no text was read from it; {cause}.")


def store_text(work: Work, ref: EditionRef) -> EditionRef:
    """Put an edition's pages together, check its language, and keep its paragraphs and sentences."""
    edition = ref.edition
    names = [str(file) for file in edition.files]
    key = "editions/" + digest(
        names, ref.hashes, edition.language, [p.key for p in ref.pages], ref.failures, READER_VERSION
    )
    if work.has(key):
        text = work.get(key, EditionText)
    else:
        try:
            document, pages = _document(work, ref)
            _check(ref, document, pages)
        except UserError as error:
            return replace(ref, problem=str(error))
        origins = [(str(page.file), page.sha256, page.number) for page in ref.pages] or [(names[0], ref.hashes[0], 0)]
        text = cut_into_units(document, edition.language, origins, keep_whole=edition.is_table)
        if len(sentences := text.sentences()) > MAX_SENTENCES:
            return replace(ref, problem=f"{names[0]}: has over {MAX_SENTENCES:,} sentences. Split it into issues.")
        methods = Counter(f"{page.method}: {page.reason}" if page.reason else page.method for page in pages)
        text = replace(text, chunks=work.put_chunks(sentences), methods=dict(methods))
        work.put(key, text)
    return replace(ref, key=key, chunks=tuple(text.chunks), methods=text.methods, unread=())
