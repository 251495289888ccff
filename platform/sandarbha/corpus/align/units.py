"""An edition's paragraphs as alignment takes them: cut into sentences, each tied to its file and position."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from sandarbha.documents.records import Box, Document, Paragraph, ParagraphKind
from sandarbha.text.normalisation import match_key
from sandarbha.text.sentences import sentence_spans

# A longer paragraph is text that has lost its breaks. Its sentences stand alone, and other editions regroup them.
MAX_PARAGRAPH_SENTENCES = 40


@dataclass(frozen=True)
class Source:
    language: str
    file: str
    page: int | None
    line: int | None
    box: Box | None


@dataclass(frozen=True)
class Unit:
    text: str
    spans: list[tuple[int, int]]
    kind: ParagraphKind
    sources: list[Source]
    anchor: str  # its file's hash and its position, which better OCR leaves as they are
    opens_article: bool = False
    is_fragment: bool = False  # one sentence of a paragraph without breaks
    runs_on: bool = False  # by the layout, the next unit is the rest of its paragraph


@dataclass(frozen=True)
class EditionText:
    language: str
    units: list[Unit]
    set_aside: list[tuple[Unit, str]]
    chunks: list[str] = field(default_factory=list)
    methods: dict[str, int] = field(default_factory=dict)

    def sentences(self) -> list[str]:
        return [unit.text[start:end] for unit in self.units for start, end in unit.spans]


def _pieces(paragraph: Paragraph, spans: list[tuple[int, int]]) -> Iterator[Paragraph]:
    """Cut where a column ends with a sentence. It may end the paragraph too, and the other editions can say."""
    text, first, start = paragraph.text, 0, 0
    for number, seam in enumerate(paragraph.seams, 1):
        if seam > start and any(seam == begin for begin, _ in spans):
            yield Paragraph(text[start : seam - 1], paragraph.kind, paragraph.places[first:number])
            first, start = number, seam
    yield replace(paragraph, text=text[start:], places=paragraph.places[first:])


def cut_into_units(
    document: Document, language: str, origins: Sequence[tuple[str, str, int]], keep_whole: bool
) -> EditionText:
    """`origins` has the file, its hash and the page's own number, for each page of the document."""
    taken: Counter[str] = Counter()

    def unit(paragraph: Paragraph, text: str, spans: list[tuple[int, int]], is_fragment: bool = False) -> Unit:
        sources = []
        for place in paragraph.places:
            file, _, page = origins[(place.page or 1) - 1]
            sources.append(Source(language, file, page or None, place.line, place.box))
        first, sha256 = sources[0], origins[(paragraph.places[0].page or 1) - 1][1]
        position = f"p{first.page}" if first.page else f"l{first.line}"
        if first.box:
            position += f"x{round(first.box.left * 20)}y{round(first.box.top * 100)}"
        anchor = f"{language}-{sha256[:10]}-{position}"
        taken[anchor] += 1
        is_first = taken[anchor] == 1
        opens = paragraph.opens_article and (is_first or not is_fragment)
        anchor += "" if is_first else f"n{taken[anchor]}"
        return Unit(text, spans, paragraph.kind, sources, anchor, opens, is_fragment)

    units, set_aside = [], []
    for paragraph in document.paragraphs:
        text, spans = paragraph.text, sentence_spans(paragraph.text)
        if not keep_whole and not match_key(text):
            set_aside.append((unit(paragraph, text, []), "it has no words"))
        elif keep_whole or len(spans) <= MAX_PARAGRAPH_SENTENCES:
            *starts, last = (unit(own, own.text, sentence_spans(own.text)) for own in _pieces(paragraph, spans))
            units += [*(replace(start, runs_on=True) for start in starts), last]
        else:
            units += [unit(paragraph, text[start:end], [(0, end - start)], is_fragment=True) for start, end in spans]
    set_aside += [(unit(paragraph, paragraph.text, []), reason) for paragraph, reason in document.set_aside]
    return EditionText(language, units, set_aside)
