"""Open an index, choose the scorers for a query, and fuse their scores."""

import logging
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, cast

import numpy as np

from sandarbha.errors import UserError
from sandarbha.files.arrays import open_arrays
from sandarbha.files.location import Location
from sandarbha.files.result_folders import read_manifest
from sandarbha.models.hub import ModelRef, find_model
from sandarbha.models.retrievers import RetrieverConventions, load_scoring_model, retriever_conventions
from sandarbha.models.translators.cached import OpenTranslator
from sandarbha.retrieval.collection.query_translation import QueryTranslator
from sandarbha.retrieval.index.document_store import INDEX_FORMAT, INDEX_KIND, DocumentStore
from sandarbha.retrieval.index.plan import Retriever, recorded_model
from sandarbha.retrieval.index.references import Contents
from sandarbha.retrieval.lexicon.table import open_copied_lexicon
from sandarbha.retrieval.scorers import bm25, neural, query_likelihood
from sandarbha.retrieval.scorers.fusion import Scorer, Scores, best_first, fuse
from sandarbha.retrieval.scorers.lexical import LexicalScorer, is_indic
from sandarbha.retrieval.scorers.query_words import QueryWord
from sandarbha.retrieval.versions import current_version, local_version
from sandarbha.text.english import split_words

log = logging.getLogger(__name__)

MAX_QUERY_CHARACTERS = 5000
_WEIGHT_BESIDE_PSQ = 0.1  # of a model that reads the Indic text, when the lexicon does too
_EXAMPLE_WORDS = 4
_CACHED_DOCUMENTS = 256
_NOT_TRANSLATED = "The index is on the %s route, so the query's translation is not used. Build one with --route query."


class QueryError(UserError):
    """The index is sound, but this query cannot be answered."""


def check_length(query: str) -> None:
    """Refuse a query that is too long."""
    if len(query) > MAX_QUERY_CHARACTERS:
        raise QueryError(f"The query is over the limit of {MAX_QUERY_CHARACTERS:,} characters.")


