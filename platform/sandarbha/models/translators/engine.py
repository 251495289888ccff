"""The interface of a translation engine, with its settings, its input and its output."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import regex

from sandarbha.errors import UserError
from sandarbha.files.arrays import chunks

MAX_BEAM = 32
UNWRITTEN = "\ufffd"  # stands in an output where the model meant a character that it has no token for
_SIGNS = ".,?!।॥0123456789"
_CHUNK_WORDS = 1000  # tokenised at once

Precision = Literal["auto", "int8", "float16", "bfloat16", "float32"]
Device = Literal["auto", "cpu", "cuda"]


@dataclass(frozen=True)
class Decoding:
    """How a local model is run. Services ignore these settings."""

    beam: int = 4  # how many candidate translations the search keeps
    precision: Precision = "auto"
    device: Device = "auto"
    threads: int | None = None  # by default, every core
    vocabulary: tuple[str, ...] | None = None  # words of the target language. If set, no other tokens are written

    def __post_init__(self) -> None:
        if not 1 <= self.beam <= MAX_BEAM:
            raise UserError(f"The beam is {self.beam}. Use 1 to {MAX_BEAM}.")

    def allowed_texts(self) -> Iterator[str]:
        """Texts that together have every token that may be written: the vocabulary's, and those of common signs.

        A model that could not close its sentence would go on adding words.
        """
        for words in chunks([*(self.vocabulary or ()), *_SIGNS, *(f".{sign}" for sign in _SIGNS)], _CHUNK_WORDS):
            yield " " + " ".join(words)
            yield "\n".join(words)  # a byte-level tokenizer has other tokens for a word with no space before it


class EngineInput(NamedTuple):
    """One piece to translate, with what came before it in the same text."""

    text: str
    context: tuple[str, ...] = ()  # source paragraphs, or earlier pieces of its own paragraph, with the nearest last


class EngineOutput(NamedTuple):
    """The translation of one piece, with the signs that it may be incomplete."""

    text: str
    ended: bool = True  # false if it ran into the length limit
    unread: frozenset[str] = frozenset()  # the source's characters, each with its marks, that the vocabulary lacks
    alternatives: tuple[str, ...] = ()  # other complete translations, the best first
    flags: tuple[str, ...] = ()  # the engine's own reasons to doubt it, such as a refusal, as phrases for the user


def unread_characters(text: str, can_read: Callable[[str], bool]) -> frozenset[str]:
    """Pick out a text's characters, each with its marks, that a model cannot read."""
    return frozenset(character for character in set(regex.findall(r"\X", text)) if not can_read(character))


def best_output(ranked: Sequence[EngineOutput]) -> EngineOutput:
    """Take the first of a piece's outputs, with those of the others that ended as its alternatives."""
    return ranked[0]._replace(alternatives=tuple(output.text for output in ranked[1:] if output.ended))


class TranslationEngine(Protocol):
    """Translates in one direction. Its caller first cuts text into pieces, each of a size up to `limit`."""

    takes_paragraphs: bool  # false if each piece must be one sentence
    limit: int  # in the units of `size`
    context_paragraphs: int  # the most that it reads before a piece

    def size(self, text: str) -> int:
        """Measure text in this engine's units: tokens for a model, and characters for a service."""

    def translate(self, pieces: Sequence[EngineInput], alternatives: int = 0) -> list[EngineOutput]:
        """Translate each piece, keeping their order, with up to so many alternatives if the engine has any.

        The pieces may come from different users, so none may affect another's translation.
        """
