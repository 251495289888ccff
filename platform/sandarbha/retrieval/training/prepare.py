"""Turn checked pairs into the files that the workers read.

The steps are: translate as the route says, split documents into spans that fit the model, leave out the queries that
do not fit, choose negatives, and write a table of rows for each split. Dev and test queries rank a pool of documents,
which is a sample if the collection is large.
"""

import json
import logging
import math
import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, groupby

import pyarrow as pa

from sandarbha.errors import UserError
from sandarbha.files.arrays import chunks
from sandarbha.files.cache import Cache
from sandarbha.files.location import Location
from sandarbha.files.result_folders import parquet_bytes
from sandarbha.models.hub import ModelRef, find_model
from sandarbha.models.language_model import context_window
from sandarbha.models.loading import MAX_ENCODER_TOKENS, load_config, load_tokenizer
from sandarbha.models.retrievers import split_to_fit
from sandarbha.retrieval.collection.documents import brief_list, span_starts
from sandarbha.retrieval.evaluation.judgements import BEIR_QUERIES
from sandarbha.retrieval.training import answers, negatives, routes
from sandarbha.retrieval.training.pairs import JudgedPairs, Query
from sandarbha.retrieval.training.recipe import RetrievalRecipe
from sandarbha.retrieval.workspace import Workspace
from sandarbha.text.splits import SPLITS
from sandarbha.training.task import Row

log = logging.getLogger(__name__)

PREPARER_VERSION = 1  # raise it when the same inputs would give different files
# The entries of prepared data, beside SPLIT.parquet. The summary is written last, and so shows that all are there.
SPANS, SUMMARY = "spans.parquet", "summary.json"
RESERVED_TOKENS = 12  # for special tokens and a prefix
_CHUNK_TEXTS = 10_000  # tokenised at once
_MIN_HELD_OUT_QUERIES = 30  # are scored, even if their positives overfill the pool
_TAUGHT_ROW_QUERIES = 8  # that share one reading of their span, if there is a teacher
_TEXT, _INT, _LIST = pa.string(), pa.int64(), pa.list_(pa.int64())
# `documents` is the row's positive and then its negatives. `positives` is all of the query's. `size` and `weight` are
# as `training.task.Shards` describes.
_ROW_TYPES = {"query": _TEXT, "answer": _TEXT, "documents": _LIST, "positives": _LIST, "size": _INT, "weight": _INT}


