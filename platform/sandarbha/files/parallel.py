"""Parallel text in any of its usual forms, as rows with a text for each language."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import regex

from sandarbha.errors import UserError, require_extra
from sandarbha.files.lines import read_parallel_lines
from sandarbha.files.location import Location, ray_job_hint
from sandarbha.files.records import TABLE_SUFFIXES, json_lines, parquet_rows
from sandarbha.files.result_folders import MANIFEST, read_manifest, read_parquet
from sandarbha.files.tables import HeaderError, read_table
from sandarbha.text.languages import find_language, sort_language_codes
from sandarbha.text.normalisation import match_key
from sandarbha.text.splits import SPLITS, find_split, hashed_split

CORPUS_FORMAT = 1
_DATASET_NAME = regex.compile(r"\w[\w-]*/[\w.-]+(?::[\w.-]+)?")


@dataclass(frozen=True)
class ParallelRow:
    texts: dict[str, str]  # by language code, in the language table's order; none is empty
    split: str | None = None
    document: str | None = None
    sentence_pairs: list[dict[str, str]] = field(default_factory=list)  # a built corpus has them

    @property
    def hashed_split(self) -> str:
        """Of the document, or else of the first text, so that it does not depend on which languages are used."""
        first = next(iter(self.texts.values()), "")
        return SPLITS[hashed_split(self.document or match_key(first) or first)]


def _texts(cells: Mapping[str, Any], where: object) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, cell in cells.items():
        if language := find_language(name):
            if language.code in found:
                raise UserError(f"{where}: has two columns for {language.name}. Remove or rename one.")
            found[language.code] = "" if cell is None else " ".join(str(cell).split())
    return {code: found[code] for code in sort_language_codes(found) if found[code]}


def _row(record: Mapping[str, Any], where: str, split: str | None) -> ParallelRow:
    cells = {name.strip().lower(): cell for name, cell in record.items()}
    if isinstance(nested := cells.get("translation"), dict):  # as on the Hugging Face hub
        cells |= nested
    if "split" in cells and not (split := find_split(str(cells["split"]))):
        raise UserError(f"{where}: its split is {cells['split']!r}. Use train, dev or test.")
    document = next((cells[name] for name in ("document", "article") if cells.get(name) not in (None, "")), None)
    return ParallelRow(_texts(cells, where), split, None if document is None else str(document))


def split_in_name(file: Location, folder: Location) -> str | None:
    """Also in `newstest2014.en` and `devset.tsv`."""
    parts = regex.split(r"[\W_\d]+", file.relative_to(folder).lower())
    return next(filter(None, (find_split(regex.sub(r"^news|(set|data)$", "", part)) for part in parts[::-1])), None)


def _spreadsheet(file: Location) -> Iterator[tuple[int, Mapping[str, Any]]]:
    def is_header(names: set[str]) -> bool:
        return sum(find_language(name) is not None for name in names) > 1

    try:
        for row in read_table(file, is_header, "two or more languages, such as English and Tamil"):
            yield row.number, row.cells
    except HeaderError:
        codes = regex.search(r"(\p{L}+)-(\p{L}+)\.tsv$", file.name.lower())
        if not (codes and all(map(find_language, codes.groups()))):
            raise
        for number, line in enumerate(file.read_text().split("\n"), 1):
            if line.strip():
                if len(cells := line.split("\t")) != 2:
                    raise UserError(f"{file}, row {number}: has no header, so it needs just two cells.") from None
                yield number, dict(zip(codes.groups(), cells, strict=True))


def _table(file: Location, split: str | None) -> Iterator[ParallelRow]:
    read = {".parquet": parquet_rows, ".jsonl": json_lines}.get(file.suffix, _spreadsheet)
    return (_row(record, f"{file}, row {number}", split) for number, record in read(file))


def _moses_name(file: Location) -> tuple[str, str] | None:
    """`train.kn` and `train.kn.txt` are the Kannada side of `train`."""
    stem, _, code = (file.path[:-4] if file.suffix == ".txt" else file.path).rpartition(".")
    return (stem, language.code) if (language := find_language(code)) else None


def _moses(files: Iterable[Location], folder: Location | None) -> Iterator[ParallelRow]:
    sides: dict[str, dict[str, Location]] = defaultdict(dict)
    for file in files:
        if name := _moses_name(file):
            if other := sides[name[0]].get(name[1]):
                raise UserError(f"{file} and {other}: are the same side of one set of files. Remove one.")
            sides[name[0]][name[1]] = file
    for own in sides.values():
        first = next(iter(own.values()))
        if len(own) < 2:
            raise UserError(f"{first}: has no partner. Moses files differ only in their language, as train.en does.")
        split = split_in_name(first, folder) if folder else None
        for lines in zip(*read_parallel_lines(list(own.values())), strict=True):
            yield ParallelRow(_texts(dict(zip(own, lines, strict=True)), first), split)


def is_corpus(folder: Location) -> bool:
    return (folder / MANIFEST).is_file() and (folder / "paragraphs").is_folder()


def _corpus(folder: Location, table: str) -> Iterator[ParallelRow]:
    shards = read_manifest(folder, "corpus", CORPUS_FORMAT)["shards"]
    # A shard holds one issue, in the same order in each table, but an issue with no sentence pair has no such shard.
    issues = (read_parquet(folder / shard).to_pylist() for shard in shards["sentences"] if table != "sentences")
    waiting: list[dict[str, Any]] = next(issues, [])
    for shard in shards[table]:
        rows, pairs = read_parquet(folder / shard).to_pylist(), defaultdict(list)
        if waiting and waiting[0]["issue"] == rows[0]["issue"]:
            for pair in waiting:
                pairs[pair[table.removesuffix("s")]].append(_texts(pair, folder))
            waiting = next(issues, [])
        for row in rows:
            texts = {code: text for code, text in _texts(row, folder).items() if not row.get("lacking", {}).get(code)}
            yield ParallelRow(texts, row["split"], row.get("article"), pairs[row["id"]])


def _dataset(name: str, saved: bool) -> Iterator[ParallelRow]:
    require_extra("train", "datasets")
    import datasets

    try:
        loaded = datasets.load_from_disk(name) if saved else datasets.load_dataset(*name.split(":"))
    except Exception as error:  # the hub client's errors share no base class
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise UserError(f"{name}: is not a file or folder here, nor a data set that loads ({cause}).") from error
    splits = loaded if isinstance(loaded, dict) else {"": loaded}
    for spelling, records in splits.items():
        # `datasets` calls everything `train` when there is no split.
        if not (split := find_split(spelling) if len(splits) > 1 else None) and len(splits) > 1:
            raise UserError(f"{name}: has a split named {spelling!r}. Only train, dev and test are read.")
        yield from (_row(record, f"{name}, row {number}", split) for number, record in enumerate(records, 1))


def _folder(folder: Location, table: str) -> Iterator[ParallelRow]:
    if is_corpus(folder):
        return _corpus(folder, table)
    if (folder / "dataset_dict.json").is_file() or (folder / "dataset_info.json").is_file():
        return _dataset(str(folder), saved=True)
    files = folder.visible_files()
    tables = [file for file in files if file.suffix in TABLE_SUFFIXES]
    if not tables and not any(map(_moses_name, files)):
        raise UserError(f"{folder}: holds no finished corpus, tables or Moses files (train.en, train.kn).")
    rows = chain(*(_table(file, split_in_name(file, folder)) for file in tables), _moses(files, folder))
    read = [file for file in files if file in tables or _moses_name(file)]
    unnamed = [file.name for file in read if not split_in_name(file, folder)]
    return _each_with_split(rows, folder, unnamed) if len(unnamed) < len(read) else rows


def _each_with_split(rows: Iterable[ParallelRow], folder: Location, unnamed: list[str]) -> Iterator[ParallelRow]:
    for row in rows:
        if row.split is None:
            raise UserError(
                f"{folder}: some files are named for a split, but not {', '.join(unnamed[:4])}. "
                "Put train, dev or test in every name, or give the files one by one."
            )
        yield row


def read_parallel(source: str, table: str = "paragraphs") -> Iterator[ParallelRow]:
    """`source` is a built corpus, a table, Moses files or their stem, a folder of these, or a `datasets` name.

    `table` matters only to a built corpus.
    """
    place = Location.of(source)
    if place.is_folder():
        return _folder(place, table)
    if place.is_file() and place.suffix in TABLE_SUFFIXES:
        return _table(place, None)
    stem = name[0] if place.is_file() and (name := _moses_name(place)) else place.path
    if sides := [file for file in place.parent.files(recursive=False) if (_moses_name(file) or [None])[0] == stem]:
        return _moses(sides, None)
    if place.is_file():
        raise UserError(
            f"{place}: is not named as parallel text. Use {', '.join(TABLE_SUFFIXES)}, or train.en and train.kn."
        )
    if _DATASET_NAME.fullmatch(source) and not place.suffix and not place.parent.is_folder():
        return _dataset(source, saved=False)
    raise UserError(
        f"{place}: no such file or folder. Check the path, or make it with `corpus build` or `data get`."
        f"{ray_job_hint(place)}"
    )
