"""What an OCR engine is asked to do."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from sandarbha.documents.image.line_detection import Strip
from sandarbha.text.languages import Language


class Reading(NamedTuple):
    """A recognised word, with its left and right edges on the page."""

    text: str
    left: float
    right: float
    confidence: float  # 0 to 100


class OcrEngine(Protocol):
    def signature(self, language: Language) -> str:
        """Changes when results may. Raises UserError if the language cannot be read here."""

    def recognise(self, strips: Sequence[Strip], language: Language, *, is_probe: bool = False) -> list[list[Reading]]:
        """The words of each strip, from left to right. A probe needs only those in the language's own script."""


def mean_confidence(readings: Sequence[Reading]) -> float:
    letters = sum(len(reading.text) for reading in readings)
    return sum(reading.confidence * len(reading.text) for reading in readings) / max(letters, 1)
