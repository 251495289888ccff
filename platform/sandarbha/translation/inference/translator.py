"""Translating whole texts with any engine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import regex

from sandarbha import DEFAULT_TRANSLATOR
from sandarbha.errors import UserError
from sandarbha.models.translators import open_engine
from sandarbha.models.translators.engine import Decoding, Device, Precision, TranslationEngine
from sandarbha.text.languages import get_direction
from sandarbha.text.scripts import BLOCKS
from sandarbha.translation.inference.quality_flags import quality_flags
from sandarbha.translation.inference.segmentation import Piece, cut

MAX_LINE_CHARACTERS = 1_000_000
_BREAK = regex.compile(r"(\r\n|[\t\n\r\f\v\x85\u2028\u2029])")


@dataclass(frozen=True)
class Translation:
    text: str
    flags: list[tuple[int, str]]  # a line, counted from 1, and why someone should look at it


@dataclass(frozen=True)
class _Line:
    text: str
    faults: list[str]
    notes: list[str]
    sound_share: float  # of its pieces


class EngineTranslator:
    def __init__(self, engine: TranslationEngine) -> None:
        self._engine = engine

    def translate(self, texts: Sequence[str]) -> list[Translation]:
        """Each line is a paragraph. Line breaks, blank lines, tabs and indents stay as they are."""
        if isinstance(texts, str):
            raise TypeError("translate takes a list of texts")
        parted = [_BREAK.split(text) for text in texts]
        lines = list(dict.fromkeys(line.strip() for parts in parted for line in parts[::2]))
        if max(map(len, lines), default=0) > MAX_LINE_CHARACTERS:
            raise UserError(
                f"A line is over the limit of {MAX_LINE_CHARACTERS:,} characters. Break it into paragraphs."
            )
        done = self._mended(self._lines(lines, self._engine.takes_paragraphs))
        translations = []
        for parts in parted:
            flags, number = [], 0
            for place in range(0, len(parts), 2):
                number += not place or parts[place - 1] != "\t"
                own = done[parts[place].strip()]
                parts[place] = parts[place].replace(parts[place].strip(), own.text, 1)
                flags += [(number, flag) for flag in dict.fromkeys(own.faults + own.notes)]
            translations.append(Translation("".join(parts), flags))
        return translations

    def _cut(self, line: str, paragraphs: bool) -> list[Piece]:
        return cut(line, self._engine.size, self._engine.limit, paragraphs)

    def _lines(self, lines: Sequence[str], paragraphs: bool) -> dict[str, _Line]:
        pieces = {line: self._cut(line, paragraphs) for line in lines}
        texts = list(dict.fromkeys(piece.text for own in pieces.values() for piece in own if piece.text))
        outputs = dict(zip(texts, self._engine.translate(texts) if texts else (), strict=True))
        done = {}
        for line, own in pieces.items():
            written = [(piece.text, outputs[piece.text]) for piece in own if piece.text]
            found = [quality_flags(source, output) for source, output in written]
            done[line] = _Line(
                " ".join(piece.kept + (piece.text and outputs[piece.text].text) for piece in own),
                list(chain.from_iterable(found)),
                ["the model cannot read some of its characters" for _, output in written if not output.read_whole],
                found.count([]) / max(1, len(found)),
            )
        return done

    def _mended(self, done: dict[str, _Line]) -> dict[str, _Line]:
        """A paragraph model may skip sentences. Where it seems to, the sentences alone are tried too."""
        if not self._engine.takes_paragraphs:
            return done
        again = [line for line, own in done.items() if own.faults and self._cut(line, False) != self._cut(line, True)]
        for line, own in self._lines(again, paragraphs=False).items():
            if own.sound_share > max(done[line].sound_share, 0.5):
                note = f"translated by sentence, since as a paragraph {done[line].faults[0]}"
                done[line] = replace(own, notes=[*own.notes, note])
        return done


class Translator(EngineTranslator):
    """`model` is a Hugging Face name, a folder or its URI, `google`, or a LibreTranslate server's URL."""

    def __init__(
        self,
        model: str | None,
        source: str,
        target: str,
        *,
        beam: int = 4,
        precision: Precision = "auto",
        device: Device = "auto",
        threads: int | None = None,
    ) -> None:
        direction = get_direction(f"{source}-{target}")
        if model is None and not (direction.source.script in BLOCKS and direction.target.code == "en"):
            raise UserError(f"The default model translates Indic languages into English. Name a model for {direction}.")
        decoding = Decoding(beam, precision, device, threads)
        super().__init__(open_engine(str(model or DEFAULT_TRANSLATOR), direction, decoding))
