"""Searching an index."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from sandarbha.errors import UserError
from sandarbha.files.location import Location
from sandarbha.files.result_folders import read_manifest
from sandarbha.models.hub import ModelRef, find_model
from sandarbha.models.retrievers import RetrieverConventions, load_scoring_model, retriever_conventions
from sandarbha.models.translators.cached import OpenTranslator
from sandarbha.retrieval.array_store import local_version, open_arrays
from sandarbha.retrieval.collection.documents import Text
from sandarbha.retrieval.collection.translations import QueryTranslator
from sandarbha.retrieval.index.document_store import INDEX_FORMAT, INDEX_KIND, DocumentStore
from sandarbha.retrieval.index.highlighting import Span, matching_stems, matching_words, written_words
from sandarbha.retrieval.index.plan import recorded_model
from sandarbha.retrieval.lexicon.table import Lexicon
from sandarbha.retrieval.scorers.bm25 import Bm25
from sandarbha.retrieval.scorers.fusion import Scores, best_first, fused
from sandarbha.retrieval.scorers.lexical import Lexical, Terms, is_indic
from sandarbha.retrieval.scorers.neural import Dense, Late, Reranker, Spans
from sandarbha.retrieval.scorers.query_likelihood import Layout
from sandarbha.text.english import split_words, stems
from sandarbha.text.romanisation import Scheme, in_devanagari, in_iast

MAX_QUERY_CHARACTERS = 5000
_BESIDE_PSQ = 0.1  # the weight of a model that reads the Indic text, when the lexicon does too

_Script = Callable[[str, Scheme | None], str]


class QueryError(UserError):
    """The index is sound, but this query cannot be answered."""


@dataclass(frozen=True)
class Verse:
    reference: str
    text: str
    marks: list[Span]  # where the matching words start and end
    translation: str
    translation_marks: list[Span]


@dataclass(frozen=True)
class Hit:
    id: str
    title: str
    score: float
    verses: list[Verse]


class Index:
    """Opened by `sandarbha.workflows.open_index`. Models load at the first query that needs them."""

    def __init__(
        self,
        folder: Location,
        scorers: Mapping[str, float] | None,
        models: Sequence[str],
        translator: str | None,
        open_translator: OpenTranslator,
        load_model: Callable[[str, ModelRef, RetrieverConventions], Any] = load_scoring_model,
    ) -> None:
        self._load_model = load_model
        self.manifest = read_manifest(folder, INDEX_KIND, INDEX_FORMAT)
        self._folder, config = local_version(folder, self.manifest), self.manifest["config"]
        self._language, self._route, self._shelf = config["language"], config["route"], DocumentStore(self._folder)
        lexicon = Lexicon(self._folder / "lexicon") if self.manifest["lexicon"] else None
        self._lexical = Lexical(self._folder, Layout(self._shelf.starts, self._shelf.letters), self._language, lexicon)
        self._spans = Spans(open_arrays(self._folder, "spans")[0], self._shelf.starts)
        self._models = self._find_models(models, folder)
        self._read = lru_cache(256)(self._passages_as_read)
        name = (translator or config["translator"]) if self._route == "query" else None
        self._translate = QueryTranslator(name, self._language, open_translator) if name else None
        self._is_chosen, self.scorers = bool(scorers), self._checked(scorers) if scorers else self._default_scorers()

    @property
    def ids(self) -> list[str]:
        return self._shelf.ids

    def _find_models(self, names: Sequence[str], folder: Location) -> dict[str, Any]:
        records, found = self.manifest["models"], {}
        for name in names:
            own = retriever_conventions(model := find_model(name))
            kind = "dense" if own.kind == "late" and "late" not in records else own.kind
            if kind != "rerank" and kind not in records:
                raise UserError(f"{folder}: was not built with a model like {name}. Give it to `index build --model`.")
            found[kind] = (model, own) if kind == "rerank" else recorded_model(records[kind], name)
        return {kind: found.get(kind) for kind in {**records, **found}}

    def _available(self) -> list[str]:
        bm25 = ["bm25", "rank-bm25"] if (self._folder / "bm25").is_dir() else []
        return [*(["psq"] if self._lexical.lexicon else []), "names", *bm25, *self._models]

    def _checked(self, scorers: Mapping[str, float]) -> dict[str, float]:
        for name, weight in scorers.items():
            if name not in self._available():
                raise UserError(f"The index has no scorer {name!r}. It has: {', '.join(self._available())}.")
            if not (math.isfinite(weight) and weight > 0):
                raise UserError(f"The weight of {name} is {weight}. Give a number above 0.")
        return dict(scorers)

    def _default_scorers(self) -> dict[str, float]:
        scorers = {name: 1.0 for name in self._available() if name not in ("names", "rank-bm25")}
        if "psq" in scorers and self._route != "document":
            scorers |= dict.fromkeys(scorers.keys() & {"dense", "late"}, _BESIDE_PSQ)
        return scorers

    def _model(self, kind: str) -> Any:
        return self._load_model(kind, *self._models[kind] or recorded_model(self.manifest["models"][kind]))

    @cached_property
    def _bm25(self) -> Bm25:
        return Bm25(self._folder / "bm25", self._language, self._read)

    @cached_property
    def _dense(self) -> Dense:
        return Dense(self._folder / "dense", self._spans, self._model("dense"))

    @cached_property
    def _late(self) -> Late:
        return Late(self._folder / "late", self._spans, self._model("late"))

    @cached_property
    def _reranker(self) -> Reranker:
        return Reranker(self._spans, self._model("rerank"), self._span_text)

    def load(self) -> None:
        """Load the scorers' models now. Otherwise the first query waits for them."""
        for name, scorer in (("dense", "_dense"), ("late", "_late"), ("rerank", "_reranker")):
            if name in self.scorers:
                getattr(self, scorer)

    def _passages_as_read(self, document: int) -> list[str]:
        text = self._shelf.text(document)
        return [own.translation for own in text.passages] if self._route == "document" else text.plain(self._language)

    def _span_text(self, span: int) -> str:
        document = int(np.searchsorted(self._spans.firsts, span, "right")) - 1
        start, end = self._spans.starts[span : span + 2] - self._shelf.starts[document]
        return " ".join(filter(None, self._read(document)[start:end]))

    def _scorers_for(self, query: str) -> dict[str, float]:
        """An Indic query is found by its sound, whichever way English ones are."""
        if self._is_chosen or self.scorers.keys() == {"psq"} or not is_indic(query):
            return self.scorers
        kept = {"psq"} if self._route == "document" else {"psq", "dense", "late"}
        scorers = {name: 1.0 if name == "psq" else _BESIDE_PSQ for name in self.scorers if name in kept}
        return scorers if "psq" in scorers else scorers | {"names": 1.0}

    def _as_asked(self, query: str, translation: str | None) -> str:
        """What BM25 and the models are asked."""
        if self._route != "query" or is_indic(query):
            return query
        if translation:
            return translation
        if not self._translate:
            raise UserError("The index is for translated queries. Give --translator, or --translations.")
        return self._translate(query)

    def _scores(self, query: str, translation: str | None) -> tuple[Scores, Terms | None]:
        if len(query) > MAX_QUERY_CHARACTERS:
            raise QueryError(f"The query is over the limit of {MAX_QUERY_CHARACTERS:,} characters.")
        if not split_words(query):
            raise QueryError("The query is empty. Give a question, a name or a line of the text.")
        scorers, parts, terms = self._scorers_for(query), {}, None
        asked = self._as_asked(query, translation) if scorers.keys() - {"psq", "names"} else query
        for name in scorers:
            if name in ("psq", "names"):
                parts[name] = self._lexical.scores(terms := self._lexical.terms(query, translate=name == "psq"))
            elif name in ("bm25", "rank-bm25"):
                parts[name] = self._bm25.scores(asked, by_rank_bm25=name != "bm25")
            elif name != "rerank":
                parts[name] = (self._dense if name == "dense" else self._late).scores(asked)
        scores = fused(list(parts.values()), [scorers[name] for name in parts]) if parts else None
        if scores is None or "rerank" in scorers:
            scores = self._reranker.reranked(asked, scores) if scores else self._reranker.scores(asked)
        if scores.documents.max() == -np.inf:
            raise QueryError("No word of the query is known to the index. Try other words, or another spelling.")
        return scores, terms

    def rank(self, query: str, top: int = 100, *, translation: str | None = None) -> list[tuple[str, float]]:
        """The ids and scores of the best documents. `translation` is the query's, for the query route."""
        documents, ids = self._scores(query, translation)[0].documents, self._shelf.ids
        best = best_first(documents, top)
        return list(zip([ids[own] for own in best.tolist()], documents[best].tolist(), strict=True))

    def search(
        self,
        query: str,
        top: int = 10,
        *,
        verses: int = 2,
        iast: bool = False,
        devanagari: bool = False,
        translation: str | None = None,
    ) -> list[Hit]:
        """The best documents, each with its best verses, best first. They are as written, unless a script is asked."""
        written = in_iast if iast else in_devanagari if devanagari else None
        scores, terms = self._scores(query, translation)
        asked = self._as_asked(query, translation) if terms is None else query
        terms, english, hits = terms or self._lexical.terms(asked, translate=True), stems(query), []
        for document in best_first(scores.documents, top).tolist():
            text, first = self._shelf.text(document), int(self._shelf.starts[document])
            # A verse also scores by its neighbours, so of the best few, those with more of the words go first.
            places = best_first(scores.passages(document), verses + 2).tolist()
            found = [self._verse(text, first, place, terms, english, written) for place in places]
            best = [verse for count, verse in sorted(found, key=lambda own: -own[0]) if count] or [found[0][1]]
            hits.append(Hit(text.id, text.title, float(scores.documents[document]), best[:verses]))
        return hits

    def _verse(
        self, text: Text, first: int, place: int, terms: Terms, english: list[str], written: _Script | None
    ) -> tuple[int, Verse]:
        """With how many of the query's terms it has."""
        passage = text.passages[place]
        scheme = text.scheme_of(passage) if (sanskrit := self._language == "sa") else None
        shown = written(passage.text, scheme) if written else passage.text
        words = written_words(shown)
        matching = matching_words(passage.text, scheme, first + place, terms, self._lexical, sanskrit)
        marks = [words[own] for own in sorted(set().union(*matching)) if own < len(words)]
        marks, in_translation = marks or matching_stems(shown, english), matching_stems(passage.translation, english)
        count = len(matching) + len(set(english).intersection(stems(f"{shown} {passage.translation}")))
        return count, Verse(passage.reference, shown, marks, passage.translation, in_translation)
