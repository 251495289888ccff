"""Aligning two sequences of sentences by their embeddings and lengths."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sandarbha.models.encoder import Vectors, unit_vectors

Array = NDArray[Any]

# Sentences on each side of a link.
SHAPES = ((1, 1), (1, 2), (2, 1), (2, 2), (1, 3), (3, 1), (2, 3), (3, 2), (1, 4), (4, 1), (3, 3), (1, 5), (5, 1))
LONGEST = 5
_BAND = 6  # how far the path may stray from the anchors
_WIDEST_BAND = 400
_ANCHOR_REACH = 3000  # how far a sentence may be from where its position suggests
_FLOOR_SHARE = 0.4  # of a typical match's similarity
_MERGE_COST = 0.05  # for each sentence beyond one a side
_LENGTH_COST = 0.05  # for each standard deviation


@dataclass(frozen=True)
class Side:
    vectors: Vectors
    lengths: Array  # in characters
    breaks: Array  # the cost of a link that holds both this sentence and the one before

    @classmethod
    def of(cls, sentences: Sequence[str], vectors: Vectors) -> "Side":
        return cls(vectors, np.array([len(sentence) for sentence in sentences], float), np.zeros(len(sentences)))

    @property
    def weighted(self) -> Vectors:
        """Their sum stands for the embedding of several sentences together."""
        return self.vectors * np.sqrt(self.lengths[:, None], dtype=np.float32)

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, part: slice | Array) -> "Side":
        return Side(self.vectors[part], self.lengths[part], self.breaks[part])

    def centred(self) -> "Side":
        """Without most of what all its sentences share, which is their language and their topic."""
        shared = self.vectors.sum(axis=0) / (len(self) + 20)
        return Side(unit_vectors(self.vectors - 0.7 * shared), self.lengths, self.breaks)

    def mean(self, part: Sequence[int]) -> Vectors:
        return unit_vectors(self[np.array(part)].weighted.sum(axis=0))


class Link(NamedTuple):
    source: range
    target: range
    similarity: float

    def shifted(self, down: int, across: int) -> "Link":
        rows = range(self.source.start + down, self.source.stop + down)
        return Link(rows, range(self.target.start + across, self.target.stop + across), self.similarity)


class _Spans:
    """Totals over each run of sentences: entry [n, end] is for the n sentences before `end`."""

    def __init__(self, side: Side) -> None:
        self.weighted = side.weighted
        self.norms, self.lengths, self.breaks = np.ones((3, LONGEST + 1, len(side) + 1))
        self.breaks[:] = np.inf
        total, length, breaks = np.zeros_like(self.weighted), np.zeros(len(side)), np.zeros(len(side))
        for size in range(1, min(LONGEST, len(side)) + 1):
            count = len(side) - size + 1
            total, length = total[:count] + self.weighted[size - 1 :], length[:count] + side.lengths[size - 1 :]
            breaks = breaks[:count] + (side.breaks[size - 1 :] if size > 1 else 0)
            self.norms[size, size:] = np.maximum(np.linalg.norm(total, axis=1), 1e-6)
            self.lengths[size, size:], self.breaks[size, size:] = length, breaks


def _anchors(source: Side, target: Side) -> tuple[Array, Array, Array]:
    """Pairs that are each other's best match, in source order, with their similarities."""
    best_target, best_source = np.zeros(len(source), int), np.zeros(len(target), int)
    source_score, target_score = np.zeros(len(source)), np.full(len(target), -np.inf)
    for start in range(0, len(source), 512):
        rows = np.arange(start, min(start + 512, len(source)))
        expected = rows * len(target) / len(source)
        columns = np.arange(
            max(0, int(expected[0]) - _ANCHOR_REACH), min(len(target), int(expected[-1]) + _ANCHOR_REACH)
        )
        scores = source.vectors[rows] @ target.vectors[columns[0] : columns[-1] + 1].T
        # Among repeats of one sentence, the nearest wins.
        scores -= 1e-3 * np.abs(expected[:, None] - columns).astype(np.float32) / len(target)
        best_target[rows], source_score[rows] = columns[scores.argmax(axis=1)], scores.max(axis=1)
        better = scores.max(axis=0) > target_score[columns]
        best_source[columns[better]] = rows[scores.argmax(axis=0)[better]]
        target_score[columns[better]] = scores.max(axis=0)[better]
    mutual = np.flatnonzero(best_source[best_target] == np.arange(len(source)))
    return mutual, best_target[mutual], source_score[mutual]


def _longest_rising(values: list[int]) -> list[int]:
    tails: list[int] = []
    before = []
    for index, value in enumerate(values):
        place = bisect_left(tails, value, key=values.__getitem__)
        before.append(tails[place - 1] if place else -1)
        tails[place : place + 1] = [index]
    chain = tails[-1:]
    while chain and before[chain[-1]] >= 0:
        chain.append(before[chain[-1]])
    return chain[::-1]


def _band(rows: Array, columns: Array, height: int, width: int) -> tuple[Array, Array]:
    """For each count of source sentences, the counts of target sentences that a path may have reached."""
    rising = _longest_rising(columns.tolist())
    rows, columns = np.r_[-1, -1, rows[rising], height + 1, height + 1], np.r_[0, 0, columns[rising], width, width]
    counts = np.arange(height + 1)
    after = np.searchsorted(rows, counts)
    line = np.interp(np.arange(-1, height + 2), rows[1:-1], columns[1:-1]).astype(int)
    # Two anchors either way, so that one false anchor does not bind the path.
    low = np.maximum(columns[after - 2] - _BAND, line[:-2] - _WIDEST_BAND)
    high = np.minimum(columns[after + 1] + _BAND, line[2:] + _WIDEST_BAND)
    low[0], high[-1] = 0, width
    return np.maximum(low, 0), np.minimum(high, width) + 1


