"""Refining where links begin and end, with evidence from single tokens. Only `sandarbha align` takes this pass.

Sentence embeddings find the right neighbourhood, but often cannot tell which link a short sentence belongs to. So the
path from `links` is searched again, a few sentences either way, with a richer score. The grid is the one described
there. A *corner* is a cell at which a link begins or ends. A *move* is (top, left, bottom, right): a link between
source sentences top:bottom and target sentences left:right or, with one side empty, a sentence left unlinked. The path
is refined in *pieces*, because the token vectors of a whole text would not fit in memory.

A move's gain is the sum of the weighted terms below. To add a term, name its weight there. If it compares the two
sides, add it in `_best_links`. If it is computed for each side in turn, add it in `_side_gains`.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from sandarbha.corpus.align.costs import LinkScorer
from sandarbha.corpus.align.links import MAX_SPAN, SHAPES, Link
from sandarbha.corpus.align.passages import CENTRING_PRIOR_COUNT, Floats, Integers, Passage
from sandarbha.models.encoder import Encoder, Vectors, unit_vectors

# Log-odds, fitted as a conditional random field on Text+Berg's development part and on NTREX with omissions.
_COSINE_WEIGHT = 5.2  # for the cosine of a link's two sides
_LONG_COSINE_WEIGHT = 0.28  # for that cosine times the square root of the link's characters
_LENGTH_WEIGHT = -1.3  # for each standard deviation by which the target's length is off
_COVERAGE_WEIGHT = 0.075  # for the log probability that a side's tokens have their translations in the other side
_STRAY_WEIGHT = -1.3  # for a sentence that is unlike the other side: its shortfall in cosine, times its root length
_SOFT_STOP_WEIGHT = 1.4  # for joining two sentences at a colon, semicolon or comma, or before a small letter
_NO_STOP_WEIGHT = -2.3  # for joining a line with no final punctuation to the next
_UNLINKED_LENGTH_WEIGHT = -0.7  # for the log length of a sentence left unlinked
_UNLINKED_RUN_WEIGHT = 1.05  # for each of that sentence's neighbours that has no firm link

# Cosines, as multiples of the scorer's floor.
_STRAY_FACTOR = 0.7  # a sentence less like the other side than this is stray
_MIN_LINK_FACTOR = 0.8  # no link is made under this
_FIRM_LINK_FACTOR = 1.3
_PIECE_END_FACTOR = 2  # a one-to-one link over this is sure enough for a piece to end at its start

_TEMPERATURE = 0.04  # of the softmax that spreads a token's match over the other text's tokens
_UNTRANSLATED_SHARE = 0.3  # the prior that a token has no counterpart, which bounds what one token can cost
_TOKEN_BATCH = 256  # tokens compared at once, which bounds memory
_REACH = 2  # sentences that a boundary may move
_PIECE_CORNERS = 80  # a piece with more ends at the next sure link, and one with twice as many ends anyway
_MAX_GAP = 24  # unlinked sentences in a row; a longer gap ends the piece, and its middle is not searched
_MOVE_SHAPES = ((1, 0), (0, 1), *SHAPES, (2, 4), (4, 2))

_Array = TypeVar("_Array", Floats, Vectors, Integers)


class _Piece(NamedTuple):
    """One text's sentences in a piece of the path. Every field has an entry for each sentence."""

    passage: Passage
    token_vectors: list[Vectors]
    join_gains: Floats
    unlinked_gains: Floats


def _prefix_sums(array: _Array) -> _Array:
    """Entry i is the sum of the entries before i, along the first axis."""
    return np.concatenate([np.zeros_like(array[:1]), array.cumsum(axis=0)])


def _span_sums(array: _Array, starts: Integers, stops: Integers) -> _Array:
    """Return the sum of array[start:stop] for each start and stop."""
    prefix_sums = _prefix_sums(array)
    return np.asarray(prefix_sums[np.maximum(starts, stops)] - prefix_sums[starts])


def _centre_tokens(token_vectors: list[Vectors]) -> list[Vectors]:
    mean = np.concatenate(token_vectors).sum(axis=0) / (sum(map(len, token_vectors)) + CENTRING_PRIOR_COUNT)
    return [unit_vectors(vectors - mean) for vectors in token_vectors]


