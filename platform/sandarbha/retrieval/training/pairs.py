"""Combine a recipe's sources into one set of documents and queries, checked and split by query.

A query is in exactly one of train, dev and test. Documents are shared by all three.
"""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field

from sandarbha.errors import UserError
from sandarbha.files.digest import digest, record_text
from sandarbha.retrieval.collection.documents import SAMPLE_SIZE, Document, brief_list, content_id
from sandarbha.retrieval.training.recipe import Data
from sandarbha.retrieval.training.sources import Judgement, read_sources
from sandarbha.text.language_detection import is_english
from sandarbha.text.normalisation import match_key
from sandarbha.text.phonetic_keys import phonetic_key
from sandarbha.text.splits import SPLITS, stable_key

log = logging.getLogger(__name__)

_HELD_OUT_SHARE = 0.1  # for test, and then of the rest for dev (Anveshana 3.2)


@dataclass
class Query:
    """A query with all its judgements. Fields with `repr=False` are left out of its digest."""

    id: str
    text: str
    origin: str = field(repr=False)  # its file and row, for messages
    split: str = "train"
    answer: str = ""
    positives: list[int] = field(default_factory=list)  # the numbers of documents
    negatives: list[int] = field(default_factory=list)  # only those that the data gives
    positive_ids: list[str] = field(default_factory=list)  # as the data has them
    routed_text: str = field(default="", repr=False)  # what the retriever reads. `routes` fills it in

    def key_text(self) -> str:
        """Spell this record for `digest`."""
        judgements = {"positives": self.positives, "negatives": self.negatives, "judged": self.positive_ids}
        return record_text("Query", id=self.id, text=self.text, split=self.split, answer=self.answer, **judgements)

    @property
    def needs_answer(self) -> bool:
        """Whether REPLUG lacks an answer for it. A test query is only ranked, and so needs none."""
        return not self.answer and self.split != "test"


@dataclass(frozen=True)
class JudgedPairs:
    """All of a recipe's data. A document's number is its index in `documents`."""

    language: str
    documents: list[Document]
    numbers: dict[str, int]  # by id. Documents with the same text share one
    queries: list[Query]
    hashes: dict[str, str]  # of each split's queries, and of the documents
    english: list[Document]  # from a `translation` column


def _deduplicate(documents: Iterable[Document], language: str) -> tuple[list[Document], dict[str, int]]:
    """Keep the first of the documents that have the same text, and give every id the number of the one kept.

    A copy of a positive under another id would otherwise be drawn as its negative.
    """
    distinct: list[Document] = []
    by_id, by_content = dict[str, int](), dict[str, int]()
    for document in documents:
        text = " ".join(document.plain_texts(language))
        key = phonetic_key(text) + "".join(filter(str.isascii, text.split())) if language == "sa" else match_key(text)
        if (number := by_content.setdefault(digest(key or text), len(distinct))) == len(distinct):
            distinct.append(document)
        if by_id.setdefault(name := document.id, number) != number:
            raise UserError(f"{document.source}: has the id {name!r}, which a different document has too. Rename one.")
    return distinct, by_id


def _merge_judgements(rows: list[Judgement], numbers: dict[str, int]) -> Query:
    """Make one query from all its rows. If they are in several splits, it goes to the most held-out one.

    A negative row counts for that only in test, because Anveshana's dev rows include negatives of train queries.
    """
    if not (positive_ids := list(dict.fromkeys(row.document_id for row in rows if row.is_positive))):
        raise UserError(f"{rows[0].origin}: the query {rows[0].query[:80]!r} has no positive. Add a row with label 1.")
    positives = list(dict.fromkeys(numbers[name] for name in positive_ids))
    negatives = [n for n in dict.fromkeys(numbers[row.document_id] for row in rows) if n not in positives]
    answer = next((row.answer for row in sorted(rows, key=lambda row: not row.is_positive) if row.answer), "")
    deciding_rows = [row for row in rows if row.is_positive or row.split == "test"]
    row = max(deciding_rows, key=lambda row: SPLITS.index(row.split or "train"))
    return Query(row.query_id, row.query, row.origin, row.split or "train", answer, positives, negatives, positive_ids)


def _make_ids_unique(queries: list[Query], are_looked_up: bool) -> None:
    """Rename the queries that repeat an id, since files often number theirs afresh.

    That is refused if translations `are_looked_up` by those ids.
    """
    by_id: dict[str, Query] = {}
    for query in queries:
        if (first := by_id.setdefault(query.id, query)) is not query:
            if are_looked_up:
                raise UserError(f"{query.origin}: has the id {query.id!r}, as another query does in {first.origin}.")
            query.id = content_id("query", query.text)


def _hold_out(queries: list[Query]) -> None:
    """Take each split that the data lacks out of train, by a hash of the query, so that row order does not matter."""
    for split in ("test", "dev"):
        if not any(query.split == split for query in queries):
            train = [query for query in queries if query.split == "train"]
            train.sort(key=lambda query: stable_key(match_key(query.text)))
            for query in train[: max(1, round(_HELD_OUT_SHARE * len(train)))]:
                query.split = split


def read_pairs(data: Data) -> JudgedPairs:
    """Read and check all the data of a recipe. Queries that differ only in case or punctuation are one query."""
    sources = list(read_sources(data))
    if len(languages := {source.language for source in sources}) > 1:
        raise UserError(f"The data is in {' and '.join(sorted(languages))}. Choose one with data.language.")
    language = languages.pop()
    documents, numbers = _deduplicate((document for source in sources for document in source.documents), language)
    sample = " ".join(document.passages[0].text for document in documents[:SAMPLE_SIZE])
    if language == "sa" and not data.language and is_english(sample):
        raise UserError("The documents are in English, not Sanskrit. Set data.language=en.")
    rows_by_query: dict[str, list[Judgement]] = {}
    for row in (row for source in sources for row in source.rows):
        rows_by_query.setdefault(match_key(row.query) or row.query, []).append(row)
    queries, leaked = [], []
    for rows in rows_by_query.values():
        queries.append(query := _merge_judgements(rows, numbers))
        if query.split == "test":
            leaked += [row.origin for row in rows if row.split in (None, "train")][:1]
    if leaked:
        log.warning("Left out of training, as they repeat a test query: %s.", brief_list(leaked))
    _make_ids_unique(queries, are_looked_up=bool(data.query_translations))
    if not any(query.split == "train" for query in queries):
        raise UserError("Every query is a dev or test one, by its file's name or its row. Name a file for train.")
    _hold_out(queries)
    if len({query.split for query in queries}) < len(SPLITS) or len(documents) < 2:
        raise UserError(
            f"The data has {len(documents)} documents and {len(queries)} queries, of which too few are for training. "
            "It needs two documents, and a query each for train, dev and test."
        )
    hashes = {split: digest([query for query in queries if query.split == split]) for split in SPLITS}
    hashes["documents"] = digest([(document.id, document.passages, document.scheme) for document in documents])
    english = {document.id: document for source in sources for document in source.english}
    return JudgedPairs(language, documents, numbers, queries, hashes, list(english.values()))
