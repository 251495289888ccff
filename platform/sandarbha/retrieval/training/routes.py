"""What a retriever reads on each route: spans and queries, translated where the route says so."""

from dataclasses import replace
from functools import partial

from sandarbha.errors import UserError
from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.models.cached_map import LazyCluster
from sandarbha.models.translators.cached import OpenTranslator, translate_cached
from sandarbha.retrieval.collection.documents import joined, span_starts
from sandarbha.retrieval.collection.reader import Reader, some
from sandarbha.retrieval.collection.translations import with_supplied, with_translations
from sandarbha.retrieval.evaluation.judgements import read_queries
from sandarbha.retrieval.training.pairs import Pairs
from sandarbha.retrieval.training.recipe import RetrievalRecipe


def with_supplied_translations(pairs: Pairs, recipe: RetrievalRecipe) -> tuple[Pairs, dict[str, str]]:
    """The pairs with their documents' English, and the queries' translations by id."""
    if recipe.route != "document" and not recipe.translations:
        return pairs, {}
    file, texts, asked = Location.of(recipe.translations or recipe.data.train[0]), pairs.texts, {}
    if recipe.route == "document":
        english = Reader("en", as_translations=True).read(file) if recipe.translations else pairs.english
        ids = {text.id for text in texts}
        texts = with_supplied(texts, [own for own in english if own.id in ids or own.id not in pairs.places])
        lacking = [text.id for text in texts if not any(own.translation for own in text.passages)]
    else:
        asked = read_queries(file, translated=True)
        lacking = [query.id for query in pairs.queries if not asked.get(query.id)]
    if lacking and not recipe.translator:
        raise UserError(f"{file}: has no translation for {some(lacking)}. Supply one, or set `translator`.")
    supplied = digest(asked, [own.translation for text in texts for own in text.passages])
    return replace(pairs, texts=texts, hashes=pairs.hashes | {"translations": supplied}), asked


def as_read(
    pairs: Pairs, asked: dict[str, str], recipe: RetrievalRecipe, open_: OpenTranslator, kept: Location, on: LazyCluster
) -> tuple[list[list[str]], list[str]]:
    """Each document's spans, and each query."""
    translate = partial(translate_cached, translator=recipe.translator or "", open_=open_, kept=kept, on=on)
    queries = [query.text for query in pairs.queries]
    if recipe.route == "document":
        texts = with_translations(pairs.texts, pairs.language, partial(translate, ends=(pairs.language, "en")))
        passages = [[own.translation for own in text.passages] for text in texts]
    else:
        passages = [text.plain(pairs.language) for text in pairs.texts]
    if recipe.route == "query":
        lacking = [query.text for query in pairs.queries if not asked.get(query.id)]
        made = iter(translate(lacking, ends=("en", pairs.language)) if lacking else ())
        queries = [asked.get(query.id) or next(made) for query in pairs.queries]
    return [joined(own, span_starts(own, recipe.data.span_characters)) for own in passages], queries