def _join_gains(passage: Passage) -> Floats:
    """Return the gain of keeping each sentence in one link with the next.

    A line with no final punctuation is probably a title, but only so far as the text's other lines have some.
    """
    has_no_stop = np.array([sentence[-1].isalnum() for sentence in passage.sentences])
    has_soft_stop = [before[-1] in ":;," or after[0].islower() for before, after in pairwise([*passage.sentences, "."])]
    no_stop_gain = _NO_STOP_WEIGHT * (1 - has_no_stop.mean())
    return np.where(has_soft_stop, _SOFT_STOP_WEIGHT, 0) + np.where(has_no_stop, no_stop_gain, 0)


def _unlinked_gains(passage: Passage, firmly_linked: Sequence[range]) -> Floats:
    """Return the gain of leaving each sentence unlinked.

    Short lines go untranslated more often than long ones, and such lines come in runs, as captions do.
    """
    loose = np.ones(len(passage) + 2)  # 1 for a sentence with no firm link, and for one beyond each end
    loose[[index + 1 for span in firmly_linked for index in span]] = 0
    return _UNLINKED_LENGTH_WEIGHT * np.log(passage.lengths + 1) + _UNLINKED_RUN_WEIGHT * (loose[:-2] + loose[2:])


def _token_coverage(source: list[Vectors], target: list[Vectors], in_reach: NDArray[np.bool_]) -> Floats:
    """Score how well each span of target sentences covers the tokens of the source's sentences.

    Entry [i, end, size] sums, over the tokens before source sentence i, the log probability that the token's
    translation is in the `size` target sentences before `end`.
    """
    coverage = np.zeros((len(source), len(target) + 1, MAX_SPAN + 1))
    target_tokens, offsets = np.concatenate(target), _prefix_sums(np.array([len(tokens) for tokens in target]))
    for row, tokens in enumerate(source):
        columns = np.flatnonzero(in_reach[max(row - MAX_SPAN, 0) : row + MAX_SPAN + 1].any(axis=0))
        left, right = columns[0], columns[-1]
        for start in range(0, len(tokens), _TOKEN_BATCH):
            cosines = tokens[start : start + _TOKEN_BATCH] @ target_tokens[offsets[left] : offsets[right]].T
            softmax_terms = np.exp((cosines.T.astype(float) - 1) / _TEMPERATURE)
            # For each token, the share of its softmax that falls before each target sentence.
            mass = _prefix_sums(softmax_terms)[offsets[left : right + 1] - offsets[left]]
            mass /= np.maximum(mass[-1], 1e-300)  # never by 0
            for size in range(1, MAX_SPAN + 1):
                probability = _UNTRANSLATED_SHARE + (1 - _UNTRANSLATED_SHARE) * (mass[size:] - mass[:-size])
                coverage[row, left + size : right + 1, size] += np.log(probability).sum(axis=1)
    return _prefix_sums(coverage)


def _side_gains(side: _Piece, opposite: _Piece, in_reach: NDArray[np.bool_], moves: Integers, floor: float) -> Floats:
    """Return what one side's sentences add to each move. In `in_reach` and `moves`, that side must be the rows."""
    top, left, bottom, right = moves.T
    coverage = _token_coverage(side.token_vectors, opposite.token_vectors, in_reach)
    gains = _COVERAGE_WEIGHT * (coverage[bottom, right, right - left] - coverage[top, right, right - left])
    gains += _span_sums(side.join_gains, top, bottom - 1)
    opposite_vectors = unit_vectors(_span_sums(opposite.passage.weighted_vectors, left, right))
    for offset in range(MAX_SPAN):
        sentence = side.passage[np.minimum(top + offset, len(side.passage) - 1)]  # one for each move
        shortfall = np.maximum(_STRAY_FACTOR * floor - (sentence.vectors * opposite_vectors).sum(axis=1), 0)
        gains += np.where(top + offset < bottom, _STRAY_WEIGHT * shortfall * np.sqrt(sentence.lengths), 0)
    return np.where(right > left, gains, _span_sums(side.unlinked_gains, top, bottom))


def _candidate_moves(in_reach: NDArray[np.bool_]) -> Integers:
    """Return every move that starts and ends at a cell in reach, ordered by where it ends."""
    ends = np.repeat(np.argwhere(in_reach), len(_MOVE_SHAPES), axis=0)
    starts = ends - np.tile(_MOVE_SHAPES, (in_reach.sum(), 1))
    return np.asarray(np.hstack([starts, ends])[(starts >= 0).all(axis=1) & in_reach[*starts.clip(0).T]])


