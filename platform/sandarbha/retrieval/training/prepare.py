"""From checked pairs to the files that the workers read."""

import json
import logging
import math
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from sandarbha.errors import UserError
from sandarbha.files.location import Location
from sandarbha.files.result_folders import parquet_bytes, read_parquet
from sandarbha.models.cached_map import LazyCluster
from sandarbha.models.hub import ModelRef, find_model
from sandarbha.models.language_model import context_window
from sandarbha.models.loading import load_config, load_tokenizer
from sandarbha.models.retrievers import split_to_fit
from sandarbha.models.translators.cached import OpenTranslator
from sandarbha.retrieval.collection.documents import span_starts
from sandarbha.retrieval.collection.reader import some
from sandarbha.retrieval.evaluation.judgements import BEIR_QUERIES
from sandarbha.retrieval.training.answers import context, prompt, written_answers
from sandarbha.retrieval.training.negatives import draw_negatives, mined
from sandarbha.retrieval.training.pairs import Pairs, Query
from sandarbha.retrieval.training.recipe import RetrievalRecipe
from sandarbha.retrieval.training.routes import as_read
from sandarbha.retrieval.training.spans import write_spans
from sandarbha.text.splits import SPLITS
from sandarbha.training.task import Row

log = logging.getLogger(__name__)

PREPARER_VERSION = 1
MARK_TOKENS = 12  # room for special tokens and a prefix
_CHUNK_TEXTS = 10_000
_FEWEST_QUERIES = 30
_SCHEMA = pa.schema(
    {
        "query": pa.string(),
        "answer": pa.string(),
        "documents": pa.list_(pa.int64()),  # a positive, and then its negatives
        "positives": pa.list_(pa.int64()),
        "size": pa.int64(),
        "weight": pa.int64(),
    }
)

_Asked = list[tuple[Query, str]]  # with the text that the retriever reads


@dataclass(frozen=True)
class Prepared:
    folder: Location

    @property
    def spans(self) -> Location:
        return self.folder / "spans.parquet"

    @property
    def summary(self) -> Location:
        """It is written last."""
        return self.folder / "summary.json"

    def file(self, split: str) -> Location:
        return self.folder / f"{split}.parquet"

    def rows(self, split: str) -> list[Row]:
        return list(read_parquet(self.file(split)).to_pylist())


class _Counter:
    """Counts a model's tokens, and notes which are used."""

    def __init__(self, model: ModelRef, room: int) -> None:
        self._tokenizer, self.room, self.used = load_tokenizer(model), room, set[int]()

    def lengths(self, texts: Sequence[str]) -> Iterator[int]:
        for start in range(0, len(texts), _CHUNK_TEXTS):
            for ids in self._tokenizer(texts[start : start + _CHUNK_TEXTS], verbose=False)["input_ids"]:
                self.used.update(ids)
                yield len(ids)

    def fitted(self, documents: list[list[str]]) -> tuple[list[list[str]], list[int]]:
        """With each span that is too long in parts. Also gives the length of each document's longest."""
        lengths, cut, longest = self.lengths([span for spans in documents for span in spans]), [], []
        for spans in documents:
            own = [(span, next(lengths)) for span in spans]
            parts = (split_to_fit(span, self._tokenizer, self.room) if n > self.room else [span] for span, n in own)
            cut.append([part for each in parts for part in each])
            longest.append(min(self.room, max(n for _, n in own)))
        return cut, longest


def _leave_out(asked: _Asked, are_sound: Iterable[bool], reason: str, left_out: dict[str, int]) -> _Asked:
    marked = list(zip(asked, are_sound, strict=True))
    if unsound := [query.where for (query, _), is_sound in marked if not is_sound]:
        log.warning("Queries left out (%s): %s.", reason, some(unsound))
        left_out[reason] = len(unsound)
    return [own for own, is_sound in marked if is_sound]


def _with_answers(asked: _Asked, spans: list[list[str]], model: str | None, kept: Location, on: LazyCluster) -> _Asked:
    lacking = {n: own for n, (own, _) in enumerate(asked) if not own.answer and own.split != "test"}
    prompts = [prompt(context(spans[own.positives[0]], own.text), own.text) for own in lacking.values()]
    written = dict(zip(lacking, written_answers(prompts, model, kept, on.stages) if model else [], strict=False))
    return [(replace(query, answer=written.get(n, query.answer)), text) for n, (query, text) in enumerate(asked)]


def _held_out(pairs: Pairs, recipe: RetrievalRecipe, split: str) -> tuple[set[str], list[int]]:
    """The queries that are scored, and the documents that they rank: their positives, and others at random.

    Spans are counted in the original text, so that every trial of a sweep has the same ones, whatever its route.
    """
    data, chance, every = recipe.data, random.Random(0), [own for own in pairs.queries if own.split == split]
    room = (data.dev_spans if split == "dev" else data.test_spans) or math.inf
    most, chosen, pool = recipe.training.max_dev_rows if split == "dev" else len(every), set[str](), set[int]()

    def add(documents: Iterable[int]) -> int:
        pool.update(new := set(documents) - pool)
        return sum(len(span_starts([own.text for own in pairs.texts[n].passages], data.span_characters)) for n in new)

    for query in chance.sample(every, min(len(every), most)):
        if room > 0 or len(chosen) < _FEWEST_QUERIES or pool.issuperset(query.positives):
            chosen.add(query.id)
            room -= add(query.positives)
    for document in chance.sample(range(len(pairs.texts)), len(pairs.texts)):
        room -= add([document]) if room > 0 else 0
    if len(pool) < len(pairs.texts):
        counts = f"{len(chosen):,} of {len(every):,} {split} queries rank {len(pool):,} of {len(pairs.texts):,}"
        log.info("%s documents (data.%s_spans).", counts, split)
    return chosen, sorted(pool)


