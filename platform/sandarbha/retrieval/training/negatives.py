"""Choose negatives for each query: the data's own, random ones, or hard ones.

A hard negative is a document that BM25 or an index ranks high for the query, though it is not judged relevant. They
are mined once, through Ray Data, before training.
"""

import random
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, count

from sandarbha.errors import UserError
from sandarbha.files.arrays import chunks
from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.models.translators.cached import OpenTranslator
from sandarbha.retrieval.index.ranker import QueryError, Ranker
from sandarbha.retrieval.scorers.bm25 import Bm25Index, bm25_terms
from sandarbha.retrieval.training.pairs import JudgedPairs, Query
from sandarbha.retrieval.training.recipe import RetrievalRecipe
from sandarbha.retrieval.training.spans import SpanTable
from sandarbha.retrieval.workspace import Workspace
from sandarbha.runtime.stages import StageRunner

_BATCH_QUERIES = 256  # in one task of mining
_SPARE_DOCUMENTS = 20  # asked of an index beyond those needed, since it may hold documents that the data lacks

_Searches = Sequence[tuple[str, int]]  # texts, each with how many documents to find


def _load_bm25_miner(spans_file: Location, language: str) -> Callable[[_Searches], list[list[int]]]:
    """A function that gives the numbers of the best documents for each search. A repeated term counts once."""
    index = Bm25Index(SpanTable(spans_file).documents, language)
    return lambda batch: [index.best_documents(dict.fromkeys(bm25_terms(text, language)), top) for text, top in batch]


def _load_index_miner(folder: str, open_translator: OpenTranslator) -> Callable[[_Searches], list[list[str]]]:
    """A function that gives the ids of the best documents for each search."""
    index = Ranker(Location.of(folder), None, (), None, open_translator)

    def best_ids(text: str, top: int) -> list[str]:
        try:
            return [document_id for document_id, _ in index.rank(text, top + _SPARE_DOCUMENTS)]
        except QueryError:
            return []

    return lambda batch: [best_ids(text, top) for text, top in batch]


def mining_index_digest(folder: str, pairs: JudgedPairs, open_translator: OpenTranslator) -> str:
    """A digest of all that decides an index's rankings. Refuses an index that has none of the data's documents."""
    index = Ranker(Location.of(folder), None, (), None, open_translator)
    if pairs.numbers.keys().isdisjoint(index.ids):
        raise UserError(f"{Location.of(folder)}: has none of the data's documents. Build it from the same collection.")
    return digest([index.manifest[key] for key in ("inputs", "config", "models", "lexicon", "format_version")])


def mine_negatives(
    queries: Sequence[Query], pairs: JudgedPairs, recipe: RetrievalRecipe, spans_file: Location, workspace: Workspace
) -> list[list[int]]:
    """For each query, the documents that BM25 or the recipe's index ranks highest. Its positives may be among them."""
    if recipe.negatives.source == "index":  # which does its own translating
        texts = [query.text for query in queries]
    elif recipe.route == "direct" and pairs.language != "en":
        # An English query has no terms in common with the documents, so BM25 searches for its positive instead.
        texts = [" ".join(pairs.documents[query.positives[0]].plain_texts(pairs.language)) for query in queries]
    else:
        texts = [query.routed_text for query in queries]
    tops = [len(query.positives) * (1 + recipe.negatives.count) for query in queries]
    batches = list(chunks(list(zip(texts, tops, strict=True)), _BATCH_QUERIES))
    stages = workspace.cluster.stages
    if recipe.negatives.source == "bm25":
        load_bm25 = partial(_load_bm25_miner, spans_file, pairs.language)
        return list(chain(*StageRunner(stages.cpus, 0).map_with_model("Mining negatives", load_bm25, batches)))
    load_index = partial(_load_index_miner, str(recipe.negatives.index), workspace.open_translator)
    rankings = chain(*stages.map_with_model("Mining negatives", load_index, batches))
    return [[pairs.numbers[name] for name in ids if name in pairs.numbers] for ids in rankings]


def draw_negatives(query: Query, preferred: Iterable[int], size: int, documents: int, seed: int) -> list[list[int]]:
    """Draw `size` different negatives for each positive: the preferred first, and then random ones.

    `documents` is the size of the collection. No positive of the query is drawn, so a small one may give fewer.
    """
    rng, positives = random.Random(f"{seed} {query.text}"), set(query.positives)
    candidates = chain(preferred, (rng.randrange(documents) for _ in count()))
    by_positive: list[list[int]] = [[] for _ in query.positives]
    for negatives in by_positive:
        while len(negatives) < min(size, documents - len(positives)):
            if (document := next(candidates)) not in positives and document not in negatives:
                negatives.append(document)
    return by_positive
