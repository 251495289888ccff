"""Make a run (the ranked documents for many queries), and score several runs side by side."""

import logging
import os
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sandarbha.errors import UserError
from sandarbha.evaluation.metric import MeanMetric, paired_bootstrap
from sandarbha.files.location import Location, StrPath, as_list, without_credentials
from sandarbha.files.records import read_fields
from sandarbha.files.result_folders import folder_kind, read_manifest
from sandarbha.retrieval.collection.reader import BEIR_CORPUS, CollectionReader
from sandarbha.retrieval.evaluation.judgements import Judgements, Ranking, read_judgements, read_run, trec_id
from sandarbha.retrieval.evaluation.metrics import query_metrics
from sandarbha.retrieval.index.document_store import INDEX_FORMAT, INDEX_KIND, DocumentStore
from sandarbha.retrieval.index.ranker import QueryError, Ranker
from sandarbha.retrieval.versions import local_version
from sandarbha.runtime.progress import progress_bars

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunScore:
    """One metric of one run, averaged over the judged queries."""

    run: str  # its file
    metric: str  # such as nDCG@10
    queries: int
    value: float  # out of 100
    low: float  # the ends of the 95% bootstrap interval
    high: float
    p_value: float | None  # of the difference from the first run


def rank_all(
    index: Ranker, queries: Mapping[str, str], top: int = 100, translations: Mapping[str, str] | None = None
) -> Iterator[tuple[str, Ranking]]:
    """Yield the id and ranking of each query. One that cannot be answered is skipped with a warning."""
    if translations is not None and (untranslated := [name for name in queries if name not in translations]):
        raise UserError(f"The translations lack the query {untranslated[0]!r}. Give each query's, under the same id.")
    with progress_bars(shown=not index.scorers.keys() <= {"psq", "names", "bm25"}) as progress:  # these are quick
        for query_id, query in progress.track(queries.items(), description="Searching"):
            try:
                yield query_id, index.rank(query, top, translation=translations[query_id] if translations else None)
            except QueryError as error:
                log.warning("Query %s: %s", query_id, error)


def _document_ids(corpus: Location | None, qrels: Location, columns: Mapping[str, str]) -> Container[str] | None:
    """The ids in a collection or index or, with neither, in the BEIR folder of `qrels`. None if there is no such."""
    if corpus is None:
        file = qrels.parent.parent / BEIR_CORPUS
        if qrels.parent.name != "qrels" or not file.is_file():
            return None
        ids = [row["id"] for row in read_fields(file, {"id": ["id"]}, ["id"])]
    elif folder_kind(corpus) == INDEX_KIND:
        ids = DocumentStore(local_version(corpus, read_manifest(corpus, INDEX_KIND, INDEX_FORMAT))).ids
    else:  # ids do not depend on the scheme, and naming one keeps the reader from refusing an ambiguous text
        ids = [document.id for document in CollectionReader(scheme="iast", columns=columns).read(corpus)]
    return set(map(trec_id, ids))


def _metrics_by_query(file: str, judgements: Judgements) -> list[dict[str, float]]:
    """Score a run's ranking of each judged query, and warn of signs that it belongs to other data."""
    run, run_name = read_run(Location.of(file)), without_credentials(file)
    if judgements.keys().isdisjoint(run):
        raise UserError(f"{run_name}: has none of the judged queries, such as {next(iter(judgements))!r}.")
    if unanswered := judgements.keys() - run.keys():
        log.warning("%s: lacks %d of the judged queries, which score 0.", run_name, len(unanswered))
    if not set().union(*judgements.values()) & set().union(*run.values()):
        log.warning("%s: has none of the judged documents. Check that they have the same ids.", run_name)
    return [query_metrics(run.get(query, {}), grades) for query, grades in judgements.items()]


def evaluate_runs(
    runs: Sequence[StrPath], qrels: StrPath, *, corpus: StrPath | None = None, columns: Mapping[str, str] | None = None
) -> list[RunScore]:
    """Score TREC runs against the judgements in `qrels`. Returns a score for each metric and run, in that order.

    The judged ids are checked against `corpus`, a collection or index, or else against their own BEIR folder.
    """
    run_files = [os.fspath(run) for run in as_list(runs)]
    document_ids = _document_ids(Location.of(corpus) if corpus else None, Location.of(qrels), columns or {})
    judgements = read_judgements(Location.of(qrels), document_ids, columns)
    by_run, scores = [_metrics_by_query(file, judgements) for file in run_files], []
    for metric in by_run[0][0]:
        sums_and_counts = [np.array([(100 * metrics[metric], 1) for metrics in by_query]) for by_query in by_run]
        for file, estimate in zip(run_files, paired_bootstrap(MeanMetric(), sums_and_counts), strict=True):
            scores.append(RunScore(without_credentials(file), metric, len(judgements), *estimate))
    return scores
