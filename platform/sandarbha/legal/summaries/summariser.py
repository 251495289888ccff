"""A summary for each reader: the outcome, and then the sentences with that reader's labels."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sandarbha import DEFAULT_ENCODER
from sandarbha.errors import UserError
from sandarbha.legal.facts.outcome import Outcome, find_outcome
from sandarbha.legal.labelling.labeller import LabelledOrder
from sandarbha.legal.summaries import extractive
from sandarbha.legal.summaries.faithfulness import nearest, unsupported
from sandarbha.legal.summaries.personas import EVERYONE, find_persona, read_personas, wanted_labels
from sandarbha.models.encoder import Encoder, choose_precision, has_gpu
from sandarbha.models.hub import find_model
from sandarbha.models.summariser import Seq2SeqSummariser
from sandarbha.text.sentences import split_sentences

SummaryMethod = Literal["lexrank", "textrank", "stas", "lead", "abstractive"]
SummaryWriter = Callable[[list[str]], list[str]]
DEFAULT_SUMMARY_WORDS = 350
MAX_STAS_SENTENCES = 10_000
_BART, _ENGLISH_ENCODER = "facebook/bart-large-cnn", "sentence-transformers/all-MiniLM-L6-v2"
_CHUNK_SENTENCES = 3
_LONG_WORDS = 100  # a longer sentence, as a quotation kept whole, would crowd out the others
_MOST_ALIKE = 0.7  # the cosine from which a sentence repeats one that was chosen


@dataclass(frozen=True)
class Line:
    text: str
    sources: list[int]  # places among the order's sentences
    pages: list[int]
    note: str | None = None  # why the source stands in place of what a model wrote


@dataclass(frozen=True)
class Summary:
    persona: str
    method: str
    outcome: Outcome
    lines: list[Line]  # the outcome's come first

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)


def _line(order: LabelledOrder, sources: list[int], text: str | None = None, note: str | None = None) -> Line:
    pages = sorted({page for own in sources if (page := order.sentences[own].page)})
    return Line(text or " ".join(order.sentences[sources[0]].text.split()), sources, pages, note)


class Summariser:
    """`model` is the sequence-to-sequence model, or STAS's encoder. With `words` 0, every wanted sentence is kept."""

    def __init__(
        self,
        method: SummaryMethod = "lexrank",
        *,
        model: str | None = None,
        words: int = DEFAULT_SUMMARY_WORDS,
        personas: str | os.PathLike[str] | None = None,
    ) -> None:
        if model and method not in ("stas", "abstractive"):
            raise UserError(f"{method} takes no model. Give --method abstractive or stas.")
        self._method, self._model, self._words, self._personas = method, model, words, read_personas(personas)
        self._encoders: dict[str, Encoder] = {}

    def check_persona(self, persona: str) -> str:
        return find_persona(persona, self._personas)

    def personas(self, order: LabelledOrder) -> list[str]:
        """Those that the order's labeller can serve."""
        return [own for own in self._personas if wanted_labels(own, self._personas, order.labels)] or [EVERYONE]

    @cached_property
    def _writer(self) -> SummaryWriter:
        return Seq2SeqSummariser(find_model(self._model or _BART))

    def _ranks(self, texts: Sequence[str], language: str) -> NDArray[Any]:
        if self._method == "lead":
            return -np.arange(len(texts))
        if self._method != "stas":
            return (extractive.textrank if self._method == "textrank" else extractive.lexrank)(texts)
        if len(texts) > MAX_STAS_SENTENCES:
            raise UserError(f"STAS ranks up to {MAX_STAS_SENTENCES:,} sentences. Use --method lexrank.")
        if (name := self._model or (_ENGLISH_ENCODER if language == "en" else DEFAULT_ENCODER)) not in self._encoders:
            self._encoders[name] = Encoder(
                own := find_model(name), choose_precision(own, has_gpu()), os.cpu_count() or 1
            )
        return extractive.stas(self._encoders[name].encode(texts)[0])

    def _chosen(self, order: LabelledOrder, places: list[int], words: int) -> list[int]:
        """The best of each label first, so that none that the reader wants is missing."""
        if not (words and places):
            return places
        texts = [order.sentences[own].text for own in places]
        ranked = np.argsort(-self._ranks(texts, order.language), kind="stable").tolist()
        if is_lead := self._method == "lead":
            firsts = []
        else:
            ranked.sort(key=lambda own: len(texts[own].split()) > max(_LONG_WORDS, words / 2))
            firsts = list({order.sentences[places[own]].label: own for own in reversed(ranked)}.values())
        rows, chosen, likeness = extractive.tfidf_rows(texts), list[int](), np.zeros(len(texts))
        for own in dict.fromkeys([*firsts, *ranked]):
            if own in firsts or (words > 0 and (is_lead or likeness[own] < _MOST_ALIKE)):
                chosen.append(places[own])
                words -= len(texts[own].split())
                likeness = np.maximum(likeness, rows @ rows[[own]].toarray()[0])
        return sorted(chosen)

    def _rewritten(self, order: LabelledOrder, places: list[int]) -> list[Line]:
        if order.language != "en" and not self._model:
            raise UserError("BART reads only English. Use --method lexrank, or name a --summary-model.")
        chunks = [places[start : start + _CHUNK_SENTENCES] for start in range(0, len(places), _CHUNK_SENTENCES)]
        sources, lines = [[_line(order, [own]).text for own in chunk] for chunk in chunks], list[Line]()
        for chunk, texts, written in zip(chunks, sources, self._writer(list(map(" ".join, sources))), strict=True):
            if not written:
                lines += [_line(order, [own], note="the model gave no summary of it") for own in chunk]
                continue
            sentences = split_sentences(written)
            faults = {chunk[nearest(own, texts)]: fault for own in sentences if (fault := unsupported(own, texts))}
            for own in sentences:
                place = chunk[nearest(own, texts)]
                if place not in faults:
                    lines.append(_line(order, [place, *(other for other in chunk if other != place)], own))
                elif not any(line.note and line.sources == [place] for line in lines):
                    lines.append(_line(order, [place], note=f"the model wrote an unsupported {faults[place]}"))
        return lines

    def summarize(self, order: LabelledOrder, persona: str, words: int | None = None) -> Summary:
        if not (labels := wanted_labels(persona := self.check_persona(persona), self._personas, order.labels)):
            raise UserError(
                f"The model has none of the labels that {persona} wants. Give --personas, or --persona all."
            )
        outcome = find_outcome(order)
        told = [] if self._method == "lead" else outcome.sources
        places = [
            place
            for place, (own, kind) in enumerate(zip(order.sentences, order.kinds, strict=True))
            if own.label in labels and kind == "body" and place not in told and own.text
        ]
        chosen = self._chosen(order, places, self._words if words is None else words)
        lines = self._rewritten(order, chosen) if self._method == "abstractive" else [_line(order, [n]) for n in chosen]
        return Summary(persona, self._method, outcome, [*(_line(order, [own]) for own in told), *lines])
