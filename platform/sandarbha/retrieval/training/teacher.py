"""A search index as a retriever's teacher, so that a collection with no judged queries can be learnt.

The index's lexicon writes *pseudo-queries* for each span: a few of the English words that it expects there. The
retriever then learns to spread its belief over a batch's spans as the index's own ranking does.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import regex

from sandarbha.errors import UserError
from sandarbha.files.arrays import Floats
from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.models.translators.cached import OpenTranslator
from sandarbha.retrieval.collection.documents import Document, span_starts
from sandarbha.retrieval.index.ranker import QueryError, Ranker
from sandarbha.retrieval.lexicon.ngrams import count_grams
from sandarbha.retrieval.training.pairs import JudgedPairs, Query
from sandarbha.text.english import STOP_WORDS
from sandarbha.text.phonetic_keys import phonetic_key
from sandarbha.text.romanisation import in_iast

_MIN_TERMS, _MAX_TERMS = 3, 8  # of the lexicon, in a pseudo-query
_CANDIDATE_TERMS = 60  # a span's most telling ones, from which those are drawn
_STOP_WORDS_ADDED = 2  # so that the retriever learns to ignore them
_SOUNDED_SHARE = 0.5  # of pseudo-queries, which also get a word of the span in Latin letters, as a name would be typed
_HELD_OUT_ONE_IN, _MAX_HELD_OUT_QUERIES = 10, 1000  # for dev, and as many for test
_CHUNK_SPANS = 256  # bounds the memory of their expected counts
_UNMATCHED_GAP = 1.0  # how far a document that does not match is put below the worst that does

_NAME_LIKE = regex.compile(r"\b(\p{L}{5,12}?)[ḥṃ]?\b")  # in IAST: too long for a particle, too short for a compound
_POPULAR_LETTERS = str.maketrans(
    dict(zip("āīūṭḍṇṅñṃḥḷ", "aiutdnnnmhl", strict=True)) | {"ś": "sh", "ṣ": "sh", "ṛ": "ri", "ṝ": "ri", "c": "ch"}
)


class Teacher(Ranker):
    """An index with a lexicon, seen as a list of spans. Each span is a document of the retriever's training data."""

    def __init__(self, folder: str, span_characters: int, open_translator: OpenTranslator) -> None:
        super().__init__(Location.of(folder), None, (), None, open_translator)
        if not (lexicon := self._lexical.lexicon):
            raise UserError(f"{folder}: has no lexicon to teach with. Build it with --lexicon.")
        self._folder, self._lexicon = folder, lexicon
        self.scorers = {"psq": 1.0}
        self._places: list[tuple[int, slice]] = []  # each span's document, and its passages there
        for number in range(len(self.ids)):
            texts = self._store.document(number).plain_texts(self._language)
            bounds = pairwise([*span_starts(texts, span_characters), len(texts)])
            self._places += [(number, slice(*bound)) for bound in bounds]

    def span_scores(self, queries: Sequence[str], spans: Sequence[int]) -> Floats:
        """The index's scores, with a row for each query and a column for each of these spans.

        A span has its document's score, less how far its best passage falls short of the document's best.
        """
        places, table = [self._places[span] for span in spans], np.zeros((len(queries), len(spans)), np.float32)
        documents, columns = np.unique([document for document, _ in places], return_inverse=True)
        starts = np.cumsum([0, *np.diff(self._store.starts)[documents]])  # among these documents' passages
        bounds = (starts[columns, None] + [(passages.start, passages.stop) for _, passages in places]).ravel()
        for row, query in zip(table, queries, strict=True):
            try:
                scores, _ = self._score(query, None)
            except QueryError:  # it matches nothing, so no span is better than another
                continue
            floor = scores.documents[np.isfinite(scores.documents)].min() - _UNMATCHED_GAP
            gains = np.concatenate([*map(scores.passages, documents.tolist()), [0]])  # the last bound is in range
            shortfalls = np.maximum.reduceat(gains[:-1], starts[:-1])[columns] - np.maximum.reduceat(gains, bounds)[::2]
            row[:] = np.maximum(scores.documents[documents], floor)[columns] - shortfalls
        return table

    def _span_documents(self) -> Iterator[Document]:
        for number, passages in self._places:
            if not passages.start:
                document = self._store.document(number)
            yield replace(document, passages=document.passages[passages])

    def _telling_terms(self, texts: Sequence[str]) -> Iterator[dict[int, float]]:
        """For each text, its terms' weights: the expected count, times the log of how far that is above the usual."""
        keys = [phonetic_key(text, self._language == "sa") for text in texts]
        grams, rates = count_grams(keys, self._lexicon.grams, _CHUNK_SPANS), self._lexicon.rate_matrix()
        usual = np.maximum(grams.sum(axis=0) @ rates / len(texts), np.finfo(np.float32).tiny)
        for start in range(0, len(texts), _CHUNK_SPANS):
            for counts in (grams[start : start + _CHUNK_SPANS] @ rates).toarray():
                weights = counts * np.log(np.maximum(counts / usual, 1))
                yield {int(t): float(weights[t]) for t in np.argsort(-weights)[:_CANDIDATE_TERMS] if weights[t] > 0}

    def _term_words(self) -> list[str]:
        """Each term as a query would have it: its commonest word, with a capital if it is a name."""
        if not self._lexicon.words:
            raise UserError(f"{self._folder}: its lexicon has only stems. Train it again, and rebuild the index.")
        words = enumerate(self._lexicon.words)
        return [word.capitalize() if self._lexicon.has_capital(term) else word for term, word in words]

    def _sounded_words(self, texts: Sequence[str]) -> Iterator[dict[str, float]]:
        """For each span, its words in popular spelling, each weighted by how much of its use is in that document."""
        if self._language != "sa":
            yield from ({} for _ in texts)
            return
        words = [
            [w.translate(_POPULAR_LETTERS).capitalize() for w in _NAME_LIKE.findall(in_iast(t, None))] for t in texts
        ]
        documents = [document for document, _ in self._places]
        uses = Counter(word for of_span in words for word in of_span)
        local_uses = Counter(
            (number, word) for number, of_span in zip(documents, words, strict=True) for word in of_span
        )
        for number, of_span in zip(documents, words, strict=True):
            yield {word: local_uses[number, word] ** 2 / uses[word] for word in of_span}

    def write_pairs(self, queries_per_span: int) -> JudgedPairs:
        """Write pseudo-queries for every span, and hold some out."""
        documents, term_words, rng = list(self._span_documents()), self._term_words(), random.Random(0)
        texts, stop_words = [" ".join(span.plain_texts(self._language)) for span in documents], sorted(STOP_WORDS)
        by_text: dict[str, Query] = {}
        for span, (terms, sounded) in enumerate(
            zip(self._telling_terms(texts), self._sounded_words(texts), strict=True)
        ):
            for _ in range(queries_per_span if terms else 0):
                drawn = rng.choices(list(terms), list(terms.values()), k=rng.randint(_MIN_TERMS, _MAX_TERMS))
                words = [term_words[term] for term in dict.fromkeys(drawn)]
                words += rng.sample(stop_words, _STOP_WORDS_ADDED)
                if sounded and rng.random() < _SOUNDED_SHARE:
                    words += rng.choices(list(sounded), list(sounded.values()))
                text, name = " ".join(rng.sample(words, len(words))), documents[span].id
                query = Query(
                    f"q{len(by_text)}", text, f"{self._folder}, {name}", positives=[span], positive_ids=[name]
                )
                by_text.setdefault(text, query)
        queries = list(by_text.values())
        if not (held_out := min(_MAX_HELD_OUT_QUERIES, len(queries) // _HELD_OUT_ONE_IN)) or len(documents) < 2:
            raise UserError(f"{self._folder}: its lexicon knows too little of its text to teach with. Index more text.")
        for position, query in enumerate(rng.sample(queries, 2 * held_out)):
            query.split = "dev" if position < held_out else "test"
        index_digest = digest([self.manifest[key] for key in ("inputs", "config", "lexicon")])
        return JudgedPairs(
            self._language, documents, {}, queries, {"index": index_digest, "queries": digest(queries)}, []
        )
