"""Scoring summaries: against gold ones, and by the thesis's four intrinsic measures (5.7.3)."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from sandarbha import DEFAULT_ENCODER
from sandarbha.errors import UserError
from sandarbha.evaluation.bertscore import BertScore
from sandarbha.evaluation.rouge import rouge
from sandarbha.files.location import Location
from sandarbha.files.records import read_fields
from sandarbha.legal.labelling.labeller import LabelledOrder, Labeller
from sandarbha.legal.orders.reader import ORDER_SUFFIXES
from sandarbha.legal.summaries.personas import EVERYONE
from sandarbha.legal.summaries.summariser import Summariser
from sandarbha.models.encoder import Encoder, choose_precision, has_gpu
from sandarbha.models.hub import find_model
from sandarbha.models.loading import load_tokenizer, reporting_load_errors
from sandarbha.runtime.progress import progress_bars
from sandarbha.text.languages import get_language
from sandarbha.text.normalisation import words

METRICS = ("rouge", "bertscore", "intrinsic")
_FIELDS = {"order": ["order", "document", "judgment", "file"], "persona": ["persona"], "summary": ["summary", "gold"]}


class MetricModels(NamedTuple):
    bertscore: str | None
    layer: int | None  # of that model
    encoder: str | None
    coherence: str | None


@dataclass(frozen=True)
class SummaryScore:
    method: str
    persona: str
    summaries: int
    values: dict[str, float]


class Intrinsic:
    def __init__(self, language: str, encoder: str | None, coherence_model: str | None) -> None:
        is_english = language == "en"
        model = find_model(encoder or ("sentence-transformers/all-mpnet-base-v2" if is_english else DEFAULT_ENCODER))
        self._encoder = Encoder(model, choose_precision(model, has_gpu()), os.cpu_count() or 1)
        usual = "google-bert/bert-base-uncased" if is_english else "google-bert/bert-base-multilingual-cased"
        self._bert, self._documents = find_model(coherence_model or usual), dict[str, Any]()

    @cached_property
    def _next_sentence(self) -> tuple[Any, Any]:
        from transformers import AutoModelForNextSentencePrediction

        with reporting_load_errors(self._bert):
            network = AutoModelForNextSentencePrediction.from_pretrained(
                self._bert.name, revision=self._bert.hub_revision
            )
        return load_tokenizer(self._bert), network.eval().requires_grad_(False)

    def _follows(self, pair: tuple[str, str]) -> float:
        """Of two long sentences, the words where they meet."""
        tokenizer, network = self._next_sentence
        room = network.config.max_position_embeddings // 2 - 2
        one, other = tokenizer(list(pair), add_special_tokens=False, verbose=False)["input_ids"]
        texts = tokenizer.decode(one[-room:]), tokenizer.decode(other[:room])
        inputs = tokenizer(*texts, truncation=True, max_length=2 * room + 3, return_tensors="pt")
        return float(network(**inputs).logits.softmax(dim=1)[0, 0])

    def __call__(self, lines: Sequence[str], order: LabelledOrder) -> dict[str, float]:
        if order.name not in self._documents:
            self._documents[order.name] = self._encoder.encode([order.text])[0][0]
        whole, *each = self._encoder.encode([" ".join(lines), *lines])[0]
        total, count = np.sum(each, axis=0), len(each)
        return {
            "similarity": float(whole @ self._documents[order.name]),
            "compression": 1 - len(words(" ".join(lines))) / len(words(order.text)),
            "redundancy": float((total @ total - count) / (count * (count - 1))) if count > 1 else 0,
            "coherence": fmean(map(self._follows, pairwise(lines))) if count > 1 else 1,
        }


def _gold(file: Location, folder: Location) -> list[tuple[Location, str, str]]:
    """Each one's order, persona and text."""
    files = {own: own.relative_to(folder) for own in folder.files() if own.suffix in ORDER_SUFFIXES}
    by_name = {name: own for own, whole in files.items() for name in (whole, whole[: -len(own.suffix)])}
    rows = read_fields(file, _FIELDS, ["order", "summary"])
    for row in rows:
        if row["order"] not in by_name or not row["summary"]:
            fault = f"names {row['order']!r}, which is not in {folder}" if row["summary"] else "has no summary"
            raise UserError(f"{file}, row {row.number}: {fault}.")
    if not rows:
        raise UserError(f"{file}: has no summaries.")
    return [(by_name[row["order"]], row["persona"] or EVERYONE, row["summary"]) for row in rows]


def evaluate_summaries(
    gold: Location,
    orders: Location,
    labeller: Labeller,
    summarisers: Mapping[str, Summariser],
    metrics: Sequence[str],
    models: MetricModels,
    words: int | None,
) -> list[SummaryScore]:
    """With `words` None, each summary is as long as its gold one."""
    if unknown := set(metrics) - set(METRICS):
        raise UserError(f"Unknown metric {min(unknown)!r}. Use some of: {', '.join(METRICS)}.")
    labelled: dict[Location, LabelledOrder] = {}
    intrinsic: dict[str, Intrinsic] = {}
    first = next(iter(summarisers.values()))
    rows = [(file, first.check_persona(persona), text) for file, persona, text in _gold(gold, orders)]
    found: dict[tuple[str, str], list[dict[str, float]]] = defaultdict(list)
    with progress_bars() as progress:
        for file, persona, reference in progress.track(rows, description="Summarising"):
            order = labelled[file] = labelled.get(file) or labeller.label_file(file.uri)
            for method, summariser in summarisers.items():
                summary = summariser.summarize(order, persona, len(reference.split()) if words is None else words)
                values = rouge(summary.text, reference) if "rouge" in metrics else {}
                if "bertscore" in metrics:
                    scorer = BertScore(get_language(order.language), [reference], models.bertscore, models.layer)
                    values["bertscore"] = scorer.score(scorer.statistics([summary.text])[0])
                if "intrinsic" in metrics:
                    if order.language not in intrinsic:
                        intrinsic[order.language] = Intrinsic(order.language, models.encoder, models.coherence)
                    values |= intrinsic[order.language]([line.text for line in summary.lines], order)
                for group in dict.fromkeys([persona, EVERYONE]):
                    found[method, group].append(values)
    return [
        SummaryScore(*key, len(each), {name: fmean(own[name] for own in each) for name in each[0]})
        for key, each in sorted(found.items(), key=lambda item: (item[0][1] == EVERYONE, item[0][1]))
    ]
