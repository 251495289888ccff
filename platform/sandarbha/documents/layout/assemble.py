"""From pages to a document: running heads go, headings are found, and broken paragraphs are made whole."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np
import regex
from rapidfuzz import fuzz

from sandarbha.documents.layout.paragraphs import BULLET
from sandarbha.documents.records import UNREADABLE, Block, Document, Page, Paragraph, ParagraphKind, Place
from sandarbha.text.normalisation import LineJoiner, match_key
from sandarbha.text.sentences import ends_sentence

_MARGIN = 0.13  # of the page's height
_PAGES_COMPARED = 6
_PAGE_NUMBER = regex.compile(r"\W*(?:(?:page\s*)?\d{1,4}(?:\s*(?:of|/)\s*\d+)?|[ivxl]{1,6})\W*", regex.IGNORECASE)
_HEADING_PROMINENCE = 1.45


@dataclass
class _Part:
    page: int
    block: Block
    scale: float  # its size, against the body text's
    prominence: float  # its size times its stroke, likewise

    @property
    def is_heading(self) -> bool:
        lines = self.block.lines
        is_short = len(lines) <= 4 and 1 < len(match_key(" ".join(lines))) < 250
        needed = _HEADING_PROMINENCE * (1.3 if lines[-1].endswith(".") or self.block.kind != "body" else 1)
        return is_short and self.prominence > needed and self.scale > 0.92 and self.block.kind != "table"


def _parts(pages: Sequence[Page]) -> list[_Part]:
    """The layer and OCR measure type differently, so each has a body text of its own to compare with."""
    measures: dict[bool, list[tuple[float, float]]] = defaultdict(list)
    for page in pages:
        measures[page.method == "ocr"] += [(b.size, b.stroke) for b in page.blocks for _ in b.lines]
    body = {is_ocr: np.median(found, axis=0) for is_ocr, found in measures.items() if found}
    parts = []
    for page in pages:
        own = [(block.size, block.stroke) for block in page.blocks for _ in block.lines]
        for block in page.blocks:
            size, stroke = (np.median(own, axis=0) if len(own) > 20 else body[page.method == "ocr"]).tolist()
            parts.append(_Part(page.number, block, block.size / size, block.size * block.stroke / (size * stroke)))
    return parts


def _furniture(parts: Sequence[_Part]) -> dict[int, str]:
    """Running heads and page numbers, by index: short text in a margin that comes again on pages nearby."""
    heights = defaultdict(list)
    for part in parts:
        heights[part.page].append(part.block.height_on_page)
    marginal = defaultdict(list)
    found = {}
    for index, part in enumerate(parts):
        height, text = part.block.height_on_page, " ".join(part.block.lines)
        is_outermost = min(height - min(heights[part.page]), max(heights[part.page]) - height) < 0.03
        if is_outermost and len(part.block.lines) <= 2 and _PAGE_NUMBER.fullmatch(text):
            found[index] = "page number"
        elif is_outermost and len(part.block.lines) <= 2 and not _MARGIN < height < 1 - _MARGIN:
            marginal[part.page].append((index, regex.sub(r"\d", "", match_key(text))))
    for page, candidates in marginal.items():
        for index, key in candidates:
            repeats = sum(
                abs(parts[other].block.height_on_page - parts[index].block.height_on_page) < 0.025
                and fuzz.ratio(key, other_key) > 72
                for near in range(page - _PAGES_COMPARED, page + _PAGES_COMPARED + 1)
                for other, other_key in (marginal.get(near, ()) if near != page else ())
            )
            if repeats >= (1 if len(heights) < 7 and not parts[index].is_heading else 2):
                found[index] = "running head or foot"
    return found


def _without(parts: Sequence[_Part], furniture: Container[int]) -> list[_Part]:
    """The text next to a running head or foot is where its column really starts or ends."""
    kept = []
    for index, part in enumerate(parts):
        opens = part.block.opens_column or index - 1 in furniture
        closes = part.block.closes_column or index + 1 in furniture
        if index not in furniture:
            kept.append(replace(part, block=replace(part.block, opens_column=opens, closes_column=closes)))
    return kept


def _continues(before: _Part, after: _Part, indents: bool) -> bool:
    """Whether a paragraph runs on over a column or page break. When unsure, cut: alignment joins pieces again."""
    end, start = before.block, after.block
    if not (end.closes_column and start.opens_column) or start.is_item or after.page - before.page > 2:
        return False
    if not 0.75 < before.scale / after.scale < 1.33:
        return False
    had_room = (end.room_left - start.first_word_width) / end.size
    if ends_sentence(end.lines[-1]):
        return had_room < 0.5 and (start.lines[0][0].islower() or (indents and not start.indented))
    return start.lines[0][0].islower() or not (had_room > 1.2 or (indents and start.indented))


def _groups(parts: Sequence[_Part]) -> list[list[_Part]]:
    inner = [part.block for part in parts if not part.block.opens_column and len(part.block.lines) > 2]
    indents = sum(block.indented for block in inner) > 0.6 * len(inner)
    groups: list[list[_Part]] = []
    flowing: list[_Part] = []
    for part in parts:
        if part.block.kind != "body" and not part.is_heading:  # the body flows past boxes and tables
            last = groups[-1][-1] if groups else None
            if last and last.block.kind == part.block.kind == "box" and _box_continues(last, part):
                groups[-1].append(part)
            else:
                groups.append([part])
        elif flowing and not part.is_heading and _continues(flowing[-1], part, indents):
            flowing.append(part)
        else:
            groups.append([part])
            flowing = [] if part.is_heading else groups[-1]
    return groups


def _box_continues(before: _Part, after: _Part) -> bool:
    is_prose = min(len(before.block.lines), len(after.block.lines)) > 1 and not before.is_heading
    return is_prose and before.block.room_left < after.block.first_word_width and _continues(before, after, False)


def _article_scale(scales: list[float], page_count: int) -> float:
    """Articles open at the largest headings that recur. A lone title above them is not a level."""
    ranked = sorted(scales, reverse=True)
    return 0.8 * ranked[min(max(2, page_count // 8), len(ranked) - 1)] if ranked else 0


def assemble(pages: Sequence[Page]) -> Document:
    parts = _parts(pages)
    furniture = _furniture(parts)
    joiner = LineJoiner(line for part in parts for line in part.block.lines)

    def paragraph(group: Sequence[tuple[int, Block]], kind: ParagraphKind, opens_article: bool = False) -> Paragraph:
        text = joiner.join(line for _, block in group for line in block.lines)
        pieces = [joiner.join(block.lines) for _, block in group] if group[1:] else []
        seams = list(accumulate(len(piece) + 1 for piece in pieces[:-1])) if " ".join(pieces) == text else []
        start = bullet.end() if (bullet := BULLET.match(text)) else 0
        places = [Place(page, block.box) for page, block in group]
        return Paragraph(text[start:], kind, places, opens_article, [seam - start for seam in seams])

    groups = _groups(_without(parts, furniture))
    article_scale = _article_scale([group[0].scale for group in groups if group[0].is_heading], len(pages))
    paragraphs = [
        paragraph(
            [(part.page, part.block) for part in group],
            "heading" if group[0].is_heading else group[0].block.kind,
            opens_article=group[0].is_heading and group[0].scale >= article_scale,
        )
        for group in groups
    ]
    set_aside = [(paragraph([(parts[i].page, parts[i].block)], "body"), reason) for i, reason in furniture.items()]
    for page in pages:
        set_aside += [(paragraph([(page.number, b)], "body"), UNREADABLE) for b in page.unreadable]
        if page.method == "failed":
            set_aside.append((Paragraph("", "body", [Place(page.number)]), f"page not read: {page.reason}"))
    return Document([paragraph for paragraph in paragraphs if paragraph.text], set_aside)
