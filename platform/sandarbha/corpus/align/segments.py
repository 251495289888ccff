"""Aligning two lists of segments in this process."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sandarbha import DEFAULT_ENCODER
from sandarbha.corpus.align.boundaries import Text, refine
from sandarbha.corpus.align.links import Side, align_in_order, measure
from sandarbha.documents.sources.text import MAX_TEXT_BYTES
from sandarbha.errors import UserError
from sandarbha.files.location import Location
from sandarbha.models.encoder import Encoder, choose_precision, has_gpu
from sandarbha.models.hub import find_model

MAX_SEGMENTS = 200_000
MAX_SEGMENT_CHARACTERS = 20_000


class SegmentLink(NamedTuple):
    """Segments that translate each other, counted from 0, and their cosine. One without a match has an empty side."""

    source: list[int]
    target: list[int]
    score: float


def _check(name: str, segments: Sequence[str]) -> None:
    if not any(segment.strip() for segment in segments):
        raise UserError(f"{name}: holds no text. Give one segment a line.")
    if len(segments) > MAX_SEGMENTS:
        raise UserError(f"{name}: has over {MAX_SEGMENTS:,} lines. Split it.")
    for number, segment in enumerate(segments, 1):
        if len(segment) > MAX_SEGMENT_CHARACTERS:
            raise UserError(
                f"{name}, line {number}: has over {MAX_SEGMENT_CHARACTERS:,} characters. "
                "Give one segment a line, or use `corpus build`, which splits sentences."
            )


def read_segments(file: str | os.PathLike[str]) -> list[str]:
    place = Location.of(file)
    # Not splitlines: a form feed or a Unicode line separator within a line would shift every later number.
    segments = [line.removesuffix("\n") for line in io.StringIO(place.read_text(MAX_TEXT_BYTES).rstrip(), newline=None)]
    _check(str(place), segments)
    return segments


def _with_omissions(links: Iterable[SegmentLink], height: int, width: int) -> Iterator[SegmentLink]:
    row = column = 0
    for link in [*links, None]:
        bottom, right = (link.source[-1], link.target[-1]) if link else (height - 1, width - 1)
        yield from (SegmentLink([i], [], 0.0) for i in range(row, bottom + 1) if not link or i not in link.source)
        yield from (SegmentLink([], [i], 0.0) for i in range(column, right + 1) if not link or i not in link.target)
        if link:
            yield link
        row, column = bottom + 1, right + 1


def align_segments(source: Sequence[str], target: Sequence[str], model: str = DEFAULT_ENCODER) -> list[SegmentLink]:
    """Links in order, which hold every segment once. Blank segments are never matched."""
    _check("The source", source)
    _check("The target", target)
    found = find_model(model)
    encoder = Encoder(found, choose_precision(found, has_gpu()), os.cpu_count() or 1)
    numbers, sides, texts = [], [], []
    for segments in (source, target):
        numbers.append([number for number, segment in enumerate(segments) if segment.strip()])
        sentences = [" ".join(segments[number].split()) for number in numbers[-1]]
        sides.append(Side.of(sentences, encoder.encode(sentences)[0]))
        texts.append(Text(sentences, sides[-1].centred()))
    one, other = texts
    scale = measure(one.side, other.side)
    links = []
    for link in refine(one, other, align_in_order(one.side, other.side, scale), scale, encoder.encode_tokens):
        score = np.clip(sides[0].mean(link.source) @ sides[1].mean(link.target), -1, 1)
        rows, columns = [numbers[0][i] for i in link.source], [numbers[1][i] for i in link.target]
        links.append(SegmentLink(rows, columns, round(float(score), 4)))
    return list(_with_omissions(links, len(source), len(target)))
