"""Running a Hugging Face translation checkpoint on CTranslate2."""

from collections.abc import Sequence
from functools import cached_property
from itertools import dropwhile, groupby

from sandarbha.models.hub import ModelRef
from sandarbha.models.seq2seq.checkpoint import open_checkpoint
from sandarbha.models.seq2seq.codec import Codec
from sandarbha.models.seq2seq.convert import converted_folder, converted_token_count
from sandarbha.models.translators.engine import (
    UNWRITTEN,
    Decoding,
    EngineInput,
    EngineOutput,
    best_output,
    unread_characters,
)
from sandarbha.models.translators.runner import Runner
from sandarbha.text.languages import Direction

_SENTENCE_TOKENS = 200  # the longest piece for a model that was trained on sentences


class CheckpointEngine:
    """A `TranslationEngine` for a checkpoint. `model` gives its tokenizer and conventions, and `weights` its weights.

    The weights are converted and loaded at the first translation, so that opening the engine is a quick check.
    """

    context_paragraphs = 0

    def __init__(self, model: ModelRef, weights: ModelRef, direction: Direction, decoding: Decoding) -> None:
        checkpoint = open_checkpoint(model)
        checkpoint.require_trained(direction)
        self._codec, self._conventions = Codec(checkpoint, direction), checkpoint.conventions
        self._weights, self._decoding, self._full_stop = weights, decoding, checkpoint.subwords.find(".")
        self.takes_paragraphs = self._conventions.paragraph_tokens is not None
        longest = self._conventions.paragraph_tokens or min(_SENTENCE_TOKENS, self._conventions.positions // 2)
        self._frame_tokens = len(self._codec.source_ids(""))  # the tags and special tokens around any text
        self.limit = longest - self._frame_tokens

    @cached_property
    def _runner(self) -> Runner:
        folder = converted_folder(open_checkpoint(self._weights))
        return Runner(self._weights.name, folder, self._decoding, overflows_half=self._conventions.family == "t5")

    def _tokens_outside_vocabulary(self, token_count: int) -> list[int]:
        """The ids below `token_count` that `Decoding.vocabulary` rules out."""
        allowed = {token for text in self._decoding.allowed_texts() for token in self._codec.target_ids(text)}
        return sorted(set(range(token_count)) - (allowed - {self._codec.unknown}))

    @cached_property
    def _banned(self) -> list[list[str]] | None:
        """The tokens that may not be written, as CTranslate2 takes them."""
        # Marian never learned to avoid its padding token.
        ids = [self._codec.pad] if self._conventions.family == "marian" else []
        if self._decoding.vocabulary is not None:
            ids += self._tokens_outside_vocabulary(converted_token_count(open_checkpoint(self._weights)))
        return [[str(token_id)] for token_id in ids] or None

    def size(self, text: str) -> int:
        """Count the text's tokens, without tags and special tokens."""
        return len(self._codec.source_ids(text)) - self._frame_tokens

    def translate(self, pieces: Sequence[EngineInput], alternatives: int = 0) -> list[EngineOutput]:
        """Translate each piece, keeping their order."""
        sources = [self._codec.source_ids(piece.text) for piece in pieces]
        numerals = [list(map(str, ids)) for ids in sources]  # the converted model's tokens are their ids, as text
        start = list(map(str, self._codec.start))
        outputs = self._runner.search(
            numerals, self._codec.output_limit, start, 1 + alternatives, suppress_sequences=self._banned
        )
        return [
            best_output(list(map(self._decode, ranked)))._replace(unread=self._unread(piece.text, source))
            for ranked, source, piece in zip(outputs, sources, pieces, strict=True)
        ]

    def _unread(self, text: str, source: list[int]) -> frozenset[str]:
        codec = self._codec
        if codec.unknown not in source:
            return frozenset()
        in_frame = codec.source_ids("").count(codec.unknown)
        return unread_characters(text, lambda character: codec.source_ids(character).count(codec.unknown) == in_frame)

    def _decode(self, output: list[str]) -> EngineOutput:
        ids = list(dropwhile(self._codec.start.__contains__, map(int, output)))
        has_ended = not ids or ids[-1] == self._codec.end
        return EngineOutput(self._text(ids[:-1] if has_ended else ids), has_ended)

    def _text(self, ids: list[int]) -> str:
        """Decode an output, marking where it has the unknown token, which the tokenizer would leave out."""
        if self._codec.unknown not in ids or self._full_stop is None:
            return self._codec.text(ids)
        # Between full stops, a run of tokens keeps the spaces at its ends.
        runs = groupby(ids, lambda token_id: token_id == self._codec.unknown)
        return "".join(
            UNWRITTEN if is_unknown else self._codec.text([self._full_stop, *run, self._full_stop])[1:-1]
            for is_unknown, run in runs
        ).strip()