def _write_test_queries(folder: Location, pairs: Pairs) -> None:
    """In BEIR's form, for `search --queries` and `evaluate retrieval`."""
    tests = [query for query in pairs.queries if query.split == "test"]
    lines = (json.dumps({"_id": query.id, "text": query.text}, ensure_ascii=False) + "\n" for query in tests)
    (folder / BEIR_QUERIES).write("".join(lines).encode())
    judged = (f"{query.id}\t{name}\t1\n" for query in tests for name in query.judged)
    (folder / "qrels.tsv").write("".join(["query-id\tcorpus-id\tscore\n", *judged]).encode())


def _size_and_weight(recipe: RetrievalRecipe, query: int, spans: list[int]) -> dict[str, int]:
    if recipe.architecture == "replug":
        return {"size": query + recipe.replug.documents * spans[0], "weight": 1}
    size = sum(spans) + query * (len(spans) if recipe.architecture == "concat" else 1)
    return {"size": size, "weight": len(spans) if recipe.architecture in ("dot", "concat") else 1}


def token_room(recipe: RetrievalRecipe, base: ModelRef) -> int:
    """For a query or a span. A cross-encoder reads both at once."""
    positions = getattr(load_config(base), "max_position_embeddings", 512)
    return min(recipe.data.max_tokens, positions // (2 if recipe.architecture == "concat" else 1)) - MARK_TOKENS


def prepare(
    prepared: Prepared,
    recipe: RetrievalRecipe,
    pairs: Pairs,
    supplied: dict[str, str],
    base: ModelRef,
    open_: OpenTranslator,
    on: LazyCluster,
) -> None:
    kept, left_out = prepared.folder.parent / "kept", dict[str, int]()
    spans, texts = as_read(pairs, supplied, recipe, open_, kept / "translations", on)
    asked = list(zip(pairs.queries, texts, strict=True))
    if recipe.architecture == "replug" and recipe.learns:
        asked = _with_answers(asked, spans, recipe.replug.answer_model, kept / "answers", on)
        answered = (bool(query.answer) or query.split == "test" for query, _ in asked)
        asked = _leave_out(asked, answered, "with an empty answer", left_out)
        judge = find_model(str(recipe.replug.language_model))
        counter = _Counter(judge, context_window(judge) // 2)
        spans, ends = counter.fitted(spans)[0], [prompt("", query.text) + f" {query.answer}" for query, _ in asked]
        fit = (own < counter.room for own in counter.lengths(ends))
        asked = _leave_out(asked, fit, "too long for the language model", left_out)
    lengths, longest, used = dict.fromkeys(texts, 1), [1] * len(spans), set[int]()
    if recipe.architecture != "bm25":
        counter = _Counter(base, token_room(recipe, base))
        (spans, longest), used = counter.fitted(spans), counter.used
        lengths = dict(zip(texts, counter.lengths(texts), strict=True))
        fit = (lengths[text] <= counter.room for _, text in asked)
        asked = _leave_out(asked, fit, "over data.max_tokens", left_out)
    write_spans(prepared.spans, spans)
    counts, pools = {"documents": len(spans), "spans": sum(map(len, spans))}, {}
    for split in SPLITS if recipe.learns else SPLITS[1:]:
        if not (own := [both for both in asked if both[0].split == split]):
            raise UserError(f"No {split} query is left. Those left out: {left_out}.")
        counts[split], preferred = len(own), [query.negatives for query, _ in own]
        if split != "train":
            chosen, pools[split] = _held_out(pairs, recipe, split)
            own = [both for both in own if both[0].id in chosen]
            preferred = [query.negatives for query, _ in own]
        elif recipe.negatives.count and recipe.architecture != "replug":
            preferred = mined(own, pairs, recipe, prepared.spans, open_, on.stages)
        rows: list[dict[str, Any]] = []
        for (query, text), hard in zip(own, preferred, strict=True):
            drawn = draw_negatives(query, hard, recipe.negatives.count, len(spans), recipe.training.seed)
            one_row = split != "train" or recipe.architecture == "replug"
            for positive, negatives in zip(query.positives[: 1 if one_row else None], drawn, strict=False):
                row = {"query": text, "answer": query.answer, "positives": query.positives}
                cost = _size_and_weight(recipe, lengths[text], [longest[each] for each in (positive, *negatives)])
                rows.append(row | cost | {"documents": [positive, *negatives]})
        prepared.file(split).write(parquet_bytes(pa.Table.from_pylist(rows, _SCHEMA)))
    _write_test_queries(prepared.folder / "test", pairs)
    counts |= {f"{split}_documents": len(pool) for split, pool in pools.items()}
    summary = {"language": pairs.language, "counts": counts, "left_out": left_out}
    prepared.summary.write_json(summary | {"pools": pools, "tokens": sorted(used)})
