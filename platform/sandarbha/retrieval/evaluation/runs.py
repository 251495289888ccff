"""Scoring runs side by side."""

import logging
import os
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sandarbha.errors import UserError
from sandarbha.evaluation.metric import MeanMetric, paired_bootstrap
from sandarbha.files.location import Location, without_credentials
from sandarbha.files.records import read_fields
from sandarbha.files.result_folders import MARKER, read_manifest
from sandarbha.retrieval.array_store import local_version
from sandarbha.retrieval.collection.reader import BEIR_CORPUS, Reader
from sandarbha.retrieval.evaluation.judgements import Judgements, Ranking, read_judgements, read_run, trec_id
from sandarbha.retrieval.evaluation.metrics import query_metrics
from sandarbha.retrieval.index.document_store import INDEX_FORMAT, INDEX_KIND, DocumentStore
from sandarbha.retrieval.index.search import Index, QueryError
from sandarbha.runtime.progress import progress_bars

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunScore:
    run: str
    metric: str
    queries: int
    value: float  # out of 100
    low: float  # of the 95% bootstrap interval
    high: float
    p_value: float | None  # of the difference from the first run


def rank_all(
    index: Index, queries: Mapping[str, str], top: int = 100, translations: Mapping[str, str] | None = None
) -> Iterator[tuple[str, Ranking]]:
    """A query that cannot be answered is a warning."""
    if translations is not None and (lacking := [name for name in queries if name not in translations]):
        raise UserError(f"The translations lack the query {lacking[0]!r}. Give each query's, under the same id.")
    with progress_bars(shown=not index.scorers.keys() <= {"psq", "names", "bm25"}) as progress:
        for name, query in progress.track(queries.items(), description="Searching"):
            try:
                yield name, index.rank(query, top, translation=translations[name] if translations else None)
            except QueryError as error:
                log.warning("Query %s: %s", name, error)


def _known_ids(corpus: Location | None, qrels: Location, columns: Mapping[str, str]) -> Container[str] | None:
    if corpus is None:
        file = qrels.parent.parent / BEIR_CORPUS
        if qrels.parent.name != "qrels" or not file.is_file():
            return None
        ids = [row["id"] for row in read_fields(file, {"id": ["id"]}, ["id"])]
    elif (corpus / MARKER).is_file() and (corpus / MARKER).read_text() == INDEX_KIND:
        ids = DocumentStore(local_version(corpus, read_manifest(corpus, INDEX_KIND, INDEX_FORMAT))).ids
    else:
        ids = [text.id for text in Reader(scheme="iast", columns=columns).read(corpus)]
    return set(map(trec_id, ids))


def _by_query(name: str, judged: Judgements) -> list[dict[str, float]]:
    run = read_run(Location.of(name))
    if not (answered := len(judged.keys() & run.keys())):
        raise UserError(f"{without_credentials(name)}: has none of the judged queries, such as {next(iter(judged))!r}.")
    if answered < len(judged):
        log.warning(
            "%s: lacks %d of the judged queries, which score 0.", without_credentials(name), len(judged) - answered
        )
    if not {own for grades in judged.values() for own in grades} & {own for found in run.values() for own in found}:
        log.warning(
            "%s: has none of the judged documents. Check that they have the same ids.", without_credentials(name)
        )
    return [query_metrics(run.get(query, {}), grades) for query, grades in judged.items()]


def evaluate_runs(
    runs: Sequence[str | os.PathLike[str]],
    qrels: str | os.PathLike[str],
    *,
    corpus: str | os.PathLike[str] | None = None,
    columns: Mapping[str, str] | None = None,
) -> list[RunScore]:
    """Score TREC runs. Judgements are checked against `corpus`, a collection or index, or their own BEIR folder."""
    file, names = Location.of(qrels), [os.fspath(run) for run in runs]
    known = _known_ids(Location.of(corpus) if corpus else None, file, columns or {})
    judged = read_judgements(file, known, columns)
    each, scores = [_by_query(name, judged) for name in names], []
    for metric in each[0][0]:
        statistics = [np.array([(100 * own[metric], 1) for own in queries]) for queries in each]
        for name, estimate in zip(names, paired_bootstrap(MeanMetric(), statistics), strict=True):
            scores.append(RunScore(without_credentials(name), metric, len(judged), *estimate))
    return scores
