"""Writing a corpus in the formats that other tools read."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache
from itertools import combinations, islice
from typing import Any, BinaryIO, Literal
from xml.sax.saxutils import escape, quoteattr

import pyarrow as pa
import pyarrow.parquet as pq
import regex

from sandarbha import __version__
from sandarbha.corpus.dataset.tables import Corpus, schemas
from sandarbha.errors import UserError
from sandarbha.files.location import Location
from sandarbha.files.result_folders import claim_folder
from sandarbha.files.tables import csv_bytes, csv_header
from sandarbha.text.languages import LANGUAGES
from sandarbha.text.normalisation import word_spans
from sandarbha.text.sentences import sentence_spans

Format = Literal["jsonl", "tmx", "moses", "copara", "datasets"]
Table = Literal["paragraphs", "articles", "sentences"]
_Open = Callable[[str], BinaryIO]
_NOT_XML = regex.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _texts(corpus: Corpus, row: dict[str, Any]) -> dict[str, str]:
    return {code: row[code] for code in corpus.languages if row[code]}


def _jsonl(corpus: Corpus, table: Table) -> Iterator[bytes]:
    for row in corpus.rows(table):
        yield json.dumps(row, ensure_ascii=False).encode() + b"\n"


def _tmx(corpus: Corpus, table: Table) -> Iterator[bytes]:
    segment = {"paragraphs": "paragraph", "articles": "block", "sentences": "sentence"}[table]
    yield (
        '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
        f'<header creationtool="Sandarbha" creationtoolversion="{__version__}" segtype="{segment}" o-tmf="Sandarbha" '
        f'adminlang="en" srclang="{corpus.languages[0]}" datatype="plaintext"/>\n<body>\n'
    ).encode()
    for row in corpus.rows(table):
        texts = _texts(corpus, row)
        properties = "".join(f'<prop type="x-{name}">{row[name]}</prop>' for name in ("split", "score"))
        variants = "".join(f'\n <tuv xml:lang="{code}"><seg>{escape(text)}</seg></tuv>' for code, text in texts.items())
        unit = f'<tu tuid={quoteattr(row["id"])} srclang="{next(iter(texts))}">{properties}{variants}\n</tu>\n'
        yield _NOT_XML.sub(" ", unit).encode()
    yield b"</body>\n</tmx>\n"


def _copara(corpus: Corpus, table: Table) -> Iterator[bytes]:
    measures = ("", " Tokens", " Sentences", " Words")
    yield csv_header(["Index", *(LANGUAGES[code].name + measure for code in corpus.languages for measure in measures)])
    for index, row in enumerate(corpus.rows(table)):
        cells: list[object] = [index]
        for code in corpus.languages:
            text = row[code]
            cells += [text, row["tokens"][code], len(sentence_spans(text)), len(word_spans(text))] if text else [""] * 4
        yield csv_bytes([cells])


def _moses(corpus: Corpus, table: Table, open_file: _Open) -> None:
    for row in corpus.rows(table):
        texts = _texts(corpus, row)
        for pair in combinations(texts, 2):
            for code in pair:
                line = " ".join(texts[code].split()) + "\n"
                open_file(f"{row['split']}.{'-'.join(pair)}.{code}").write(line.encode())


def _datasets(corpus: Corpus, table: Table, open_file: _Open) -> None:
    schema = schemas(corpus.languages)[table]
    for split, name in (("train", "train"), ("dev", "validation"), ("test", "test")):
        rows = (row for row in corpus.rows(table) if row["split"] == split)
        if batch := list(islice(rows, 5000)):
            with pq.ParquetWriter(open_file(f"{name}.parquet"), schema) as writer:
                while batch:
                    writer.write_table(pa.Table.from_pylist(batch, schema))
                    batch = list(islice(rows, 5000))


_FILE_FORMATS = {"jsonl": _jsonl, "tmx": _tmx, "copara": _copara}
_FOLDER_FORMATS = {"moses": _moses, "datasets": _datasets}


def export_corpus(corpus: Corpus, format: Format, out: str | os.PathLike[str], table: Table = "paragraphs") -> None:
    """`moses` and `datasets` write a folder; the others write a file."""
    place = Location.of(out)
    if table not in ("paragraphs", "articles", "sentences"):
        raise UserError(f"Table {table!r} cannot be exported. Use paragraphs, articles or sentences.")
    if format in _FILE_FORMATS:
        if place.is_folder():
            raise UserError(f"{place}: is a folder, but {format} is written as one file. Name a file.")
        with place.writer() as stream:
            stream.writelines(_FILE_FORMATS[format](corpus, table))
    elif format in _FOLDER_FORMATS:
        with claim_folder(place, f"{format} export"), ExitStack() as files:
            for earlier in place.files():
                if regex.fullmatch(r"(train|dev|validation|test)\.(parquet|\w+-\w+\.\w+)", earlier.relative_to(place)):
                    earlier.delete()
            _FOLDER_FORMATS[format](corpus, table, cache(lambda name: files.enter_context((place / name).writer())))
    else:
        raise UserError(f"Unknown format {format!r}. Use one of: {', '.join([*_FILE_FORMATS, *_FOLDER_FORMATS])}.")