def max_text_tokens(recipe: RetrievalRecipe, base: ModelRef) -> int:
    """The most tokens that a query or a span may have. A cross-encoder reads both at once, so each gets half."""
    positions = getattr(load_config(base), "max_position_embeddings", MAX_ENCODER_TOKENS)
    texts_at_once = 2 if recipe.architecture == "concat" else 1
    return min(recipe.data.max_tokens, positions // texts_at_once) - RESERVED_TOKENS


class _TokenCounter:
    """Measures texts with a model's tokenizer, and collects in `used_tokens` the ids that they have."""

    def __init__(self, model: ModelRef, max_tokens: int) -> None:
        self._tokenizer, self.max_tokens = load_tokenizer(model), max_tokens
        self.used_tokens: set[int] = set()

    def lengths(self, texts: Sequence[str]) -> Iterator[int]:
        """The number of tokens in each text."""
        for chunk in chunks(texts, _CHUNK_TEXTS):
            for ids in self._tokenizer(chunk, verbose=False)["input_ids"]:
                self.used_tokens.update(ids)
                yield len(ids)

    def split_long_spans(self, documents: list[list[str]]) -> tuple[list[list[str]], list[int]]:
        """Split each span that is over `max_tokens`. Also returns the tokens in each document's longest span."""
        lengths, limit = self.lengths(list(chain(*documents))), self.max_tokens
        split_documents, longest = [], []
        for spans in documents:
            measured = [(span, next(lengths)) for span in spans]
            parts = (split_to_fit(span, self._tokenizer, limit) if size > limit else [span] for span, size in measured)
            split_documents.append(list(chain(*parts)))
            longest.append(min(limit, max(size for _, size in measured)))
        return split_documents, longest


def _keep_usable(queries: list[Query], are_usable: list[bool], reason: str, left_out: dict[str, int]) -> list[Query]:
    """Drop the queries that are not usable, with a warning, and count them in `left_out` under `reason`."""
    if origins := [query.origin for query, is_usable in zip(queries, are_usable, strict=True) if not is_usable]:
        log.warning("Queries left out (%s): %s.", reason, brief_list(origins))
        left_out[reason] = len(origins)
    return list(compress(queries, are_usable))


def _keep_answerable(queries: list[Query], counter: _TokenCounter, left_out: dict[str, int]) -> list[Query]:
    """Keep the queries that have the answer REPLUG needs, and fit with it into the language model's `counter`."""
    queries = _keep_usable(queries, [not query.needs_answer for query in queries], "with an empty answer", left_out)
    lengths = counter.lengths([f"{answers.prompt('', query.text)} {query.answer}" for query in queries])
    fits = [length < counter.max_tokens for length in lengths]
    return _keep_usable(queries, fits, "too long for the language model", left_out)


def _sample_held_out(pairs: JudgedPairs, recipe: RetrievalRecipe, split: str) -> tuple[set[str], list[int]]:
    """Choose the ids of the queries that are scored, and their pool: their positives, and other documents at random.

    Spans are counted in the original text, so that every trial of a sweep has the same pool, whatever its route.
    """
    queries = [query for query in pairs.queries if query.split == split]
    max_queries = recipe.training.max_dev_rows if split == "dev" else len(queries)
    spans_left = (recipe.data.dev_spans if split == "dev" else recipe.data.test_spans) or math.inf
    rng, query_ids, pool = random.Random(0), set[str](), set[int]()

    def add_to_pool(documents: Iterable[int]) -> int:
        """Returns how many spans that added."""
        pool.update(new := set(documents) - pool)
        return sum(len(span_starts(pairs.documents[number].texts(), recipe.data.span_characters)) for number in new)

    for query in rng.sample(queries, min(len(queries), max_queries)):
        if spans_left > 0 or len(query_ids) < _MIN_HELD_OUT_QUERIES or pool.issuperset(query.positives):
            query_ids.add(query.id)
            spans_left -= add_to_pool(query.positives)
    for document in rng.sample(range(total := len(pairs.documents)), total):
        spans_left -= add_to_pool([document]) if spans_left > 0 else 0
    if len(pool) < total:
        counts = f"{len(query_ids):,} of {len(queries):,} {split} queries rank {len(pool):,} of {total:,}"
        log.info("%s documents (data.%s_spans).", counts, split)
    return query_ids, sorted(pool)


def _rows(query: Query, preferred: list[int], recipe: RetrievalRecipe, tokens: int, longest: list[int]) -> list[Row]:
    """A query's rows: one for each positive if it is trained on with negatives, and otherwise only one.

    `tokens` is the query's length, and `longest` has that of each document's longest span.
    """
    drawn = negatives.draw_negatives(query, preferred, recipe.negatives.count, len(longest), recipe.training.seed)
    rows = []
    for positive, its_negatives in zip(query.positives, drawn, strict=True):
        documents = [positive, *its_negatives]
        if recipe.architecture == "replug":
            size = tokens + recipe.replug.documents * longest[positive]
        else:  # a cross-encoder reads the query again with each document
            query_reads = len(documents) if recipe.architecture == "concat" else 1
            size = query_reads * tokens + sum(longest[document] for document in documents)
        weight = len(documents) if recipe.architecture in ("dot", "concat") else 1
        row = {"query": query.routed_text, "answer": query.answer, "positives": query.positives}
        rows.append(row | {"documents": documents, "size": size, "weight": weight})
    return rows if query.split == "train" and recipe.architecture != "replug" else rows[:1]


def _taught_rows(rows: list[Row], longest: list[int]) -> Iterator[Row]:
    """Join rows of the same span, with a query on each line. A span costs far more to read than a query does."""
    for (span,), of_span in groupby(rows, lambda row: row["documents"]):
        for chunk in chunks(list(of_span), _TAUGHT_ROW_QUERIES):
            size = longest[span] + sum(row["size"] - longest[span] for row in chunk)
            yield chunk[0] | {"query": "\n".join(row["query"] for row in chunk), "size": size, "weight": len(chunk)}


def _write_test_queries(folder: Location, pairs: JudgedPairs) -> None:
    """Write the test queries and their judgements in BEIR's form, for `search --queries` and `evaluate retrieval`."""
    queries = [query for query in pairs.queries if query.split == "test"]
    lines = (json.dumps({"_id": query.id, "text": query.text}, ensure_ascii=False) + "\n" for query in queries)
    (folder / BEIR_QUERIES).write("".join(lines).encode())
    judgements = (f"{query.id}\t{document_id}\t1\n" for query in queries for document_id in query.positive_ids)
    (folder / "qrels.tsv").write("".join(["query-id\tcorpus-id\tscore\n", *judgements]).encode())


def prepare(prepared: Cache, recipe: RetrievalRecipe, pairs: JudgedPairs, base: ModelRef, workspace: Workspace) -> None:
    """Write every entry of `prepared`, for a model that starts from `base`."""
    left_out: dict[str, int] = {}  # how many queries, by reason
    spans, queries = routes.apply_route(pairs, recipe, workspace)
    query_texts = [query.routed_text for query in queries]
    if (is_replug := recipe.architecture == "replug") and recipe.learns:
        if answer_model := recipe.replug.answer_model:
            queries = answers.fill_in_answers(queries, spans, answer_model, workspace)
        language_model = find_model(str(recipe.replug.language_model))
        # Half of its window is for a span, and half for a query with its answer.
        counter = _TokenCounter(language_model, context_window(language_model) // 2)
        queries = _keep_answerable(queries, counter, left_out)
        spans, _ = counter.split_long_spans(spans)
    query_tokens, longest, used_tokens = dict.fromkeys(query_texts, 1), [1] * len(spans), []  # BM25 has no tokens
    if recipe.architecture != "bm25":
        counter = _TokenCounter(base, max_text_tokens(recipe, base))
        spans, longest = counter.split_long_spans(spans)
        query_tokens = dict(zip(query_texts, counter.lengths(query_texts), strict=True))
        used_tokens = sorted(counter.used_tokens)
        fits = [query_tokens[query.routed_text] <= counter.max_tokens for query in queries]
        queries = _keep_usable(queries, fits, "over data.max_tokens", left_out)
    prepared.file(SPANS).write(parquet_bytes(pa.table({"spans": spans})))
    counts, pools = {"documents": len(spans), "spans": sum(map(len, spans))}, {}
    for split in SPLITS if recipe.learns else ("dev", "test"):
        if not (members := [query for query in queries if query.split == split]):
            raise UserError(f"No {split} query is left. Those left out: {left_out}.")
        counts[split] = len(members)
        if split != "train":
            scored_ids, pools[split] = _sample_held_out(pairs, recipe, split)
            members = [query for query in members if query.id in scored_ids]
        hard = [query.negatives for query in members]
        if split == "train" and recipe.negatives.source != "random" and recipe.negatives.count and not is_replug:
            hard = negatives.mine_negatives(members, pairs, recipe, prepared.file(SPANS), workspace)
        rows = []
        for query, preferred in zip(members, hard, strict=True):
            rows += _rows(query, preferred, recipe, query_tokens[query.routed_text], longest)
        if recipe.teacher and split == "train":
            rows = list(_taught_rows(rows, longest))
        prepared.file(f"{split}.parquet").write(parquet_bytes(pa.Table.from_pylist(rows, pa.schema(_ROW_TYPES))))
    _write_test_queries(prepared.folder / "test", pairs)
    counts |= {f"{split}_documents": len(pool) for split, pool in pools.items()}
    summary = {"language": pairs.language, "counts": counts, "left_out": left_out}
    prepared.file(SUMMARY).write_json(summary | {"pools": pools, "tokens": used_tokens})
