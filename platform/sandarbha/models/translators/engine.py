"""What every translation engine offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from sandarbha.errors import UserError

MAX_BEAM = 32

Precision = Literal["auto", "int8", "float16", "bfloat16", "float32"]
Device = Literal["auto", "cpu", "cuda"]


@dataclass(frozen=True)
class Decoding:
    beam: int = 4
    precision: Precision = "auto"
    device: Device = "auto"
    threads: int | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.beam <= MAX_BEAM:
            raise UserError(f"The beam is {self.beam}. Use 1 to {MAX_BEAM}.")


class EngineOutput(NamedTuple):
    text: str
    ended: bool = True  # false if it ran into the length limit
    read_whole: bool = True  # false if the vocabulary lacks some of the source's characters


class TranslationEngine(Protocol):
    takes_paragraphs: bool
    limit: int  # on the size of one piece

    def size(self, text: str) -> int: ...
    def translate(self, pieces: Sequence[str]) -> list[EngineOutput]: ...
