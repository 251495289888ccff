"""Reading a collection: text files, PDFs, tables, a BEIR folder or a built corpus."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sandarbha.errors import UserError
from sandarbha.files.digest import digest
from sandarbha.files.formats import PAGE_SUFFIXES, TEXT_SUFFIXES
from sandarbha.files.lines import MAX_LINES_BYTES
from sandarbha.files.location import Location, ray_job_hint
from sandarbha.files.parallel import is_corpus, read_parallel
from sandarbha.files.records import TABLE_SUFFIXES, read_fields
from sandarbha.files.result_folders import MANIFEST
from sandarbha.files.tables import TableRow
from sandarbha.retrieval.collection.chapters import split_chapters, without_header
from sandarbha.retrieval.collection.documents import Text
from sandarbha.retrieval.collection.schemes import each_scheme
from sandarbha.retrieval.collection.verses import Passage, fitted, lines_of, split_verses
from sandarbha.text.english import is_english
from sandarbha.text.languages import get_language
from sandarbha.text.romanisation import Scheme, is_roman

log = logging.getLogger(__name__)

BEIR_CORPUS = "corpus.jsonl"
DOCUMENT_IDS = ("corpus id", "doc id", "docid", "document id", "docno")
_PLAIN_SUFFIXES = TEXT_SUFFIXES | {".md", ".itx"}
_ONE_LONG_DOCUMENT = 2000  # passages


def content_id(kind: str, text: str) -> str:
    """For a table that has no ids, such as Anveshana's."""
    return f"{kind}-{digest(' '.join(lines_of(text)))[:12]}"


def _refuse_duplicates(texts: Sequence[Text], where: object) -> None:
    seen: set[str] = set()
    for text in texts:
        if text.id in seen:
            raise UserError(f"{where}: has two documents with the id {text.id!r}. Rename or remove one.")
        seen.add(text.id)


