"""Paragraphs from a text file, however it marks them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from sandarbha.documents.records import Document, Paragraph, Place
from sandarbha.errors import UserError
from sandarbha.files.location import Location
from sandarbha.text.normalisation import LineJoiner
from sandarbha.text.sentences import ends_sentence, split_sentences

MAX_TEXT_BYTES = 64 << 20
_MARK = regex.compile(r"(\$A\$|#P#)", regex.IGNORECASE)  # the thesis's marks for an article and a paragraph
_WIDEST_WRAP = 130
_LONGEST_HEADING = 160


@dataclass
class _Draft:
    line: int
    lines: list[str]
    after_article_mark: bool = False


def _between_marks(lines: Sequence[str]) -> Iterator[_Draft]:
    """Where the file marks its paragraphs, the marks alone count."""
    draft = _Draft(1, [])
    for number, line in enumerate(lines, 1):
        for piece in _MARK.split(line):
            if piece.upper() in ("$A$", "#P#"):
                yield draft
                draft = _Draft(number, [], piece.upper() == "$A$" or (draft.after_article_mark and not draft.lines))
            elif piece.strip():
                draft.line = draft.line if draft.lines else number
                draft.lines.append(piece.strip())
    yield draft


def _by_layout(lines: Sequence[str]) -> Iterator[_Draft]:
    """A blank line parts paragraphs. So does every line break, unless the text is wrapped to a width."""
    lengths = sorted(len(line.rstrip()) for line in lines if line.strip())
    width = lengths[int(0.95 * (len(lengths) - 1))]
    long = [line for line in lines if len(line.rstrip()) > 0.7 * width]
    is_wrapped = width <= _WIDEST_WRAP and sum(map(ends_sentence, long)) <= 0.5 * len(long)
    has_blanks = sum(not line.strip() for line in lines) > len(lines) / 25
    draft, previous = _Draft(1, []), ""
    for number, marked in enumerate(lines, 1):
        line, *articles = _MARK.split(marked)[::2]
        if line.strip():
            had_room = len(previous.rstrip()) + len(line.split()[0]) < 0.9 * width
            is_indented = line[0].isspace() and not previous[:1].isspace()
            looks_new = not has_blanks and (had_room or is_indented) and (ends_sentence(previous) or line[0].isupper())
            if not previous.strip() or not is_wrapped or looks_new:
                yield draft
                draft = _Draft(number, [], draft.after_article_mark and not draft.lines)
            draft.lines.append(line.strip())
        for line in articles:
            yield draft
            draft = _Draft(number, [line.strip()] if line.strip() else [], after_article_mark=True)
        previous = line
    yield draft


def _is_heading(text: str, following: str) -> bool:
    is_open = not ends_sentence(text) or text.rstrip("'\"’”").endswith(("?", "!"))
    return is_open and len(text) < min(_LONGEST_HEADING, len(following)) and len(split_sentences(text)) <= 2


def read_text_file(file: Location) -> Document:
    text = file.read_text(MAX_TEXT_BYTES)
    if not _MARK.sub("", text).strip():
        raise UserError(f"{file}: is empty. Fetch or export it again.")
    lines = regex.split("\r\n|[\r\n\u2028\u2029]", text)
    marks = {mark.upper() for mark in _MARK.findall(text)}
    drafts = [draft for draft in (_between_marks if "#P#" in marks else _by_layout)(lines) if draft.lines]
    joiner = LineJoiner(line for draft in drafts for line in draft.lines)
    texts = [joiner.join(draft.lines) for draft in drafts]
    paragraphs = []
    for draft, own, following in zip(drafts, texts, [*texts[1:], ""], strict=True):
        is_heading = _is_heading(own, following)
        opens = draft.after_article_mark if "$A$" in marks else is_heading
        paragraphs.append(Paragraph(own, "heading" if is_heading else "body", [Place(line=draft.line)], opens))
    return Document([paragraph for paragraph in paragraphs if paragraph.text])
