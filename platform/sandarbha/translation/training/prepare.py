"""Writing tokenised shards and the test rows, through Ray Data."""

import json
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa

from sandarbha.errors import UserError
from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.files.parallel import ParallelRow
from sandarbha.files.result_folders import parquet_bytes, read_parquet
from sandarbha.files.tables import csv_bytes, csv_header
from sandarbha.models.hub import ModelRef
from sandarbha.models.seq2seq.checkpoint import open_checkpoint
from sandarbha.models.seq2seq.codec import Codec
from sandarbha.runtime.stages import StageRunner
from sandarbha.text.languages import get_direction, sort_language_codes
from sandarbha.translation.training.leakage import NEAR_COSINE, near_duplicates
from sandarbha.translation.training.pairs import SCHEMA, PairMaker
from sandarbha.translation.training.recipe import TranslationRecipe
from sandarbha.translation.training.splits import split_rows

log = logging.getLogger(__name__)

PREPARER_VERSION = 1
TEST_ROWS = "test.parquet"
_CHUNK_ROWS = 5000
_MAX_UNKNOWN_SHARE = 0.2
_NOTED_COUNTS = (
    "over-long pairs split",
    "split pairs that lost unaligned sentences",
    "over-long pairs dropped",
    "over-long sentences dropped",
)


@dataclass(frozen=True)
class Prepared:
    folder: Location
    directions: dict[str, dict[str, Any]]  # each one's counts, longest source, and shards by split
    near_duplicates: int | None

    def shards(self, split: str, directions: Sequence[str]) -> dict[str, list[Location]]:
        listed = {direction: self.directions[direction][split] for direction in directions}
        return {direction: [self.folder / name for name in names] for direction, names in listed.items() if names}


@dataclass(frozen=True)
class _Preparer:
    recipe: TranslationRecipe
    model: ModelRef
    folder: Location

    @property
    def _languages(self) -> list[str]:
        return sort_language_codes({code for direction in self.recipe.directions for code in direction.split("-")})

    def _table(self, records: Sequence[dict[str, Any]]) -> pa.Table:
        columns = ("split", "first", *self._languages, "sentence_pairs")
        return pa.Table.from_pylist(records, pa.schema(dict.fromkeys(columns, pa.string())))

    def _records(self) -> Iterator[dict[str, Any]]:
        languages = self._languages
        for row in split_rows(self.recipe.data):
            if texts := {code: row.texts[code] for code in languages if code in row.texts}:
                # A text has no more tokens than characters, give or take its tags.
                may_be_long = max(map(len, texts.values())) > self.recipe.data.max_tokens // 2
                pairs = json.dumps(row.sentence_pairs if may_be_long else [], ensure_ascii=False)
                yield {"split": row.split, "first": next(iter(texts.values())), **texts, "sentence_pairs": pairs}

    def write_chunks(self) -> tuple[list[Location], list[dict[str, Any]]]:
        """The chunks, and the test rows."""
        chunks: list[Location] = []
        tests, records = [], self._records()
        while batch := list(islice(records, _CHUNK_ROWS)):
            chunks.append(self.folder / "rows" / f"{len(chunks):05d}.parquet")
            chunks[-1].write(parquet_bytes(self._table(batch)))
            tests += [record for record in batch if record["split"] == "test"]
        return chunks, tests

    def tokenise(self, item: tuple[Location, str]) -> dict[str, Any]:
        (chunk, name), data = item, self.recipe.data
        direction = get_direction(name)
        codec = Codec(open_checkpoint(self.model.on_this_node()), direction, self.recipe.unify_scripts)
        maker = PairMaker(codec, direction, data.max_tokens, data.over_long == "split")
        examples: dict[str, list[dict[str, Any]]] = {"train": [], "dev": [], "test": []}
        for record in read_parquet(chunk).to_pylist():
            texts = {end.code: record[end.code] for end in direction if record[end.code]}
            row = ParallelRow(texts, record["split"], None, json.loads(record["sentence_pairs"]))
            examples[record["split"]] += maker.examples(row)
        shards = {split: f"{split}/{name}-{chunk.name}" for split, own in examples.items() if own}
        for split, shard in shards.items():
            (self.folder / shard).write(parquet_bytes(pa.Table.from_pylist(examples[split], SCHEMA)))
        return {"direction": name, "counts": maker.counts, "longest_source": maker.longest_source, **shards}

    def write_tests(self, stages: StageRunner, chunks: list[Location], tests: list[dict[str, Any]]) -> int | None:
        """Returns how many are near-duplicates, if they were looked for."""
        data, file, near = self.recipe.data, self.folder / TEST_ROWS, None
        if tests and data.near_duplicates != "ignore":
            (every := self.folder / "rows" / TEST_ROWS).write(parquet_bytes(self._table(tests)))
            near = near_duplicates(stages, data.similarity_model, every, chunks)
            rows = ((tests[row]["first"], text, round(cosine, 3)) for row, (cosine, text) in near.items())
            (self.folder / "near-duplicates.csv").write(csv_header(["test", "train", "cosine"]) + csv_bytes(rows))
            if data.near_duplicates == "remove":
                tests = [record for row, record in enumerate(tests) if row not in near]
        file.write(parquet_bytes(self._table(tests).select(["split", *self._languages])))
        return None if near is None else len(near)


