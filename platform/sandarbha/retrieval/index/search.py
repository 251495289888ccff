"""Search an index and read in it: rank its documents, judge the hits, and pick the verses to show."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial

import numpy as np
import regex

from sandarbha.retrieval.index.highlighting import Highlighter
from sandarbha.retrieval.index.presenter_factory import PresenterFactory
from sandarbha.retrieval.index.ranker import QueryError, Ranker, check_length
from sandarbha.retrieval.index.references import NoSuchPlace, Place, book_of, looks_like_reference
from sandarbha.retrieval.index.results import Hit, Reading, SearchedWord
from sandarbha.retrieval.index.verdicts import Judge
from sandarbha.retrieval.scorers.fusion import best_first
from sandarbha.retrieval.scorers.query_words import QueryWord
from sandarbha.text.phonetic_keys import phonetic_key

_MAX_WORDS_TO_SUGGEST = 40  # a longer query gets no suggestions, which take milliseconds for each word
_NUMBER = regex.compile(r"\b[0-9]+(?:[.,:][0-9]+)*\b")


@contextmanager
def _as_query_error() -> Iterator[None]:
    try:
        yield
    except NoSuchPlace as error:
        raise QueryError(str(error)) from None


class Index(Ranker):
    """An index, as `sandarbha.workflows.open_index` opens it. `Ranker` has its arguments, and `rank`."""

    @cached_property
    def _presenters(self) -> PresenterFactory:
        lexicon, config = self._lexical.lexicon, self.manifest["config"]
        return PresenterFactory(
            self._store, self._contents, lexicon, config, self._given_translator, self._open_translator
        )

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self._lexical)

    def search(
        self,
        query: str,
        top: int = 10,
        *,
        verses: int = 2,
        iast: bool = False,
        devanagari: bool = False,
        translation: str | None = None,
        glosses: bool = False,
        translate: bool | None = None,
        offset: int = 0,
        book: str | None = None,
    ) -> list[Hit]:
        """The best documents, each with up to `verses` of its best verses, best first.

        `offset` skips so many of the best, and `book` keeps to one of `books`. A query that is only a reference gives
        that place as its one hit. `read` describes how verses are shown. Raises `QueryError` if the query is empty or
        too long, or if nothing matches it.
        """
        if offset < 0:
            raise QueryError(f"The offset is {offset}. Give 0 or more.")
        present = partial(self._presenters.make, iast, devanagari, glosses, translate)
        with _as_query_error():
            in_book = self._contents.documents_in(book) if book else slice(None)
        if place := self._place_in(query):
            reading = present(None).reading(place, context=0, limit=None if place.positions else verses)
            return [Hit(reading.id, reading.title, 0.0, reading.verses, book=reading.book, note=reading.note)][offset:]
        scores, words = self._score(query, translation)
        words = words or self._lexical.words(self._route_query(query, translation), translate=True)
        eligible = np.full_like(scores.documents, -np.inf)
        eligible[in_book] = scores.documents[in_book]
        numbers = best_first(eligible, offset + top).tolist()[offset:]
        presenter = present(Highlighter(self._lexical, words, query, self._language == "sa"))
        shown = presenter.best_verses(numbers, scores.passages, verses)
        english = [self._store.english(number, self._language == "en") for number in numbers]
        verdicts = self._judge.verdicts(words, numbers, english)
        hits = []
        for number, best_verses, verdict in zip(numbers, shown, verdicts, strict=True):
            name, title, score = self.ids[number], self._store.titles[number], float(scores.documents[number])
            marked = {match.word for verse in best_verses for match in verse.matches}
            unmatched = [word for word in verdict.unmatched if word not in marked]
            hits.append(Hit(name, title, score, best_verses, verdict.weak, unmatched, book_of(name)))
        return hits

    def _place_in(self, query: str) -> Place | None:
        with _as_query_error():
            return self._contents.find_in_query(query, has_number_terms=self._bm25 is not None)

    def read(
        self,
        reference: str,
        *,
        context: int | None = None,
        query: str | None = None,
        iast: bool = False,
        devanagari: bool = False,
        glosses: bool = False,
        translate: bool | None = None,
        limit: int | None = None,
    ) -> Reading:
        """The document, verse or range of verses that a reference names, such as `4.8`, `4.8.12` or `4.8.12-15`.

        Verses come with `context` more on each side, or within their whole document if that is None, but no more
        than `limit` in all. The words that answer `query` are marked. Verses are shown as they are written, unless
        `iast` or `devanagari` is set. `glosses` adds English for each word. `translate` has the translator give English
        to verses that lack it, which by default it does only if it has no queries to translate. Raises `QueryError` if
        there is no such place.
        """
        if context is not None and context < 0:
            raise QueryError(f"The context is {context}. Give 0 or more.")
        check_length(query or "")
        with _as_query_error():
            place = self._contents.find(reference)
        highlighter = None
        if query and not looks_like_reference(query):
            words = self._lexical.words(query, translate=True)
            highlighter = Highlighter(self._lexical, words, query, self._language == "sa")
        return self._presenters.make(iast, devanagari, glosses, translate, highlighter).reading(place, context, limit)

    def is_reference(self, query: str) -> bool:
        """Whether `search` takes a query for a reference. Raises `QueryError` if it is one to no place."""
        return self._place_in(query) is not None

    @property
    def books(self) -> list[str]:
        """The books in reading order. A document's book is its id without the last number, or else its folder."""
        return self._contents.books

    @property
    def gloss_note(self) -> str:
        """What a reader should be told about this index's glosses, or why it has none."""
        return self._presenters.gloss_note

    def explain(self, query: str) -> list[SearchedWord]:
        """How each word of a query is searched for, leaving out stop words. A reference has none."""
        if self._place_in(query):
            return []
        check_length(query)
        words = self._lexical.words(query, translate=True)
        explained = [self._explain_word(word, len(words) <= _MAX_WORDS_TO_SUGGEST) for word in words]
        numbers = [] if self._bm25 else dict.fromkeys(_NUMBER.findall(query))  # the lexicon has no terms for digits
        return explained + [SearchedWord(number, False, [], [], []) for number in numbers]

    def _explain_word(self, word: QueryWord, suggest: bool) -> SearchedWord:
        sounds, found = self._lexical.sounds, bool(word.terms or word.sounds)
        spellings = sounds.spellings(word.sounds, self._passage_key)
        suggestions = sounds.suggestions(word.text, self._passage_key) if suggest and not word.terms else []
        return SearchedWord(word.text, found, spellings, self._lexical.related_words(word), suggestions)

    def _passage_key(self, passage: int) -> str:
        number = int(self._store.starts.searchsorted(passage, "right")) - 1
        document = self._store.document(number, [passage - int(self._store.starts[number])])
        return phonetic_key(document.plain_texts(self._language)[0], self._language == "sa")
