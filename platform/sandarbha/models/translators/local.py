"""A Hugging Face checkpoint, run on CTranslate2."""

from collections.abc import Sequence
from functools import cached_property

from sandarbha.models.hub import ModelRef
from sandarbha.models.seq2seq.checkpoint import open_checkpoint
from sandarbha.models.seq2seq.codec import Codec
from sandarbha.models.seq2seq.convert import converted_folder
from sandarbha.models.translators.engine import Decoding, EngineOutput
from sandarbha.models.translators.runner import Runner
from sandarbha.text.languages import Direction

_SENTENCE_TOKENS = 200


class CheckpointEngine:
    def __init__(self, model: ModelRef, weights: ModelRef, direction: Direction, decoding: Decoding) -> None:
        checkpoint = open_checkpoint(model)
        checkpoint.require_trained(direction)
        self._codec, self._conventions = Codec(checkpoint, direction), checkpoint.conventions
        self._weights, self._decoding = weights, decoding
        self.takes_paragraphs = self._conventions.paragraph_tokens is not None
        longest = self._conventions.paragraph_tokens or min(_SENTENCE_TOKENS, self._conventions.positions // 2)
        self._frame = len(self._codec.source_ids(""))
        self.limit = longest - self._frame

    @cached_property
    def _runner(self) -> Runner:
        folder = converted_folder(open_checkpoint(self._weights))
        return Runner(folder, self._decoding, overflows_half=self._conventions.family == "t5")

    def size(self, text: str) -> int:
        return len(self._codec.source_ids(text)) - self._frame

    def translate(self, pieces: Sequence[str]) -> list[EngineOutput]:
        codec = self._codec
        sources = [codec.source_ids(piece) for piece in pieces]
        # Marian never learned to avoid its padding token.
        banned = [[str(codec.pad)]] if self._conventions.family == "marian" else None
        found = self._runner.search(
            [list(map(str, ids)) for ids in sources],
            codec.output_limit,
            list(map(str, codec.start)),
            suppress_sequences=banned,
        )
        outputs = []
        for source, numerals in zip(sources, found, strict=True):
            written = list(map(int, numerals))
            while written and written[0] in codec.start:
                del written[0]
            outputs.append(
                EngineOutput(codec.text(written), written[-1:] in ([codec.end], []), codec.unknown not in source)
            )
        return outputs