def _trace_best_path(moves: Integers, gains: Floats) -> Iterator[int]:
    """Yield the indices, last first, of the moves on the best path from the first cell to the last."""
    totals, last_moves = {(0, 0): 0.0}, {}  # of the best path to each cell
    for index, (top, left, bottom, right) in enumerate(moves.tolist()):
        total = totals.get((top, left), -np.inf) + gains[index]
        if total > totals.get((bottom, right), -np.inf):
            totals[bottom, right], last_moves[bottom, right] = total, (index, (top, left))
    cell = max(totals)
    while cell in last_moves:
        index, cell = last_moves[cell]
        yield index


def _best_links(source: _Piece, target: _Piece, corners: Integers, scorer: LinkScorer) -> Iterator[Link]:
    """Yield, in order, the links of the best path that stays within reach of a piece's corners."""
    in_reach = np.zeros(corners[-1] + 1, bool)
    for (top, left), (bottom, right) in pairwise(corners):
        in_reach[max(top - _REACH, 0) : bottom + _REACH + 1, max(left - _REACH, 0) : right + _REACH + 1] = True
    moves = _candidate_moves(in_reach)
    top, left, bottom, right = moves.T
    sides = ((source.passage, top, bottom), (target.passage, left, right))
    source_vectors, target_vectors = (_span_sums(passage.weighted_vectors, *span) for passage, *span in sides)
    source_lengths, target_lengths = (_span_sums(passage.lengths, *span) for passage, *span in sides)
    cosines = (unit_vectors(source_vectors) * unit_vectors(target_vectors)).sum(axis=1)
    is_link = np.minimum(source_lengths, target_lengths) > 0

    gains = (_COSINE_WEIGHT + _LONG_COSINE_WEIGHT * np.sqrt(source_lengths + target_lengths)) * cosines
    gains += _LENGTH_WEIGHT * scorer.length_deviation(source_lengths, target_lengths)
    gains = np.where(is_link, np.where(cosines > _MIN_LINK_FACTOR * scorer.floor, gains, -np.inf), 0)
    gains += _side_gains(source, target, in_reach, moves, scorer.floor)
    gains += _side_gains(target, source, in_reach.T, np.column_stack([left, top, right, bottom]), scorer.floor)

    for move in reversed(list(_trace_best_path(moves, gains))):
        if is_link[move]:
            yield Link(range(top[move], bottom[move]), range(left[move], right[move]), float(cosines[move]))


def _cut_into_pieces(links: Sequence[Link], height: int, width: int, floor: float) -> Iterator[list[tuple[int, int]]]:
    """Yield the corners of each piece of the path that the links take through a grid of this size."""
    corners = [(0, 0)]
    for link in [*links, Link(range(height, height), range(width, width), 0)]:  # an empty link closes the path
        row, column = corners[-1]
        top, left = link.source.start, link.target.start
        gap = max(top - row, left - column)
        is_sure = not gap and len(link.source) == len(link.target) == 1 and link.cosine > _PIECE_END_FACTOR * floor
        if gap > _MAX_GAP:  # the pieces on its two sides each reach a little way into it
            row, column = min(row + _REACH, (row + top) // 2), min(column + _REACH, (column + left) // 2)
            yield [*corners, (row, column)]
            corners = [(max(top - _REACH, row), max(left - _REACH, column))]
        elif len(corners) > (_PIECE_CORNERS if is_sure else 2 * _PIECE_CORNERS):
            yield corners
            corners = corners[-1:]
        corners += [(top, left), (link.source.stop, link.target.stop)]
    yield corners


def refine_links(
    source: Passage, target: Passage, links: Sequence[Link], scorer: LinkScorer, encoder: Encoder
) -> Iterator[Link]:
    """Yield the best links near `links`, which must be in order. No sentence may be empty."""
    firm_links = [link for link in links if link.cosine > _FIRM_LINK_FACTOR * scorer.floor]
    source_gains = _join_gains(source), _unlinked_gains(source, [link.source for link in firm_links])
    target_gains = _join_gains(target), _unlinked_gains(target, [link.target for link in firm_links])

    def piece(passage: Passage, join_gains: Floats, unlinked_gains: Floats, part: slice) -> _Piece:
        token_vectors = _centre_tokens(encoder.encode_tokens(passage.sentences[part].tolist()))
        return _Piece(passage[part], token_vectors, join_gains[part], unlinked_gains[part])

    for corners in _cut_into_pieces(links, len(source), len(target), scorer.floor):
        (top, left), (bottom, right) = corners[0], corners[-1]
        if top < bottom and left < right:
            pieces = piece(source, *source_gains, slice(top, bottom)), piece(target, *target_gains, slice(left, right))
            for link in _best_links(*pieces, np.subtract(corners, corners[0]), scorer):
                yield link.shifted(top, left)
