"""A recipe's documents and queries, checked and split by query."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from sandarbha.errors import UserError
from sandarbha.files.digest import digest, record_text
from sandarbha.retrieval.collection.documents import Text
from sandarbha.retrieval.collection.reader import content_id, some
from sandarbha.retrieval.training.recipe import Data
from sandarbha.retrieval.training.sources import Judged, read_sources
from sandarbha.text.english import is_english
from sandarbha.text.normalisation import match_key
from sandarbha.text.phonetic_keys import phonetic_key
from sandarbha.text.splits import SPLITS, stable_key

log = logging.getLogger(__name__)

_HELD_OUT = 0.1  # for test, and then of the rest for dev (Anveshana 3.2)


@dataclass
class Query:
    id: str
    text: str
    where: str = field(repr=False)
    split: str = "train"
    answer: str = ""
    positives: list[int] = field(default_factory=list)  # places among the documents
    negatives: list[int] = field(default_factory=list)  # that the data gives
    judged: list[str] = field(default_factory=list)  # the positives' ids, as the data has them

    def key_text(self) -> str:
        """Spell this record for `digest`."""
        return record_text(
            "Query",
            id=self.id,
            text=self.text,
            split=self.split,
            answer=self.answer,
            positives=self.positives,
            negatives=self.negatives,
            judged=self.judged,
        )


@dataclass(frozen=True)
class Pairs:
    language: str
    texts: list[Text]
    places: dict[str, int]  # by id. Documents with the same text have one place
    queries: list[Query]
    hashes: dict[str, str]
    english: list[Text]  # from a `translation` column


def _distinct(texts: Iterable[Text], language: str) -> tuple[list[Text], dict[str, int]]:
    """A copy of a positive under another id would otherwise be drawn as its negative."""
    kept: list[Text] = []
    places, by_content = dict[str, int](), dict[str, int]()
    for text in texts:
        plain = " ".join(text.plain(language))
        key = (
            phonetic_key(plain) + "".join(filter(str.isascii, plain.split())) if language == "sa" else match_key(plain)
        )
        content = digest(key or plain)
        if (place := by_content.setdefault(content, len(kept))) == len(kept):
            kept.append(text)
        if places.setdefault(text.id, place) != place:
            raise UserError(f"{text.source}: has the id {text.id!r}, which a different document has too. Rename one.")
    return kept, places


def _query(rows: list[Judged], places: dict[str, int]) -> Query:
    """A query that is in two splits goes to the more held-out one. Anveshana's dev rows split a query's negatives."""
    if not (positives := list(dict.fromkeys(places[row.document] for row in rows if row.is_positive))):
        raise UserError(f"{rows[0].where}: the query {rows[0].query[:80]!r} has no positive. Add a row with label 1.")
    deciding = [row for row in rows if row.is_positive or row.split == "test"]
    first = max(deciding, key=lambda row: SPLITS.index(row.split or "train"))
    negatives = [own for own in dict.fromkeys(places[row.document] for row in rows) if own not in positives]
    answer = next((row.answer for row in sorted(rows, key=lambda row: not row.is_positive) if row.answer), "")
    judged = list(dict.fromkeys(row.document for row in rows if row.is_positive))
    return Query(first.query_id, first.query, first.where, first.split or "train", answer, positives, negatives, judged)


def _with_distinct_ids(queries: list[Query], are_looked_up: bool) -> None:
    """Files often number their queries afresh. That is ambiguous only if translations go by those numbers."""
    seen: dict[str, Query] = {}
    for query in queries:
        if (first := seen.setdefault(query.id, query)) is not query:
            if are_looked_up:
                raise UserError(f"{query.where}: has the id {query.id!r}, as another query does in {first.where}.")
            query.id = content_id("query", query.text)


def _hold_out(queries: list[Query]) -> None:
    """Each split that the data lacks is taken from train, by a hash of the query."""
    for split in ("test", "dev"):
        if not any(query.split == split for query in queries):
            train = [query for query in queries if query.split == "train"]
            train.sort(key=lambda query: stable_key(match_key(query.text)))
            for query in train[: max(1, round(_HELD_OUT * len(train)))]:
                query.split = split


def read_pairs(data: Data) -> Pairs:
    try:
        sources = list(read_sources(data))
    except UserError as error:
        raise UserError(str(error).replace("with --", "with data.")) from None
    if len(languages := {source.language for source in sources}) > 1:
        raise UserError(f"The data is in {' and '.join(sorted(languages))}. Choose one with data.language.")
    texts, places = _distinct((text for source in sources for text in source.texts), language := languages.pop())
    if language == "sa" and not data.language and is_english(" ".join(own.passages[0].text for own in texts[:100])):
        raise UserError("The documents are in English, not Sanskrit. Set data.language=en.")
    by_text: dict[str, list[Judged]] = {}
    for row in (row for source in sources for row in source.rows):
        by_text.setdefault(match_key(row.query) or row.query, []).append(row)
    queries = [_query(rows, places) for rows in by_text.values()]
    if leaked := [
        next(row.where for row in rows if row.split in (None, "train"))
        for query, rows in zip(queries, by_text.values(), strict=True)
        if query.split == "test" and any(row.split in (None, "train") for row in rows)
    ]:
        log.warning("Left out of training, as they repeat a test query: %s.", some(leaked))
    _with_distinct_ids(queries, are_looked_up=bool(data.query_translations))
    if not any(query.split == "train" for query in queries):
        raise UserError("Every query is a dev or test one, by its file's name or its row. Name a file for train.")
    _hold_out(queries)
    if len(Counter(query.split for query in queries)) < len(SPLITS) or len(texts) < 2:
        raise UserError(
            f"The data has {len(texts)} documents and {len(queries)} queries, of which too few are for training. "
            "It needs two documents, and a query each for train, dev and test."
        )
    hashes = {split: digest([own for own in queries if own.split == split]) for split in SPLITS}
    hashes["documents"] = digest([(text.id, text.passages, text.scheme) for text in texts])
    english = {text.id: text for source in sources for text in source.english}
    return Pairs(language, texts, places, queries, hashes, list(english.values()))