@dataclass(frozen=True)
class Reader:
    language: str = "sa"
    scheme: Scheme | None = None
    split: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    read_pages: Callable[[list[Location]], list[str]] | None = None
    as_translations: bool = False  # a passage with no reference is then a line, however long

    def read(self, place: Location) -> list[Text]:
        if place.is_folder() and is_corpus(place):
            texts = self._built_corpus(place)
        else:
            texts = [text for own in self._by_file(place) for text in own]
        if not texts:
            raise UserError(f"{place}: holds no text. Give text files, PDFs, CSV, JSON Lines or a BEIR folder.")
        # The splits of one data set repeat its documents, which are named by their text.
        repeated = {text.id: text for text in texts if text.id.startswith("doc-")}
        texts = [text for text in texts if repeated.get(text.id, text) is text or repeated[text.id] != text]
        _refuse_duplicates(texts, place)
        return [replace(text, source=str(place)) for text in texts]

    def of_pairs(self, rows: Iterable[tuple[str, str]], file: Location) -> list[Text]:
        """From the ids and texts of a table that has been read already."""
        texts = [Text(name, "", own, source=str(file)) for name, text in rows if (own := self._passages(text))]
        return self._with_schemes(texts, file)

    def _files(self, place: Location) -> list[Location]:
        if (place / BEIR_CORPUS).is_file():
            return [place / BEIR_CORPUS]
        if not (place.is_file() or place.is_folder()):
            raise UserError(f"{place}: no such file or folder. Check the path.{ray_job_hint(place)}")
        suffixes = {*_PLAIN_SUFFIXES, *TABLE_SUFFIXES, *(PAGE_SUFFIXES if self.read_pages else ())}
        if place.is_file():
            if place.suffix not in suffixes:
                raise UserError(f"{place}: is not of a kind that can be read. Use one of: {' '.join(sorted(suffixes))}")
            return [place]
        files = place.files()
        made = tuple(f"{file.parent.path}/" for file in files if file.name == ".sandarbha" and file.parent != place)
        files = [file for file in place.visible_files() if not file.path.startswith(made)]
        if others := [file.name for file in files if file.suffix not in suffixes and file.name != MANIFEST]:
            log.warning("%s: left out, as not text, PDF or a table: %s.", place, some(others))
        return [file for file in files if file.suffix in suffixes]

    def _by_file(self, place: Location) -> Iterator[list[Text]]:
        files = self._files(place)
        scans = [file for file in files if file.suffix in PAGE_SUFFIXES]
        scanned = dict(zip(scans, self.read_pages(scans), strict=True)) if scans and self.read_pages else {}
        for file in files:
            if file.suffix in TABLE_SUFFIXES:
                texts = self._table(file)
                if file != place and sum(own.suffix in TABLE_SUFFIXES for own in files) > 1:
                    name = file.relative_to(place)[: -len(file.suffix)]  # row and chapter numbers repeat across files
                    texts = [replace(own, id=f"{name}_{own.id}") if own.id.isdigit() else own for own in texts]
            else:
                name = (file.name if file == place else file.relative_to(place))[: -len(file.suffix)]
                texts = self._work(file, name, scanned[file] if file in scanned else file.read_text(MAX_LINES_BYTES))
            if empty := [text.id for text in texts if not text.passages]:
                log.warning("%s: left out, as having no text: %s.", file, some(empty))
            yield self._with_schemes([text for text in texts if text.passages], file)

    def _passages(self, text: str) -> list[Passage]:
        verses = split_verses(lines := lines_of(text))
        by_line = self.as_translations and not all(own.reference for own in verses)
        return [Passage(line) for line in lines] if by_line else verses

    def _work(self, file: Location, name: str, text: str) -> list[Text]:
        lines = lines_of(text)
        if self.language == "sa" and len(body := without_header(lines)) < len(lines):
            log.warning("%s: left out the %d lines of notes before its first verse.", file, len(lines) - len(body))
            lines = body
        chapters = split_chapters(lines, self.split)
        if len(chapters) == 1:
            if self.split or len(chapters[0].passages) > _ONE_LONG_DOCUMENT:
                log.warning("%s: is one document, as no chapters were found. Check or give --split.", file)
            return [Text(name, "", self._passages(text) if self.as_translations else chapters[0].passages)]
        return [
            Text(own.name if "_" in own.name else f"{name}_{own.name}", own.title, own.passages) for own in chapters
        ]

    def _table(self, file: Location) -> list[Text]:
        language = get_language(self.language)
        names = [language.code, language.name.lower(), "text", "document", "contents", "content", "passage", "shloka"]
        fields = {
            "text": ["translation", "meaning", *names] if self.as_translations else names,
            "original": ["document", "sa", "sanskrit"] if self.as_translations else [],
            "book": ["book", "canto", "skandha", "kanda", "parva", "parvan", "mandala"],
            "id": [*DOCUMENT_IDS, "id"],
            "title": ["title"],
            "chapter": ["chapter", "adhyaya", "sarga"],
            "verse": ["verse", "verse number", "reference"],
            "query": ["query", "question"],
        }
        rows = read_fields(file, fields, ["text"], self.columns)
        if rows and "chapter" in rows[0].cells and ("verse" in rows[0].cells or "id" not in rows[0].cells):
            return self._verse_rows(rows, file)
        if rows and "query" in rows[0].cells:  # beside a query, a bare `id` is the row's and not the document's
            rows = read_fields(file, {**fields, "id": DOCUMENT_IDS}, ["text"], self.columns)
        texts, seen = [], set()
        for row in rows:
            if "id" in row.cells and not row["id"]:
                raise UserError(f"{file}, row {row.number}: has no id. Give it one.")
            if row["query"] and (row["id"], row["text"]) in seen:
                continue
            seen.add((row["id"], row["text"]))
            name = row["id"] or content_id("doc", row["original"] or row["text"])
            texts.append(Text(name, row["title"], self._passages(row["text"])))
        return texts

    def _verse_rows(self, rows: list[TableRow], file: Location) -> list[Text]:
        chapters: dict[str, Text] = {}
        last = ""
        for row in rows:
            if not row["chapter"]:
                raise UserError(f"{file}, row {row.number}: has no chapter. Give it one.")
            name = ".".join(filter(None, (row["book"], row["chapter"])))
            own = chapters.setdefault(name, Text(name, row["title"], []))
            if name != last and row["verse"] and any(each.reference == row["verse"] for each in own.passages):
                raise UserError(
                    f"{file}, row {row.number}: has verse {row['verse']} of chapter {name} again. "
                    "If it is of another book, add a `book` column."
                )
            last = name
            passages = self._passages(row["text"])
            own.passages.extend(replace(each, reference=row["verse"] or each.reference) for each in passages)
        return list(chapters.values())

    def _built_corpus(self, folder: Location) -> list[Text]:
        articles: dict[str, list[Passage]] = {}
        for row in read_parallel(folder.uri):
            passages = articles.setdefault(row.document or "", [])
            passages.append(Passage(row.texts.get(self.language, ""), str(len(passages) + 1)))
        texts = (Text(name, "", fitted(own)) for name, own in articles.items())
        return [text for text in texts if text.passages]

    def _with_schemes(self, texts: list[Text], file: Location) -> list[Text]:
        if self.language != "sa":
            return texts
        bodies = {text.id: " ".join(own.text for own in text.passages[:100]) for text in texts}
        roman = {name: body for name, body in bodies.items() if is_roman(body) and not is_english(body)}
        schemes = each_scheme(roman, file, self.scheme)
        return [replace(text, scheme=schemes.get(text.id)) for text in texts]


def some(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
