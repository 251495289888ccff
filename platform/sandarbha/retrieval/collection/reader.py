"""Read a collection into documents, from text, Word and HTML files, PDFs, tables, a BEIR folder or a built corpus.

BEIR is the layout of most retrieval benchmarks: corpus.jsonl, queries.jsonl, and judgements in qrels/.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

import regex

from sandarbha.errors import UserError
from sandarbha.files.formats import (
    MARKUP_SUFFIXES,
    PAGE_SUFFIXES,
    TEXT_SUFFIXES,
    WORD_SUFFIXES,
    unsupported_format_message,
)
from sandarbha.files.lines import MAX_LINES_BYTES
from sandarbha.files.location import Location, ray_job_hint
from sandarbha.files.parallel import is_corpus, read_parallel
from sandarbha.files.records import TABLE_SUFFIXES, Fields, read_fields
from sandarbha.files.result_folders import MANIFEST, MARKER
from sandarbha.files.tables import HeaderError, TableRow
from sandarbha.retrieval.collection.chapters import split_chapters, without_header
from sandarbha.retrieval.collection.documents import ID_COLUMNS, SAMPLE_SIZE, Document, brief_list, content_id
from sandarbha.retrieval.collection.markup import read_markup, without_copies
from sandarbha.retrieval.collection.schemes import detect_schemes
from sandarbha.retrieval.collection.translations import with_english_passages
from sandarbha.retrieval.collection.verses import Passage, clean_lines, split_long_passages, split_verses
from sandarbha.text.language_detection import is_english
from sandarbha.text.languages import get_language
from sandarbha.text.romanisation import Scheme, is_roman

log = logging.getLogger(__name__)

BEIR_CORPUS = "corpus.jsonl"
_PLAIN_SUFFIXES = TEXT_SUFFIXES | {".itx"}
_WORK_SUFFIXES = _PLAIN_SUFFIXES | MARKUP_SUFFIXES
_EVALUATION_FILE = regex.compile(r"(?i)(.*[-_./])?(queries|qrels)([-_.]\w+)?\.(csv|tsv|jsonl|parquet)|(.*/)?qrels/.*")
_WHOLE_FLOAT = regex.compile(r"\d+\.0")
_STRAY_CHARACTERS = 20  # among Indic texts, a shorter one in ASCII is a note, or a spreadsheet's #N/A
_LONG_DOCUMENT_PASSAGES = 2000  # a file with more, and no chapters, probably has headings that were not recognised


def _with_whole_numbers(rows: list[TableRow]) -> list[TableRow]:
    """Drop the `.0` from each column of numbers that all have it, as pandas writes a column that has a gap."""
    columns = [name for name in ("book", "chapter", "verse") if any(row[name] for row in rows)]
    floats = [name for name in columns if all(_WHOLE_FLOAT.fullmatch(row[name]) for row in rows if row[name])]
    return [replace(row, cells=row.cells | {name: row[name].removesuffix(".0") for name in floats}) for row in rows]


@dataclass(frozen=True)
class CollectionReader:
    """The user's options for reading. An index's manifest stores `scheme`, `split` and `columns` by these names."""

    language: str = "sa"
    scheme: Scheme | None = None
    split: str | None = None  # a pattern for the lines that open a chapter
    columns: Mapping[str, str] = field(default_factory=dict)  # the user's names for the fields of a table
    # Without this, PDFs and images are not read.
    read_scans: Callable[[list[Location]], Mapping[Location, str | UserError]] | None = None
    problems: list[str] | None = None  # if given, a folder's unreadable files are noted here, and the rest are read
    files_read: list[Location] = field(default_factory=list)  # each file that gave its documents is added
    as_translations: bool = False  # a text that lacks references then has a passage for each line, however long
    with_translations: bool = False  # whether a table's column of English is kept beside its text
    option_prefix: str = "--"  # how errors spell an option: `--scheme` for a command, `data.scheme` for a recipe

    def read(self, path: Location) -> list[Document]:
        """All the documents of a file or folder. Refuses one that has none, or two with the same id."""
        is_built_corpus, earlier_problems = path.is_folder() and is_corpus(path), len(self.problems or ())
        documents = self._read_built_corpus(path) if is_built_corpus else list(self._read_files(path))
        if not documents:
            if problems := (self.problems or [])[earlier_problems:]:
                raise UserError("\n".join(problems))
            raise UserError(f"{path}: holds no text. Give text files, PDFs, CSV, JSON Lines or a BEIR folder.")
        # The splits of one data set repeat its documents. Of equal ones that `content_id` named, the last is kept.
        last_copies = {document.id: document for document in documents if document.id.startswith("doc-")}
        by_id: dict[str, Document] = {}
        for document in documents:
            if (last_copy := last_copies.get(document.id, document)) is document or last_copy != document:
                if document.id in by_id:
                    raise UserError(f"{path}: has two documents with the id {document.id!r}. Rename or remove one.")
                by_id[document.id] = replace(document, source=str(path))
        return list(by_id.values())

    def from_rows(self, rows: Iterable[tuple[str, str]], file: Location) -> list[Document]:
        """Make documents from the (id, text) rows of a table that has been read already. Empty ones are dropped."""
        documents = (Document(name, "", self._split_passages(text), source=str(file)) for name, text in rows)
        return self._with_schemes([document for document in documents if document.passages], file)

    def raw_texts(self, path: Location) -> Iterator[str]:
        """The contents of the text files and tables that `read` would parse, which is far quicker than parsing them."""
        for file in [] if path.is_folder() and is_corpus(path) else self._list_files(path)[0]:
            with suppress(UserError):  # `read` reports it
                if file.suffix in TABLE_SUFFIXES:
                    yield from (row["text"] for row in read_fields(file, self._table_fields(), ["text"], self.columns))
                elif file.suffix in _PLAIN_SUFFIXES:
                    yield file.read_text(MAX_LINES_BYTES)

    def _list_files(self, path: Location) -> tuple[list[Location], dict[str, list[str]]]:
        """The files to read, and the names of a folder's others by why they are left out.

        Results of Sandarbha's inside a folder, such as the index itself, are in neither.
        """
        if (path / BEIR_CORPUS).is_file():
            return [path / BEIR_CORPUS], {}
        suffixes = _WORK_SUFFIXES.union(TABLE_SUFFIXES, PAGE_SUFFIXES if self.read_scans else ())
        if path.is_file():
            if path.suffix not in suffixes:
                raise UserError(unsupported_format_message(path, suffixes))
            return [path], {}
        if not path.is_folder():
            raise UserError(f"{path}: no such file or folder. Check the path.{ray_job_hint(path)}")
        results = tuple(f"{file.parent.path}/" for file in path.files() if file.name == MARKER and file.parent != path)
        files, left_out = [], defaultdict(list)
        for file in path.visible_files():
            if file.path.startswith(results) or file.name == MANIFEST:
                continue
            if file.suffix not in suffixes:
                left_out["not of a kind that can be read"].append(file.name)
            elif _EVALUATION_FILE.fullmatch(file.relative_to(path)):
                left_out["queries or judgements (name one by itself to index it)"].append(file.name)
            else:
                files.append(file)
        return files, left_out

    def _read_text(self, file: Location, scanned: Mapping[Location, str | UserError]) -> str:
        if file.suffix in MARKUP_SUFFIXES:
            return read_markup(file, has_pattern=bool(self.split))
        if isinstance(text := scanned[file] if file in scanned else file.read_text(MAX_LINES_BYTES), UserError):
            raise text
        return text

    def _pass_over(self, file: Location, error: UserError) -> None:
        """Note a folder's file that cannot be read. A stray table or web page among texts is no mistake."""
        is_stray = isinstance(error, HeaderError) or file.suffix in MARKUP_SUFFIXES - WORD_SUFFIXES
        if self.problems is not None and not is_stray:
            self.problems.append(str(error))
        elif is_stray or file.suffix in WORD_SUFFIXES:
            log.warning("%s It was left out.", error)
        else:
            raise error

    def _read_files(self, path: Location) -> Iterator[Document]:
        files, left_out = self._list_files(path)
        for reason, names in left_out.items():
            log.warning("%s: left out, as %s: %s.", path, reason, brief_list(names))
        files = without_copies(path, files)
        scans = [file for file in files if file.suffix in PAGE_SUFFIXES]
        scanned = self.read_scans(scans) if scans and self.read_scans else {}
        has_several_tables = sum(file.suffix in TABLE_SUFFIXES for file in files) > 1
        for file in files:
            name = (file.name if file == path else file.relative_to(path))[: -len(file.suffix)]
            try:
                if file.suffix not in TABLE_SUFFIXES:
                    documents = self._split_work(file, name, self._read_text(file, scanned))
                elif has_several_tables:  # row and chapter numbers repeat across files
                    table = self._read_table(file)
                    documents = [replace(doc, id=f"{name}_{doc.id}") if doc.id.isdigit() else doc for doc in table]
                else:
                    documents = self._read_table(file)
                with_text = self._with_schemes([document for document in documents if document.passages], file)
            except UserError as error:
                if len(files) == 1:
                    raise
                self._pass_over(file, error)
                continue
            if empty_ids := [document.id for document in documents if not document.passages]:
                log.warning("%s: left out, as having no text: %s.", file, brief_list(empty_ids))
            self.files_read.append(file)
            yield from with_text

    def _split_passages(self, text: str) -> list[Passage]:
        verses = split_verses(lines := clean_lines(text))
        by_line = self.as_translations and not all(verse.reference for verse in verses)
        return [Passage(line) for line in lines] if by_line else verses

    def _split_work(self, file: Location, name: str, text: str) -> list[Document]:
        """A document for each chapter of a text. Its id starts with the file's `name`, unless it names its work."""
        lines = clean_lines(text)
        body = without_header(lines) if self.language == "sa" else lines
        if len(body) < len(lines):
            log.warning("%s: left out the %d lines of notes before its first verse.", file, len(lines) - len(body))
        chapters = split_chapters(body, self.split)
        if len(chapters) == 1:
            if self.split or len(chapters[0].passages) > _LONG_DOCUMENT_PASSAGES:
                log.warning("%s: is one document, as no chapters were found. Check or give --split.", file)
            return [Document(name, "", self._split_passages(text) if self.as_translations else chapters[0].passages)]
        ids = (chapter.name if "_" in chapter.name else f"{name}_{chapter.name}" for chapter in chapters)
        return [Document(next(ids), chapter.title, chapter.passages) for chapter in chapters]

    def _table_fields(self) -> Fields:
        language = get_language(self.language)
        names = [language.code, language.name.lower(), "text", "document", "contents", "content", "passage", "shloka"]
        return {
            "text": ["translation", "meaning", *names] if self.as_translations else names,
            "original": ["document", "sa", "sanskrit"] if self.as_translations else [],
            "book": ["book", "canto", "skandha", "kanda", "parva", "parvan", "mandala"],
            "id": [*ID_COLUMNS, "id"],
            "title": ["title"],
            "chapter": ["chapter", "adhyaya", "sarga"],
            "verse": ["verse", "verse number", "reference"],
            "query": ["query", "question"],
        } | ({"translation": ["translation", "english", "en", "meaning"]} if self.with_translations else {})

    def _row_passages(self, row: TableRow) -> list[Passage]:
        """The passages of a table's row, with its English if it has any."""
        passages, english = self._split_passages(row["text"]), row["translation"]
        if not (passages and english and is_roman(english)):
            return passages
        if len(passages) == 1:
            return [replace(passages[0], translation=" ".join(clean_lines(english)))]
        pieces = replace(self, as_translations=True)._split_passages(english)
        return with_english_passages(Document("", "", passages), Document("", "", pieces)).passages

    def _read_table(self, file: Location) -> list[Document]:
        """Read a table whose rows are documents, verses, or pairs of a query and a document."""
        rows = read_fields(file, fields := self._table_fields(), ["text"], self.columns)
        if rows and "chapter" in rows[0].cells and ("verse" in rows[0].cells or "id" not in rows[0].cells):
            return self._group_verse_rows(rows, file)
        if rows and "query" in rows[0].cells:  # beside a query, a bare `id` is the row's and not the document's
            rows = read_fields(file, {**fields, "id": ID_COLUMNS}, ["text"], self.columns)
        documents, seen = [], set()
        for row in rows:
            if "id" in row.cells and not row["id"]:
                raise UserError(f"{file}, row {row.number}: has no id. Give it one.")
            if not (row["query"] and (row["id"], row["text"]) in seen):  # pairs repeat a document for each query
                seen.add((row["id"], row["text"]))
                document_id = row["id"] or content_id("doc", row["original"] or row["text"])
                documents.append(Document(document_id, row["title"], self._row_passages(row)))
        return documents

    def _group_verse_rows(self, rows: list[TableRow], file: Location) -> list[Document]:
        """A document for each chapter of a table that has a verse in each row."""
        chapters: dict[str, Document] = {}
        last_name = ""
        for row in _with_whole_numbers(rows):
            if not row["chapter"]:
                raise UserError(f"{file}, row {row.number}: has no chapter. Give it one.")
            name = ".".join(filter(None, (row["book"], row["chapter"])))
            passages = chapters.setdefault(name, Document(name, row["title"], [])).passages
            if name != last_name and row["verse"] and any(passage.reference == row["verse"] for passage in passages):
                raise UserError(
                    f"{file}, row {row.number}: has verse {row['verse']} of chapter {name} again. "
                    "If it is of another book, add a `book` column."
                )
            last_name = name
            for passage in self._row_passages(row):
                passages.append(replace(passage, reference=row["verse"] or passage.reference))
        return list(chapters.values())

    def _read_built_corpus(self, folder: Location) -> list[Document]:
        """A document for each article of a folder from `corpus build`, with its paragraphs numbered from 1."""
        articles: dict[str, list[Passage]] = {}
        for row in read_parallel(folder.uri):
            passages = articles.setdefault(row.document or "", [])
            passages.append(Passage(row.texts.get(self.language, ""), str(len(passages) + 1)))
        documents = (Document(name, "", split_long_passages(passages)) for name, passages in articles.items())
        return [document for document in documents if document.passages]

    def _with_schemes(self, documents: list[Document], file: Location) -> list[Document]:
        """Set the scheme of each document that is Sanskrit in Latin letters."""
        if self.language != "sa":
            return documents
        samples = {document.id: " ".join(document.texts()[:SAMPLE_SIZE]) for document in documents}
        romanised = {name: sample for name, sample in samples.items() if is_roman(sample) and not is_english(sample)}
        strays = {name: text for name, text in romanised.items() if len(text) < _STRAY_CHARACTERS and text.isascii()}
        if strays and len(romanised) < len(samples) / 2 and not self.scheme:  # the rest are in an Indic script
            message = "%s: has only a few Latin letters, such as %r, as the text of: %s."
            log.warning(message, file, next(iter(strays.values())), brief_list(list(strays)))
            romanised = {name: text for name, text in romanised.items() if name not in strays}
        schemes = detect_schemes(romanised, file, self.scheme, self.option_prefix)
        return [replace(document, scheme=schemes.get(document.id)) for document in documents]
