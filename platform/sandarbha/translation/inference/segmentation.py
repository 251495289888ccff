"""Cutting a line into pieces that a model can take, with nothing left out."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import regex

from sandarbha.text.sentences import split_sentences

Size = Callable[[str], int]

_LIST_MARK = regex.compile(r"(?:\(?\d{1,3}(?:\.\d+)*[.)]|\([a-z]{1,4}\)|[-•*–])\s+")
_LETTER = regex.compile(r"\p{L}")
_BREAKS = (regex.compile(r"(?<=[;:—])\s+"), regex.compile(r"(?<=,)\s+"), regex.compile(r"\s+"))


class Piece(NamedTuple):
    kept: str  # copied, before the translation
    text: str  # translated, unless it is empty


def _packed(parts: list[str], size: Size, limit: int, gap: str = " ") -> Iterator[str]:
    """Neighbours go together while they fit, in packs of about equal size. A part over the limit stays alone."""
    sizes = list(map(size, parts))
    aim = sum(sizes) / max(1, -(-sum(sizes) // limit))
    pack: list[str] = []
    total = 0
    for part, own in zip(parts, sizes, strict=True):
        if pack and (total + own > limit or total >= aim):
            yield gap.join(pack)
            pack, total = [], 0
        pack.append(part)
        total += own
    if pack:
        yield gap.join(pack)


def _fitted(text: str, size: Size, limit: int, level: int = 0) -> Iterator[str]:
    """Cut at clauses, then at commas, then at spaces, and last between letters."""
    if size(text) <= limit:
        yield text
    elif level < len(_BREAKS):
        for pack in _packed(_BREAKS[level].split(text), size, limit):
            yield from _fitted(pack, size, limit, level + 1)
    else:
        yield from _packed(regex.findall(r"\X", text), size, limit, gap="")


def _piece(kept: str, text: str) -> Piece:
    return Piece(kept, text) if _LETTER.search(text) else Piece(kept + text, "")


def cut(line: str, size: Size, limit: int, paragraphs: bool) -> list[Piece]:
    """As few pieces as fit if `paragraphs`, else sentences. Sentence models lose list numbers, so those are copied."""
    line = " ".join(line.split())
    if paragraphs:
        packs = [line] if size(line) <= limit else _packed(split_sentences(line), size, limit)
        return [_piece("", part) for pack in packs for part in _fitted(pack, size, limit)]
    pieces = []
    for sentence in split_sentences(line):
        mark = found[0] if (found := _LIST_MARK.match(sentence)) else ""
        for index, part in enumerate(_fitted(sentence[len(mark) :], size, limit)):
            pieces.append(_piece("" if index else mark, part))
    return pieces
