"""Translate the training data as the recipe's route says: the documents, the queries, or neither.

Translations that the user supplies come first. A translator makes the rest.
"""

from dataclasses import replace
from functools import partial

from sandarbha.errors import UserError
from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.retrieval.collection.documents import brief_list, join_spans, span_starts
from sandarbha.retrieval.collection.reader import CollectionReader
from sandarbha.retrieval.collection.translations import attach_translations, translate_documents
from sandarbha.retrieval.evaluation.judgements import read_queries
from sandarbha.retrieval.training.pairs import JudgedPairs, Query
from sandarbha.retrieval.training.recipe import RetrievalRecipe
from sandarbha.retrieval.workspace import Workspace


def with_supplied_translations(pairs: JudgedPairs, recipe: RetrievalRecipe) -> JudgedPairs:
    """A copy of the pairs with the user's translations in them. Refuses gaps if there is no translator to fill them."""
    if recipe.route != "document" and not recipe.translations:
        return pairs
    file, by_query_id = Location.of(recipe.translations or recipe.data.train[0]), {}
    if recipe.route == "document":
        english = CollectionReader("en", as_translations=True).read(file) if recipe.translations else pairs.english
        duplicate_ids = pairs.numbers.keys() - {document.id for document in pairs.documents}
        english = [document for document in english if document.id not in duplicate_ids]
        pairs = replace(pairs, documents=attach_translations(pairs.documents, english))
        missing = [document.id for document in pairs.documents if not any(document.translations())]
    else:
        by_query_id = read_queries(file, translated=True)
        pairs = replace(pairs, queries=[replace(q, routed_text=by_query_id.get(q.id, "")) for q in pairs.queries])
        missing = [query.id for query in pairs.queries if not query.routed_text]
    if missing and not recipe.translator:
        raise UserError(f"{file}: has no translation for {brief_list(missing)}. Supply one, or set `translator`.")
    translations = [text for document in pairs.documents for text in document.translations()]
    return replace(pairs, hashes=pairs.hashes | {"translations": digest(by_query_id, translations)})


def apply_route(pairs: JudgedPairs, recipe: RetrievalRecipe, work: Workspace) -> tuple[list[list[str]], list[Query]]:
    """What the retriever reads: each document's spans, and the queries with their `routed_text`."""
    translate = partial(work.translate, "translations", recipe.translator or "")
    if recipe.route == "document":
        by_document = [doc.translations() for doc in translate_documents(pairs.documents, pairs.language, translate)]
    else:
        by_document = [document.plain_texts(pairs.language) for document in pairs.documents]
    pending = [query.text for query in pairs.queries if not query.routed_text]
    routed = iter(translate(pending, ("en", pairs.language)) if pending and recipe.route == "query" else pending)
    queries = [replace(query, routed_text=query.routed_text or next(routed)) for query in pairs.queries]
    return [join_spans(texts, span_starts(texts, recipe.data.span_characters)) for texts in by_document], queries
