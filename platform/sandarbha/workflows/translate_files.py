"""Translating a folder of text files through Ray Data."""

import json
from dataclasses import asdict
from functools import partial
from typing import Any

from sandarbha import DEFAULT_TRANSLATOR
from sandarbha.errors import UserError
from sandarbha.files.digest import digest
from sandarbha.files.formats import TEXT_SUFFIXES
from sandarbha.files.lines import MAX_LINES_BYTES
from sandarbha.files.location import Location
from sandarbha.files.result_folders import claim_folder
from sandarbha.files.tables import csv_bytes, csv_header
from sandarbha.models.cached_map import LazyCluster, TextFunction
from sandarbha.models.translators.cached import translate_cached
from sandarbha.translation import Translator

FLAGS = "flags.csv"


def _open(options: dict[str, Any], model: str, source: str, target: str) -> TextFunction:
    translator = Translator(model, source, target, threads=1, **options)
    return lambda lines: [json.dumps(asdict(own)) for own in translator.translate(lines)]


def translate_files(
    given: Location, out: Location, model: str | None, ends: tuple[str, str], **options: Any
) -> tuple[int, list[str]]:
    """How many files were written, and why the others were not. A rerun translates only new lines."""
    Translator(model, *ends, **options)  # to fail early
    root, files = (given, given.visible_files()) if given.is_folder() else (given.parent, [given])
    if root == out:
        raise UserError(f"{out}: holds the input, which its translation would replace. Give --out another folder.")
    names = [own.relative_to(root) for own in files if own == given or not own.path.startswith(f"{out.path}/")]
    lines, faults = {}, []
    for name in names:
        try:
            if given.is_folder() and (root / name).suffix not in TEXT_SUFFIXES:
                raise UserError(f"{root / name}: is not a text file.")
            lines[name] = (root / name).read_text(MAX_LINES_BYTES).splitlines(keepends=True)
        except UserError as error:
            faults.append(str(error))
    if not lines:
        raise UserError("\n".join(faults) or f"{given}: holds no files outside --out.")
    every, kept, flags = [line for own in lines.values() for line in own], out / ".kept" / digest(options), []
    with (
        claim_folder(out, "set of translations"),
        LazyCluster(gpus=0 if options.get("device") == "cpu" else None) as cluster,
    ):
        done = iter(translate_cached(every, model or DEFAULT_TRANSLATOR, ends, partial(_open, options), kept, cluster))
        for name, own in lines.items():
            written = [json.loads(next(done)) for _ in own]
            (out / name).write("".join(line["text"] for line in written).encode())
            flags += [(name, str(number), why) for number, line in enumerate(written, 1) for _, why in line["flags"]]
        (out / FLAGS).write(csv_header(["file", "line", "reason"]) + csv_bytes(flags))
    return len(lines), faults