@dataclass(frozen=True)
class Scale:
    """What links look like in one pair of documents."""

    floor: float  # the similarity below which two sentences are better left unlinked
    length_ratio: float

    def deviation(self, source_length: Array, target_length: Array) -> Array:
        """Gale and Church: the variance of a translation's length grows with the length."""
        expected = source_length * self.length_ratio
        return np.minimum(np.abs(target_length - expected) / np.sqrt(3.4 * (target_length + expected) + 50), 6)

    def gain(self, similarity: Array, source_length: Array, target_length: Array, a: Array, b: Array) -> Array:
        costs = _LENGTH_COST * self.deviation(source_length, target_length) + _MERGE_COST * (a + b - 2)
        return np.asarray(similarity - self.floor - costs)


def _best_path(source: Side, target: Side, scale: Scale, band: tuple[Array, Array]) -> list[Link]:
    """The links, in order, with the greatest total gain. Leaving a sentence out gains nothing and costs nothing."""
    first, second, (low, high) = _Spans(source), _Spans(target), band
    a, b = np.array(SHAPES).T[:, :, None]
    # The best totals of the last few rows. A row's last total holds for every column beyond its band.
    totals = np.zeros((LONGEST + 1, len(target) + 1))
    moves, similarities = [np.full(high[0] - low[0], -1)], [np.zeros(high[0] - low[0])]
    for row in range(1, len(source) + 1):
        columns = np.arange(low[row], high[row])
        start, top = max(low[row] - LONGEST, 0), max(row - LONGEST, 0)
        sums = np.zeros((LONGEST + 1, high[row] - start))
        products = first.weighted[top:row][::-1] @ second.weighted[start : high[row] - 1].T
        sums[1 : row - top + 1, 1:] = products.cumsum(axis=0).cumsum(axis=1)
        begins = np.maximum(columns - b, start)
        similarity = (
            (sums[a, columns - start] - sums[a, begins - start]) / first.norms[a, row] / second.norms[b, columns]
        )
        gains = scale.gain(similarity, first.lengths[a, row], second.lengths[b, columns], a, b)
        gains += totals[(row - a) % len(totals), begins] - first.breaks[a, row] - second.breaks[b, columns]
        options = np.vstack([totals[(row - 1) % len(totals), columns], gains])
        move, best = options.argmax(axis=0), options.max(axis=0)
        reached = np.maximum.accumulate(best)
        similarities.append(similarity[move - 1, np.arange(len(columns))])
        moves.append(np.where(reached > best, -1, move))
        totals[row % len(totals), start : low[row]] = -np.inf
        totals[row % len(totals), columns] = reached
        totals[row % len(totals), high[row] : high[min(row + LONGEST, len(source))]] = reached[-1]
    links, row, column = [], len(source), len(target)
    while row and column:
        column = min(column, high[row] - 1)
        move = moves[row][column - low[row]]
        up, left = SHAPES[move - 1] if move > 0 else (0, 1) if move else (1, 0)
        if move > 0:
            found = float(similarities[row][column - low[row]])
            links.append(Link(range(row - up, row), range(column - left, column), found))
        row, column = row - up, column - left
    return links[::-1]


def align_in_order(source: Side, target: Side, scale: Scale) -> list[Link]:
    rows, columns, _ = _anchors(source, target)
    return _best_path(source, target, scale, _band(rows, columns, len(source), len(target)))


def measure(source: Side, target: Side) -> Scale:
    """Loose translations are less alike throughout, so the floor follows the best matches."""
    rows, columns, scores = _anchors(source, target)
    typical = (np.median(scores) * len(scores) + 0.7 * 5) / (len(scores) + 5)
    ratio = (target.lengths[columns].sum() + 200) / (source.lengths[rows].sum() + 200)
    return Scale(max(_FLOOR_SHARE * float(typical), 0.2), float(ratio))


def _free_run(free: Array, index: int) -> slice:
    start, end = index, index + 1
    while start > max(0, index - 100) and free[start - 1]:
        start -= 1
    while end < min(len(free), index + 100) and free[end]:
        end += 1
    return slice(start, end)


def align_with_moves(source: Side, target: Side, scale: Scale) -> Iterator[Link]:
    """The links in order, then those of passages that have moved, grown from sure matches that are still free."""
    source_free, target_free = np.ones(len(source), bool), np.ones(len(target), bool)

    def take(links: list[Link], down: int = 0, across: int = 0) -> Iterator[Link]:
        for link in (link.shifted(down, across) for link in links):
            source_free[link.source], target_free[link.target] = False, False
            yield link

    yield from take(align_in_order(source, target, scale))
    rows, columns, scores = _anchors(source, target)
    wary = Scale(1.25 * scale.floor, scale.length_ratio)
    for index in np.argsort(-scores, kind="stable"):
        if source_free[rows[index]] and target_free[columns[index]] and scores[index] > 1.7 * scale.floor:
            one, other = _free_run(source_free, rows[index]), _free_run(target_free, columns[index])
            yield from take(align_in_order(source[one], target[other], wary), one.start, other.start)
