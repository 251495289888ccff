"""Aligning the editions of one issue into rows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from sandarbha.corpus.align.groups import Group, find_articles, find_groups, in_reading_order
from sandarbha.corpus.align.links import Array, Side, align_with_moves, measure
from sandarbha.corpus.align.passages import Passage, sentence_pairs
from sandarbha.corpus.align.rows import AlignedIssue, Rejection, Row, SentencePair
from sandarbha.corpus.align.units import EditionText, Source, Unit
from sandarbha.corpus.dataset.corrections import Correction
from sandarbha.corpus.settings import Settings
from sandarbha.text.languages import sort_language_codes
from sandarbha.text.sentences import ends_sentence

_BREAK_COST = 0.2
_LOWEST_LENGTH_RATIO = 0.4


class _Fault(NamedTuple):
    reason: str
    score: float | None = None


_DROPPED = _Fault("dropped by a correction")
_Sources = Mapping[str, list[Source]]


def _sources_of(codes: Iterable[str], sources: _Sources) -> list[Source]:
    return list(dict.fromkeys(source for code in codes for source in sources.get(code, [])))


def _main_kind(units: Sequence[Unit]) -> str:
    """Length decides, so that a heading joined to its paragraph is body."""
    kinds: Counter[str] = Counter()
    for unit in units:
        kinds[unit.kind] += len(unit.text)
    return max(kinds, key=kinds.__getitem__, default="body")


def _with_breaks(side: Side, units: Sequence[Unit], starts: Array) -> Side:
    """A link rarely crosses paragraphs, unless the first is unfinished, as when layout has cut it in two."""
    breaks = np.zeros(len(side))
    for start, before, after in zip(starts[1:], units, units[1:], strict=False):
        is_firm = ends_sentence(before.text) or "heading" in (before.kind, after.kind) or before.kind != after.kind
        is_inner = before.is_fragment or before.runs_on
        breaks[start] = 0.02 if is_inner else _BREAK_COST if is_firm else _BREAK_COST / 4
    return Side(side.vectors, side.lengths, breaks)


class IssueAligner:
    def __init__(
        self,
        editions: Sequence[tuple[EditionText, Passage]],
        corrections: Sequence[tuple[Correction, Passage | None]],
        settings: Settings,
        count_tokens: Callable[[str], int] | None = None,
    ) -> None:
        self._settings, self._count_tokens = settings, count_tokens
        self._units = {text.language: text.units for text, _ in editions}
        self._passages = {text.language: passage for text, passage in editions}
        self._starts = {code: np.cumsum([0] + [len(u.spans) for u in units]) for code, units in self._units.items()}
        self._corrections = defaultdict(list)
        for correction, passage in corrections:
            self._corrections[correction.anchor].append((correction, passage))
        self._used: list[str] = []
        self._rejections = [
            Rejection(unit.anchor, "paragraphs", reason, {text.language: unit.text}, unit.sources)
            for text, _ in editions
            for unit, reason in text.set_aside
        ]
        self._length_ratios: dict[tuple[str, str], float] = {}

    def _found_groups(self) -> list[Group]:
        sides = {
            code: _with_breaks(passage.side.centred(), self._units[code], self._starts[code])
            for code, passage in self._passages.items()
        }
        links = {}
        for one, other in combinations(sides, 2):
            scale = measure(sides[one], sides[other])
            self._length_ratios[one, other] = scale.length_ratio
            links[one, other] = list(align_with_moves(sides[one], sides[other], scale))
        owners = {code: np.repeat(np.arange(len(starts) - 1), np.diff(starts)) for code, starts in self._starts.items()}
        seams = [
            (code, index) for code, units in self._units.items() for index, unit in enumerate(units) if unit.runs_on
        ]
        return in_reading_order(find_groups(owners, links, seams), list(sides))

    def _given_groups(self) -> list[Group]:
        by_row: dict[int, Group] = defaultdict(dict)
        for code, units in self._units.items():
            for index, unit in enumerate(units):
                by_row[unit.sources[0].line or 0][code] = [index]
        return [by_row[row] for row in sorted(by_row)]

    def align(self, is_aligned: bool) -> AlignedIssue:
        groups = self._given_groups() if is_aligned else self._found_groups()
        names = [next(self._units[code][own[0]].anchor for code, own in group.items()) for group in groups]
        openers = range(len(groups)) if is_aligned else find_articles(groups, self._units)
        rows = [
            self._row(group, names[max(opener, 0)], is_aligned) for group, opener in zip(groups, openers, strict=True)
        ]
        return AlignedIssue([row for row in rows if row], self._rejections, self._used)

    def _passage(self, code: str, own: list[int]) -> Passage:
        starts = self._starts[code]
        return self._passages[code][[n for index in own for n in range(starts[index], starts[index + 1])]]

    def _row(self, group: Group, article: str, is_aligned: bool) -> Row | None:
        units = {code: [self._units[code][index] for index in own] for code, own in group.items()}
        anchors = [unit.anchor for own in units.values() for unit in own]
        sources = {code: [source for unit in own for source in unit.sources] for code, own in units.items()}
        texts = {code: " ".join(unit.text for unit in own) for code, own in units.items()}
        passages = {code: self._passage(code, own) for code, own in group.items()}
        faults = {} if is_aligned else self._faults(passages)

        corrections = [found for anchor in anchors for found in self._corrections.get(anchor, [])]
        self._used += [correction.place for correction, _ in corrections]
        for correction, passage in corrections:
            if correction.language and correction.text and passage:
                texts[correction.language], passages[correction.language] = correction.text, passage
                # To mend a row that was rejected whole is to ask for it back.
                faults = {} if faults.keys() == units.keys() else faults
                faults.pop(correction.language, None)
        for correction in (correction for correction, _ in corrections if not correction.text):
            faults |= dict.fromkeys([correction.language] if correction.language else texts, _DROPPED)

        codes = sort_language_codes(texts.keys() - faults.keys())
        scores = {f"{a}-{b}": passages[a].cosine(passages[b]) for a, b in combinations(codes, 2)}
        tokens = {code: self._tokens(texts[code], passages[code]) for code in codes}
        if not scores:
            faults |= dict.fromkeys(codes, _Fault("no other edition has it"))
        elif (limit := self._settings.max_tokens) and max(tokens.values()) > limit:
            faults |= dict.fromkeys(codes, _Fault(f"over {limit} tokens", min(scores.values())))
        for fault in dict.fromkeys(faults[code] for code in texts if code in faults):
            removed = {code: text for code, text in texts.items() if faults.get(code) == fault}
            self._reject(anchors[0], "paragraphs", fault, removed, sources)
        if texts.keys() <= faults.keys():
            return None

        pairs = [
            pair
            for both in combinations(codes, 2)
            for pair in self._sentence_pairs(anchors[0], {code: passages[code] for code in both}, sources)
        ]
        kind = _main_kind([unit for code in codes for unit in units.get(code, [])])
        kept = {code: texts[code] for code in codes}
        return Row(anchors, article, kind, kept, tokens, scores, _sources_of(kept, sources), bool(corrections), pairs)

    def _reject(self, anchor: str, table: str, fault: _Fault, texts: dict[str, str], sources: _Sources) -> None:
        self._rejections.append(Rejection(anchor, table, fault.reason, texts, _sources_of(texts, sources), fault.score))

    def _faults(self, passages: Mapping[str, Passage]) -> dict[str, _Fault]:
        """The texts that do not belong, worst first. Of the last two, neither can be preferred."""
        faults: dict[str, _Fault] = {}
        while len(rest := {code: own for code, own in passages.items() if code not in faults}) > 1:
            if not (found := self._weakest(rest)):
                break
            faults |= dict.fromkeys(rest if len(rest) == 2 else [found[0]], found[1])
        return faults

    def _weakest(self, passages: Mapping[str, Passage]) -> tuple[str, _Fault] | None:
        scores, ratios = defaultdict(list), defaultdict(list)
        for one, other in combinations(passages, 2):
            expected = passages[one].side.lengths.sum() * self._length_ratios[one, other]
            shorter, longer = sorted((expected + 20, passages[other].side.lengths.sum() + 20))
            score = passages[one].cosine(passages[other])
            for code in (one, other):
                scores[code].append(score)
                ratios[code].append(shorter / longer)
        for measures, lowest, reason in (
            (scores, self._settings.min_score, f"its score is under {self._settings.min_score:g}"),
            (ratios, _LOWEST_LENGTH_RATIO, "its length is far from the other editions'"),
        ):
            code = min(measures, key=lambda code: np.mean(measures[code]))
            if np.mean(measures[code]) < lowest:
                return code, _Fault(reason, round(float(np.mean(scores[code])), 4))
        return None

    def _tokens(self, text: str, passage: Passage) -> int:
        return self._count_tokens(text) if self._count_tokens else int(passage.tokens.sum())

    def _sentence_pairs(
        self, anchor: str, passages: Mapping[str, Passage], sources: _Sources
    ) -> Iterator[SentencePair]:
        for parts, score, reason in sentence_pairs(passages, self._settings):
            texts = {code: part.text for code, part in parts.items()}
            if reason or score is None:
                self._reject(anchor, "sentences", _Fault(reason, score), texts, sources)
            else:
                yield SentencePair(texts, {code: self._tokens(texts[code], parts[code]) for code in parts}, score)