def _summary(results: Sequence[dict[str, Any]]) -> dict[str, Any]:
    return {
        "counts": dict(sum((result["counts"] for result in results), Counter())),
        "longest_source": max(result["longest_source"] for result in results),
        **{split: [result[split] for result in results if split in result] for split in ("train", "dev")},
    }


def _check(name: str, counts: Counter[str], model: ModelRef) -> None:
    if not counts["train"]:
        raise UserError(f"Every {name} training pair is over data.max_tokens. Raise it.")
    for side, language in zip(("source", "target"), get_direction(name), strict=True):
        share = counts[f"unknown {side} tokens"] / counts[f"{side} tokens"]
        said = f"Model {model.name!r} has no piece for {share:.0%} of the {language.name} tokens"
        if share > _MAX_UNKNOWN_SHARE:
            raise UserError(f"{said}. Name a model that knows the script, or check the data's languages.")
        if share > 0.01:
            log.warning("%s.", said)


def _report(prepared: Prepared, removed: bool) -> None:
    for name, own in prepared.directions.items():
        counts = Counter(own["counts"])
        noted = "".join(f"; {counts[key]:,} {key}" for key in (*_NOTED_COUNTS, "rows that lack a side") if counts[key])
        log.info("%s", f"{name}: {counts['train']:,} train, {counts['dev']:,} dev and {counts['test']:,} test{noted}.")
    if prepared.near_duplicates:
        fate = "They are left out of the test rows" if removed else "data.near_duplicates=remove leaves them out"
        log.warning(
            "Test rows within cosine %s of a training row: %d. %s. See %s.",
            *(NEAR_COSINE, prepared.near_duplicates, fate, prepared.folder / "near-duplicates.csv"),
        )


def prepare(
    recipe: TranslationRecipe, model: ModelRef, hashes: dict[str, str], stages: StageRunner, work: Location
) -> Prepared:
    """Done once for all the runs under `work` that share their data and tokenizer."""
    settings = recipe.data.model_dump(exclude={"train", "dev", "test"})
    folder = work / digest(PREPARER_VERSION, hashes, model.revision, recipe.directions, recipe.unify_scripts, settings)
    if (summary := folder / "prepared.json").is_file():
        return Prepared(folder, **summary.read_json())
    preparer, names = _Preparer(recipe, model, folder), list(dict.fromkeys(recipe.directions))
    chunks, tests = preparer.write_chunks()
    results = stages.map("Tokenising", preparer.tokenise, [(chunk, name) for chunk in chunks for name in names])
    directions = {name: _summary([own for own in results if own["direction"] == name]) for name in names}
    for name, own in directions.items():
        _check(name, Counter(own["counts"]), model)
    prepared = Prepared(folder, directions, preparer.write_tests(stages, chunks, tests))
    summary.write_json({"directions": directions, "near_duplicates": prepared.near_duplicates})
    (folder / "rows").delete_folder()
    _report(prepared, recipe.data.near_duplicates == "remove")
    return prepared
