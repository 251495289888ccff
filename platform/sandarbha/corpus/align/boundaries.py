"""A second look at where links begin and end, by which sentences their tokens' translations lie in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sandarbha.corpus.align.links import LONGEST, SHAPES, Array, Link, Scale, Side
from sandarbha.models.encoder import Vectors, unit_vectors

# Log-odds, fitted as a conditional random field on Text+Berg's development part and on NTREX with omissions.
_COSINE = 5.2
_COSINE_BY_ROOT_LENGTH = 0.28
_LENGTH_DEVIATION = -1.3
_TOKEN = 0.075
_STRAY_SENTENCE = -1.3
_JOIN_AT_SOFT_STOP = 1.4
_JOIN_WITHOUT_STOP = -2.3
_UNLINKED_LOG_LENGTH = -0.7
_UNLINKED_NEIGHBOUR = 1.05

_TEMPERATURE = 0.04
_UNTRANSLATED_SHARE = 0.3
_REACH = 2  # how far a boundary may move, in sentences
_PIECE_LINKS = 40
_WIDEST_GAP = 24
_MOVES = ((1, 0), (0, 1), *SHAPES, (2, 4), (4, 2))


@dataclass(frozen=True)
class Text:
    sentences: Sequence[str]
    side: Side


@dataclass(frozen=True)
class _Piece:
    """Some sentences of one text, with a vector for each token."""

    side: Side
    tokens: list[Vectors]
    join_gains: Array
    unlinked_gains: Array


def _totals(values: Array) -> Array:
    return np.concatenate([np.zeros_like(values[:1]), values.cumsum(axis=0)])


def _sums(values: Array, starts: Array, ends: Array) -> Array:
    totals = _totals(values)
    return np.asarray(totals[np.maximum(starts, ends)] - totals[starts])


def _centred(tokens: list[Vectors]) -> list[Vectors]:
    shared = np.concatenate(tokens).sum(axis=0) / (sum(map(len, tokens)) + 20)
    return [unit_vectors(own - shared) for own in tokens]


def _join_gains(sentences: Sequence[str]) -> Array:
    """For keeping each sentence in one link with the next. Where others end in a stop, a line with none is a title."""
    is_open = np.array([sentence[-1].isalnum() for sentence in sentences])
    is_soft = [one[-1] in ":;," or other[0].islower() for one, other in pairwise([*sentences, "."])]
    return np.asarray(_JOIN_AT_SOFT_STOP * np.array(is_soft) + _JOIN_WITHOUT_STOP * is_open * (1 - is_open.mean()))


def _unlinked_gains(side: Side, sure: Sequence[range]) -> Array:
    """Short lines go untranslated more often than long ones, and such lines come in runs, as captions do."""
    is_loose = np.ones(len(side) + 2)
    is_loose[[index + 1 for span in sure for index in span]] = 0
    return np.asarray(
        _UNLINKED_LOG_LENGTH * np.log(side.lengths + 1) + _UNLINKED_NEIGHBOUR * (is_loose[:-2] + is_loose[2:])
    )


def _coverage(own: list[Vectors], others: list[Vectors], near: Array) -> Array:
    """Entry [i, end, n]: the log chance that the tokens before sentence i match within the n sentences before `end`."""
    scores = np.zeros((len(own), len(others) + 1, LONGEST + 1))
    tokens, starts = np.concatenate(others), _totals(np.array([len(other) for other in others]))
    for index, states in enumerate(own):
        reached = np.flatnonzero(near[max(index - LONGEST, 0) : index + LONGEST + 1].any(axis=0))
        low, high = reached[0], reached[-1]
        for first in range(0, len(states), 256):
            likeness = states[first : first + 256] @ tokens[starts[low] : starts[high]].T
            mass = _totals(np.exp((likeness.T.astype(float) - 1) / _TEMPERATURE))[starts[low : high + 1] - starts[low]]
            mass /= np.maximum(mass[-1], 1e-300)
            for size in range(1, LONGEST + 1):
                chance = _UNTRANSLATED_SHARE + (1 - _UNTRANSLATED_SHARE) * (mass[size:] - mass[:-size])
                scores[index, low + size : high + 1, size] += np.log(chance).sum(axis=1)
    return _totals(scores)


def _corner_runs(links: Sequence[Link], height: int, width: int, floor: float) -> Iterator[list[tuple[int, int]]]:
    """The corners that the links pass through, in pieces small enough to hold every token's vector."""
    corners, gap = [(0, 0)], _WIDEST_GAP
    for link in [*links, Link(range(height, height), range(width, width), 0)]:
        (row, column), start = corners[-1], (link.source.start, link.target.start)
        is_sure = start == corners[-1] and len(link.source) == len(link.target) == 1 and link.similarity > 2 * floor
        if max(start[0] - row, start[1] - column) > gap:
            middle = min(row + _REACH, (row + start[0]) // 2), min(column + _REACH, (column + start[1]) // 2)
            yield [*corners, middle]
            corners = [(max(start[0] - _REACH, middle[0]), max(start[1] - _REACH, middle[1]))]
        elif len(corners) > 2 * _PIECE_LINKS * (1 if is_sure else 2):
            yield corners
            corners = corners[-1:]
        corners += [start, (link.source.stop, link.target.stop)]
    yield corners


def _best_moves(moves: Array, gains: Array) -> Iterator[int]:
    """The indices, last first, of the moves on the best path from the first corner to the last."""
    best: dict[tuple[int, int], tuple[float, int]] = {(0, 0): (0.0, -1)}
    for index, (top, left, bottom, right) in enumerate(moves.tolist()):
        total = best.get((top, left), (-np.inf,))[0] + gains[index]
        if total > best.get((bottom, right), (-np.inf,))[0]:
            best[bottom, right] = total, index
    index = best[max(best)][1]
    while index >= 0:
        yield index
        index = best[tuple(moves[index, :2].tolist())][1]


def _moves(near: Array) -> Array:
    """Top, left, bottom and right of every link and omission between corners that are near the first path."""
    ends = np.repeat(np.argwhere(near), len(_MOVES), axis=0)
    starts = ends - np.tile(_MOVES, (near.sum(), 1))
    return np.asarray(np.hstack([starts, ends])[(starts >= 0).all(axis=1) & near[*starts.clip(0).T]])


def _one_way_gains(own: _Piece, other: _Piece, near: Array, moves: Array, floor: float) -> Array:
    """What the sentences of `own`, the side that the rows count, add to each move."""
    top, left, bottom, right = moves.T
    coverage = _coverage(own.tokens, other.tokens, near)
    gains = _TOKEN * (coverage[bottom, right, right - left] - coverage[top, right, right - left])
    gains += _sums(own.join_gains, top, bottom - 1)
    matched = unit_vectors(_sums(other.side.weighted, left, right))
    for offset in range(LONGEST):
        member = own.side[np.minimum(top + offset, len(own.side) - 1)]
        shortfall = np.maximum(0.7 * floor - (member.vectors * matched).sum(axis=1), 0)
        gains += _STRAY_SENTENCE * shortfall * np.sqrt(member.lengths) * (top + offset < bottom)
    return np.where(right > left, gains, _sums(own.unlinked_gains, top, bottom))


def _best_links(source: _Piece, target: _Piece, corners: Array, scale: Scale) -> Iterator[Link]:
    near = np.zeros(corners[-1] + 1, bool)
    for (top, left), (bottom, right) in pairwise(corners):
        near[max(top - _REACH, 0) : bottom + _REACH + 1, max(left - _REACH, 0) : right + _REACH + 1] = True
    moves = _moves(near)
    spans = ((source.side, moves[:, 0], moves[:, 2]), (target.side, moves[:, 1], moves[:, 3]))
    cosines = np.multiply(*(unit_vectors(_sums(side.weighted, *span)) for side, *span in spans)).sum(axis=1)
    one, other = (_sums(side.lengths, *span) for side, *span in spans)
    gains = (_COSINE + _COSINE_BY_ROOT_LENGTH * np.sqrt(one + other)) * cosines
    gains += _LENGTH_DEVIATION * scale.deviation(one, other)
    is_link = np.minimum(one, other) > 0
    gains = np.where(is_link, np.where(cosines > 0.8 * scale.floor, gains, -np.inf), 0)
    gains += _one_way_gains(source, target, near, moves, scale.floor)
    gains += _one_way_gains(target, source, near.T, moves[:, [1, 0, 3, 2]], scale.floor)
    for index in reversed(list(_best_moves(moves, gains))):
        if is_link[index]:
            top, left, bottom, right = moves[index].tolist()
            yield Link(range(top, bottom), range(left, right), float(cosines[index]))


def refine(
    source: Text,
    target: Text,
    links: Sequence[Link],
    scale: Scale,
    encode_tokens: Callable[[Sequence[str]], list[Vectors]],
) -> Iterator[Link]:
    """The best links near the given ones. No sentence may be empty."""
    sure = [link for link in links if link.similarity > 1.3 * scale.floor]
    texts = [
        (text, _join_gains(text.sentences), _unlinked_gains(text.side, spans))
        for text, spans in ((source, [link.source for link in sure]), (target, [link.target for link in sure]))
    ]
    for corners in _corner_runs(links, len(source.side), len(target.side), scale.floor):
        (top, left), (bottom, right) = corners[0], corners[-1]
        if top < bottom and left < right:
            one, other = (
                _Piece(text.side[part], _centred(encode_tokens(text.sentences[part])), joins[part], unlinked[part])
                for (text, joins, unlinked), part in zip(texts, (slice(top, bottom), slice(left, right)), strict=True)
            )
            yield from (
                link.shifted(top, left) for link in _best_links(one, other, np.subtract(corners, corners[0]), scale)
            )
