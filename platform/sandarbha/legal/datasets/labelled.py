"""Labelled documents: tables with a sentence and a label in each row, or lines of sentence, tab and label."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sandarbha.errors import UserError
from sandarbha.files.digest import record_text
from sandarbha.files.formats import TEXT_SUFFIXES
from sandarbha.files.lines import read_lines
from sandarbha.files.location import Location
from sandarbha.files.records import TABLE_SUFFIXES, read_fields
from sandarbha.files.tables import TableRow, column_name
from sandarbha.legal.orders.reader import SENTENCE_COLUMNS, language_of

log = logging.getLogger(__name__)

MAX_LABELS = 200


@dataclass(frozen=True)
class Document:
    name: str  # its translations have the same
    language: str
    sentences: list[str]
    labels: list[str | None]  # one with none is only context

    def key_text(self) -> str:
        """Spell this record for `digest`."""
        return record_text(
            "Document", name=self.name, language=self.language, sentences=self.sentences, labels=self.labels
        )


def label_key(label: str) -> str:
    return column_name(label.replace("-", " "))


def _rows(file: Location) -> list[TableRow]:
    if file.suffix in TABLE_SUFFIXES:
        fields = {"sentence": SENTENCE_COLUMNS, "label": ["label", "role"], "document": ["document", "order"]}
        return read_fields(file, fields, ["sentence", "label"])
    lines = {number: line.rpartition("\t") for number, line in enumerate(read_lines(file), 1) if line}
    if bare := next((number for number, (_, tab, _) in lines.items() if not tab), None):
        raise UserError(f"{file}, line {bare}: has no tab between its sentence and its label.")
    return [TableRow(number, {"sentence": text.strip(), "label": label}) for number, (text, _, label) in lines.items()]


def _documents(file: Location) -> Iterable[Document]:
    by_name: dict[str, list[TableRow]] = defaultdict(list)
    for row in _rows(file):
        if not row["sentence"]:
            raise UserError(f"{file}, row {row.number}: has no sentence. Fill it in, or remove the row.")
        by_name[row["document"] or file.name[: -len(file.suffix)]].append(row)
    if not by_name:
        raise UserError(f"{file}: has no sentences.")
    for name, rows in by_name.items():
        if not (language := language_of(sentences := [row["sentence"] for row in rows])):
            raise UserError(f"{file}: is in a script that Sandarbha does not know.")
        if bare := [row.number for row in rows if not row["label"]]:
            log.warning("%s: %d rows have no label, from row %d on. They are only context.", file, len(bare), bare[0])
        yield Document(name, language, sentences, [" ".join(row["label"].split()) or None for row in rows])


def unify_label_spellings(documents: Sequence[Document], known: Sequence[str] = ()) -> list[Document]:
    """Labels that differ only by case or spacing take a `known` spelling, or else their commonest."""
    counts = Counter(label for document in documents for label in document.labels if label)
    spelt = {label_key(label): label for label in [*(label for label, _ in reversed(counts.most_common())), *known]}
    if len(spelt) > MAX_LABELS:
        raise UserError(f"The data has {len(spelt):,} labels, over the limit of {MAX_LABELS}. Check its columns.")
    for label in counts:
        if label != spelt[label_key(label)]:
            log.warning("The label %r is taken as %r.", label, spelt[label_key(label)])
    return [replace(own, labels=[label and spelt[label_key(label)] for label in own.labels]) for own in documents]


def read_labelled(sources: Iterable[str | os.PathLike[str]]) -> list[Document]:
    """In order of name."""
    documents: dict[tuple[str, str], Document] = {}
    for place in map(Location.of, sources):
        files = place.visible_files() if place.is_folder() else [place]
        if not (files := [own for own in files if own.suffix in {*TABLE_SUFFIXES, *TEXT_SUFFIXES}]):
            raise UserError(f"{place}: holds no labelled sentences. Give CSV files with Sentence and Label columns.")
        for file in (own for own in files if own.name != "ratings.csv" or own == place):
            for own in _documents(file):
                if documents.setdefault((own.name, own.language), own) is not own:
                    raise UserError(f"{file}: is a second document named {own.name!r} in one language. Rename one.")
    return [documents[key] for key in sorted(documents)]