class Ranker:
    """Ranks an index's documents. Models load at the first query that needs them.

    `scorers` has the weight of each scorer in use, and `manifest` describes the build.
    A server passes a `load_model` that returns stand-ins for models in other processes.
    """

    def __init__(
        self,
        folder: Location,
        scorers: Mapping[str, float] | None,
        models: Sequence[str],
        translator: str | None,
        open_translator: OpenTranslator,
        load_model: Callable[[str, ModelRef, RetrieverConventions], Any] = load_scoring_model,
        *,
        hold_vocabulary: bool = False,
    ) -> None:
        self._load_model, self._open_translator, self._given_translator = load_model, open_translator, translator
        self._open_current_version(folder)
        self._route = self.manifest["config"]["route"]
        self._models = self._find_models(models, folder)
        self._scorer = cache(self._open_scorer)
        self._indexed_texts = lru_cache(_CACHED_DOCUMENTS)(self._read_indexed_texts)
        translator = (translator or self.manifest["config"]["translator"]) if self._route == "query" else None
        if hold_vocabulary and not translator:
            raise UserError(f"{folder}: --hold-vocabulary needs an index built with --route query, and a --translator.")
        held_to = self._all_indexed_texts if hold_vocabulary else None
        self._translate = QueryTranslator(translator, self._language, open_translator, held_to) if translator else None
        self._warn_of_translation = cache(lambda: log.warning(_NOT_TRANSLATED, self._route))
        self._user_chose_scorers = bool(scorers)
        self.scorers = self._validate_scorers(scorers) if scorers else self._default_scorers()

    def _open_current_version(self, folder: Location) -> None:
        """Open the index, and start again if a build replaced it meanwhile."""
        while True:
            self.manifest = read_manifest(folder, INDEX_KIND, INDEX_FORMAT)
            try:
                self._open_files(local_version(folder, self.manifest))
            except UserError:
                if current_version(folder) == self.manifest["version"]:
                    raise
            if current_version(folder) == self.manifest["version"]:
                return

    def _open_files(self, version: Path) -> None:
        """Read or map every file now, since the next build deletes them."""
        self._format: int = self.manifest["format_version"]
        self._language: str = self.manifest["config"]["language"]
        self._store = DocumentStore(version)
        self._contents = Contents(self._store)
        lexicon = open_copied_lexicon(version, self.manifest) if self.manifest["lexicon"] else None
        likelihood = query_likelihood.QueryLikelihood(self._store.starts, self._store.letters)
        self._lexical = LexicalScorer(
            version, likelihood, self._language, lexicon, self._format, self._contents.adjacent_chapters()
        )
        self._spans = neural.SpanLayout(open_arrays(version, "spans")[0], self._store.starts)
        self._bm25 = bm25.open_engine(version / "bm25") if (version / "bm25").is_dir() else None
        kinds = self.manifest["models"].keys() - {"rerank"}
        self._vectors = {kind: neural.open_vectors(version / kind) for kind in kinds}

    def _find_models(self, names: Sequence[str], folder: Location) -> dict[str, Retriever | None]:
        """The models by kind. One that is only in the manifest is None, and is not looked for until it is needed."""
        records = self.manifest["models"]
        models: dict[str, Retriever | None] = dict.fromkeys(records)
        for name in names:
            conventions = retriever_conventions(model := find_model(name))
            # A ColBERT may have been indexed with `pooling`, as a dense model.
            kind = "dense" if conventions.kind == "late" and "late" not in records else conventions.kind
            if kind != "rerank" and kind not in records:
                raise UserError(f"{folder}: was not built with a model like {name}. Give it to `index build --model`.")
            models[kind] = (model, conventions) if kind == "rerank" else recorded_model(records[kind], name)
        return models

    def _available_scorers(self) -> list[str]:
        by_bm25 = ["bm25", "rank-bm25"] if self._bm25 else []
        return [*(["psq"] if self._lexical.lexicon else []), "names", *by_bm25, *self._models]

    def _open_scorer(self, name: str) -> Scorer:
        """Open any scorer but `psq` and `names`, which are always open. `_scorer` caches this."""
        if name in ("bm25", "rank-bm25"):
            okapi = name != "bm25"
            return bm25.Bm25Scorer(self._bm25, self._language, self._indexed_texts, okapi, self._format)
        model = self._load_model(name, *self._models[name] or recorded_model(self.manifest["models"][name]))
        if name == "rerank":
            return neural.Reranker(self._spans, model, self._span_text)
        return (neural.DenseScorer if name == "dense" else neural.LateScorer)(self._vectors[name], self._spans, model)

    def _validate_scorers(self, scorers: Mapping[str, float]) -> dict[str, float]:
        for name, weight in scorers.items():
            if name not in self._available_scorers():
                raise UserError(f"The index has no scorer {name!r}. It has: {', '.join(self._available_scorers())}.")
            if not (math.isfinite(weight) and weight > 0):
                raise UserError(f"The weight of {name} is {weight}. Give a number above 0.")
        return dict(scorers)

    def _default_scorers(self) -> dict[str, float]:
        """All that the index has, but for the two that are variants of others."""
        scorers = {name: 1.0 for name in self._available_scorers() if name not in ("names", "rank-bm25")}
        if "psq" in scorers and self._route != "document":
            scorers |= dict.fromkeys(scorers.keys() & {"dense", "late"}, _WEIGHT_BESIDE_PSQ)
        return scorers

    @property
    def ids(self) -> list[str]:
        """The id of each document."""
        return self._store.ids

    def load(self) -> None:
        """Load the scorers' models now. Otherwise the first query waits for them."""
        for name in sorted(self._models.keys() & self.scorers.keys()):
            self._scorer(name)

    def example_query(self) -> str:
        """A query that this index can answer: the first words of its first document's longest passage."""
        return " ".join(max(self._indexed_texts(0), key=len).split()[:_EXAMPLE_WORDS])

    def _read_indexed_texts(self, number: int) -> list[str]:
        """A document's passages as BM25 and the models read them. `_indexed_texts` caches this."""
        document = self._store.document(number)
        return document.translations() if self._route == "document" else document.plain_texts(self._language)

    def _all_indexed_texts(self) -> Iterator[str]:
        for number in range(len(self.ids)):
            yield from self._read_indexed_texts(number)

    def _span_text(self, span: int) -> str:
        document = int(np.searchsorted(self._spans.first_spans, span, "right")) - 1
        start, end = self._spans.starts[span : span + 2] - self._store.starts[document]
        return " ".join(filter(None, self._indexed_texts(document)[start:end]))

    def _scorers_for(self, query: str) -> dict[str, float]:
        """The scorers and weights for one query. By default an Indic query goes by its sound, whatever the route."""
        if self._user_chose_scorers or self.scorers.keys() == {"psq"} or not is_indic(query):
            return self.scorers
        suitable = {"psq"} if self._route == "document" else {"psq", "dense", "late"}
        scorers = {name: 1.0 if name == "psq" else _WEIGHT_BESIDE_PSQ for name in self.scorers if name in suitable}
        return scorers if "psq" in scorers else scorers | {"names": 1.0}

    def _route_query(self, query: str, translation: str | None) -> str:
        """The query as BM25 and the models get it: on the query route, an English one is translated."""
        if self._route != "query" or is_indic(query):
            return query
        if translation:
            return translation
        if not self._translate:
            raise UserError("The index is for translated queries. Give --translator, or --translations.")
        if not (translated := self._translate(query)) and self._translate.is_held:
            raise QueryError("The query's translation has no word of the collection. Try other words.")
        return translated

    def _score(self, query: str, translation: str | None) -> tuple[Scores, list[QueryWord] | None]:
        """Run the scorers, fuse them and rerank. Also returns the query's words, if a lexical scorer made them."""
        check_length(query)
        if not split_words(query):
            raise QueryError("The query is empty. Give a question, a name or a line of the text.")
        if translation and self._route != "query":
            self._warn_of_translation()
        weights = self._scorers_for(query)
        routed_query = self._route_query(query, translation) if weights.keys() - {"psq", "names"} else query
        parts, words = {}, None
        for name in weights:
            if name in ("psq", "names"):
                parts[name] = self._lexical.scores(words := self._lexical.words(query, translate=name == "psq"))
            elif name != "rerank" or len(weights) == 1:
                parts[name] = self._scorer(name).scores(routed_query)
        scores = fuse(list(parts.values()), [weights[name] for name in parts])
        if "rerank" in weights and len(weights) > 1:
            scores = cast(neural.Reranker, self._scorer("rerank")).rerank(routed_query, scores)
        if scores.documents.max() == -np.inf:
            raise QueryError("No word of the query is known to the index. Try other words, or another spelling.")
        return scores, words

    def rank(self, query: str, top: int = 100, *, translation: str | None = None) -> list[tuple[str, float]]:
        """The ids and scores of the best documents, best first. `translation` is the query's, for the query route."""
        scores, _ = self._score(query, translation)
        best, ids = best_first(scores.documents, top), self.ids
        return list(zip([ids[number] for number in best.tolist()], scores.documents[best].tolist(), strict=True))
