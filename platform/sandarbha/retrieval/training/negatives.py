"""Negatives for each pair: the data's own, random ones, or hard ones mined through Ray Data."""

import random
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, count

from sandarbha.errors import UserError
from sandarbha.files.location import Location
from sandarbha.models.translators.cached import OpenTranslator
from sandarbha.retrieval.index.search import Index, QueryError
from sandarbha.retrieval.scorers.bm25 import bm25_engine, bm25_terms
from sandarbha.retrieval.scorers.fusion import best_first
from sandarbha.retrieval.training.pairs import Pairs, Query
from sandarbha.retrieval.training.recipe import RetrievalRecipe
from sandarbha.retrieval.training.spans import SpanTable
from sandarbha.runtime.stages import StageRunner

_BATCH_QUERIES = 256
_SPARE = 20  # an index may hold other documents too

_Asked = list[tuple[str, int]]  # texts, each with how many documents to find


def _by_bm25(file: Location, language: str) -> Callable[[_Asked], list[list[int]]]:
    spans = SpanTable.read(file)
    engine = bm25_engine([spans.of(own) for own in range(spans.documents)], language)

    def nearest(text: str, top: int) -> list[int]:
        if not (terms := [term for term in dict.fromkeys(bm25_terms(text, language)) if term in engine.vocab_dict]):
            return []
        scores = engine.get_scores(terms)
        return [own for own in best_first(scores, top).tolist() if scores[own] > 0]

    return lambda asked: [nearest(*own) for own in asked]


def open_mining_index(folder: str, open_: OpenTranslator) -> Index:
    return Index(Location.of(folder), None, (), None, open_)


def _by_index(folder: str, open_: OpenTranslator) -> Callable[[_Asked], list[list[str]]]:
    index = open_mining_index(folder, open_)

    def nearest(text: str, top: int) -> list[str]:
        try:
            return [name for name, _ in index.rank(text, top + _SPARE)]
        except QueryError:
            return []

    return lambda asked: [nearest(*own) for own in asked]


def check_index(index: Index, folder: str, pairs: Pairs) -> None:
    if not pairs.places.keys() & set(index.ids):
        raise UserError(f"{Location.of(folder)}: has none of the data's documents. Build it from the same collection.")


def mined(
    queries: Sequence[tuple[Query, str]],
    pairs: Pairs,
    recipe: RetrievalRecipe,
    file: Location,
    open_: OpenTranslator,
    stages: StageRunner,
) -> list[list[int]]:
    """For each query, given with its text as read, the documents that are likeliest to be taken for its positives."""
    if recipe.negatives.source == "random":
        return [query.negatives for query, _ in queries]
    if recipe.negatives.source == "index":
        texts = [query.text for query, _ in queries]
    elif recipe.route == "direct" and pairs.language != "en":
        # English has no terms in common with the documents, so its positive is asked in its place.
        texts = [" ".join(pairs.texts[query.positives[0]].plain(pairs.language)) for query, _ in queries]
    else:
        texts = [text for _, text in queries]
    tops = [len(query.positives) * (1 + recipe.negatives.count) for query, _ in queries]
    asked = list(zip(texts, tops, strict=True))
    parts = [asked[start : start + _BATCH_QUERIES] for start in range(0, len(asked), _BATCH_QUERIES)]
    if recipe.negatives.source == "bm25":
        on_cpus = StageRunner(stages.cpus, 0)
        return [*chain(*on_cpus.map_with_model("Mining negatives", partial(_by_bm25, file, pairs.language), parts))]
    found = stages.map_with_model("Mining negatives", partial(_by_index, str(recipe.negatives.index), open_), parts)
    return [[pairs.places[name] for name in names if name in pairs.places] for names in chain(*found)]


def draw_negatives(query: Query, preferred: Iterable[int], each: int, documents: int, seed: int) -> list[list[int]]:
    """`each` for every positive: the preferred ones first, and then at random. None is a known positive."""
    chance, positives = random.Random(f"{seed} {query.text}"), set(query.positives)
    candidates = chain(preferred, (chance.randrange(documents) for _ in count()))
    drawn: list[list[int]] = []
    for _ in query.positives:
        drawn.append([])
        while len(drawn[-1]) < min(each, documents - len(positives)):
            if (own := next(candidates)) not in positives and own not in drawn[-1]:
                drawn[-1].append(own)
    return drawn
