"""Scoring summaries: by ROUGE and BERTScore against gold summaries, and by four measures that need none.

To add a metric, name it in `METRICS`, and compute it beside the others in `evaluate_summaries`.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from sandarbha import DEFAULT_ENCODER
from sandarbha.errors import UserError
from sandarbha.evaluation.bertscore import BertScore
from sandarbha.evaluation.rouge import rouge
from sandarbha.files.arrays import Floats
from sandarbha.files.location import Location
from sandarbha.files.records import read_fields
from sandarbha.legal.labelling.labeller import LabelledOrder, Labeller
from sandarbha.legal.orders.language import main_language
from sandarbha.legal.orders.reader import ORDER_SUFFIXES
from sandarbha.legal.summaries.personas import EVERYONE
from sandarbha.legal.summaries.summariser import Summariser
from sandarbha.models.encoder import open_encoder
from sandarbha.models.hub import find_model
from sandarbha.models.loading import load_pretrained, load_tokenizer
from sandarbha.models.torch_types import PreTrainedModel, Tokenizer
from sandarbha.runtime.progress import progress_bars
from sandarbha.text.languages import get_language
from sandarbha.text.normalisation import words

METRICS = ("rouge", "bertscore", "intrinsic")
_COLUMNS = {"order": ["order", "document", "judgment", "file"], "persona": ["persona"], "summary": ["summary", "gold"]}
_ENGLISH_MODELS = "sentence-transformers/all-mpnet-base-v2", "google-bert/bert-base-uncased"
_MULTILINGUAL_MODELS = DEFAULT_ENCODER, "google-bert/bert-base-multilingual-cased"


class MetricModels(NamedTuple):
    """The models that the metrics use. None stands for the default of the order's language."""

    bertscore: str | None
    layer: int | None  # of the BERTScore model
    encoder: str | None  # for similarity and redundancy
    coherence: str | None  # a BERT with its next-sentence head


@dataclass(frozen=True)
class SummaryScore:
    """The mean of each metric over one method's summaries for one persona."""

    method: str
    persona: str
    summaries: int  # how many were scored
    values: dict[str, float]  # by metric


class IntrinsicScorer:
    """Scores a summary without a gold one, by the measures of the thesis's 5.7.3.

    *Similarity* is its cosine with the order, and *compression* the share of the order's words that it saves.
    *Redundancy* is the mean cosine between its lines. *Coherence* is BERT's mean probability that each line follows
    the one before.
    """

    def __init__(self, language: str, models: MetricModels) -> None:
        default_encoder, default_bert = _ENGLISH_MODELS if language == "en" else _MULTILINGUAL_MODELS
        self._encoder = open_encoder(models.encoder or default_encoder)
        self._bert = find_model(models.coherence or default_bert)
        self._order_vectors: dict[str, Floats] = {}  # by name

    @cached_property
    def _next_sentence_model(self) -> tuple[Tokenizer, PreTrainedModel]:
        from transformers import AutoModelForNextSentencePrediction

        network = load_pretrained(AutoModelForNextSentencePrediction, self._bert)
        return load_tokenizer(self._bert), network.eval().requires_grad_(False)

    def _follow_probability(self, pair: tuple[str, str]) -> float:
        """How likely the second line is to follow the first. Long lines are cut to the tokens where they meet."""
        tokenizer, network = self._next_sentence_model
        max_tokens = network.config.max_position_embeddings // 2 - 2  # of each line, leaving room for [CLS] and [SEP]s
        first, second = tokenizer(list(pair), add_special_tokens=False, verbose=False)["input_ids"]
        texts = tokenizer.decode(first[-max_tokens:]), tokenizer.decode(second[:max_tokens])
        inputs = tokenizer(*texts, truncation=True, max_length=2 * max_tokens + 3, return_tensors="pt")
        return float(network(**inputs).logits.softmax(dim=1)[0, 0])

    def __call__(self, lines: Sequence[str], order: LabelledOrder) -> dict[str, float]:
        if order.name not in self._order_vectors:
            self._order_vectors[order.name] = self._encoder.encode([order.text])[0][0]
        summary, count = " ".join(lines), len(lines)
        vectors = self._encoder.encode([summary, *lines])[0]
        line_sum = vectors[1:].sum(axis=0)  # its square is the sum of the cosines of all pairs of lines
        return {
            "similarity": float(vectors[0] @ self._order_vectors[order.name]),
            "compression": 1 - len(words(summary)) / len(words(order.text)),
            "redundancy": float((line_sum @ line_sum - count) / (count * (count - 1))) if count > 1 else 0,
            "coherence": fmean(map(self._follow_probability, pairwise(lines))) if count > 1 else 1,
        }


def _read_gold(table: Location, folder: Location) -> list[tuple[Location, str, str]]:
    """Read each gold summary's order, persona and text. An order in `folder` is named with or without its suffix."""
    names = {file: file.relative_to(folder) for file in folder.files() if file.suffix in ORDER_SUFFIXES}
    files = {alias: file for file, name in names.items() for alias in (name, name[: -len(file.suffix)])}
    if not (rows := read_fields(table, _COLUMNS, ["order", "summary"])):
        raise UserError(f"{table}: has no summaries.")
    for row in rows:
        if row["order"] not in files or not row["summary"]:
            problem = f"names {row['order']!r}, which is not in {folder}" if row["summary"] else "has no summary"
            raise UserError(f"{table}, row {row.number}: {problem}.")
    return [(files[row["order"]], row["persona"] or EVERYONE, row["summary"]) for row in rows]


def _means(scores: list[dict[str, float]]) -> dict[str, float]:
    return {metric: fmean(summary[metric] for summary in scores) for metric in scores[0]}


def evaluate_summaries(
    gold: Location,
    orders: Location,
    labeller: Labeller,
    summarisers: Mapping[str, Summariser],
    metrics: Sequence[str],
    models: MetricModels,
    words: int | None,
) -> list[SummaryScore]:
    """Summarise the orders that the `gold` table names by each method, and score them by persona and overall.

    With `words` None, each summary is as long as its gold one.
    """
    if unknown := set(metrics) - set(METRICS):
        raise UserError(f"Unknown metric {min(unknown)!r}. Use some of: {', '.join(METRICS)}.")
    label_file, intrinsic_scorer = cache(labeller.label_file), cache(IntrinsicScorer)
    check_persona = next(iter(summarisers.values())).check_persona
    references = [(file, check_persona(persona), text) for file, persona, text in _read_gold(gold, orders)]
    scores_by_group: dict[tuple[str, str], list[dict[str, float]]] = defaultdict(list)
    with progress_bars() as progress:
        for file, persona, reference in progress.track(references, description="Summarising"):
            order = label_file(file.uri)
            language = main_language(order.language)
            for method, summariser in summarisers.items():
                summary = summariser.summarize(order, persona, len(reference.split()) if words is None else words)
                scores = rouge(summary.text, reference) if "rouge" in metrics else {}
                if "bertscore" in metrics:
                    scorer = BertScore(get_language(language), [reference], models.bertscore, models.layer)
                    scores["bertscore"] = scorer.score(scorer.statistics([summary.text])[0])
                if "intrinsic" in metrics:
                    scores |= intrinsic_scorer(language, models)([line.text for line in summary.lines], order)
                for group in dict.fromkeys([persona, EVERYONE]):
                    scores_by_group[method, group].append(scores)
    groups = sorted(scores_by_group, key=lambda group: (group[1] == EVERYONE, group[1]))  # by persona, `all` last
    return [SummaryScore(*group, len(scores_by_group[group]), _means(scores_by_group[group])) for group in groups]
