"""IndicTrans2, from its publisher's CTranslate2 folder, with the text handling that it was trained through."""

import json
from collections.abc import Sequence
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from sandarbha.errors import DirectionError, UserError, require_extra
from sandarbha.models.translators.engine import Decoding, EngineOutput
from sandarbha.models.translators.runner import Runner
from sandarbha.text.languages import Direction
from sandarbha.text.scripts import BLOCKS, from_devanagari, to_devanagari

_MAX_OUTPUT_TOKENS = 256


def _vocabulary(folder: Path, side: str) -> list[str]:
    for file in (*folder.glob(f"{side}_vocabulary.*"), *folder.glob("shared_vocabulary.*")):
        text = file.read_text("utf-8")
        return list(json.loads(text)) if file.suffix == ".json" else text.split("\n")
    raise UserError(f"{folder}: has no {side} vocabulary. Unpack the whole download.")


class IndicTrans2:
    takes_paragraphs = False
    limit = 160

    def __init__(self, folder: Path, direction: Direction, decoding: Decoding) -> None:
        require_extra("translate", "indicnlp", "sacremoses")
        from indicnlp.normalize.indic_normalize import IndicNormalizerFactory
        from sacremoses import MosesDetokenizer, MosesPunctNormalizer, MosesTokenizer

        if not (pieces := folder / "vocab" / "model.SRC").is_file():
            raise UserError(f"{folder}: is a CTranslate2 model, but not IndicTrans2's: it has no vocab/model.SRC.")
        self._known = set(_vocabulary(folder, "source"))
        self._direction, self._tags = direction, [language.flores for language in direction]
        # Every model has all the tags, so only its target pieces tell which way it goes.
        written = [piece for piece in _vocabulary(folder, "target") if piece]
        writes_indic = sum("\u0900" <= piece[-1] <= "\u097f" for piece in written) > 0.1 * len(written)
        reads_indic = sum("\u0900" <= piece[-1:] <= "\u097f" for piece in self._known) > 0.1 * len(self._known)
        wanted = tuple(language.script in BLOCKS for language in direction)
        if not self._known.issuperset(self._tags) or wanted != (reads_indic, writes_indic):
            kind = "-".join("indic" if indic else "en" for indic in (reads_indic, writes_indic))
            raise DirectionError(f"{folder}: is IndicTrans2's {kind} model, which does not translate {direction}.")
        self._pieces = SentencePieceProcessor(model_file=str(pieces))
        self._punctuation, self._tokenizer = MosesPunctNormalizer(), MosesTokenizer("en")
        self._detokenizer = MosesDetokenizer("en")
        self._normaliser = IndicNormalizerFactory().get_normalizer(direction.source.code) if reads_indic else None
        self._runner = Runner(folder, decoding)

    def _encode(self, text: str) -> list[str]:
        from indicnlp.tokenize.indic_tokenize import trivial_tokenize

        source, text = self._direction.source, self._punctuation.normalize(text)
        if self._normaliser:
            words = " ".join(trivial_tokenize(self._normaliser.normalize(text), source.code))
            words = to_devanagari(words, source.script, keep_chillus=True)
        else:
            words = self._tokenizer.tokenize(text, escape=False, return_str=True)
        return list(self._pieces.encode(words, out_type=str))

    def _decode(self, pieces: list[str]) -> str:
        from indicnlp.tokenize.indic_detokenize import trivial_detokenize

        target = self._direction.target
        words = "".join(piece for piece in pieces if piece != "</s>").replace("▁", " ").strip()
        if target.script in BLOCKS:
            return str(trivial_detokenize(from_devanagari(words, target.script), target.code))
        return str(self._detokenizer.detokenize(words.split()))

    def size(self, text: str) -> int:
        return len(self._encode(text))

    def translate(self, pieces: Sequence[str]) -> list[EngineOutput]:
        sources = [self._tags + self._encode(piece) for piece in pieces]
        found = self._runner.search(sources, lambda _: _MAX_OUTPUT_TOKENS)
        return [
            EngineOutput(self._decode(written), written[-1:] == ["</s>"], self._known.issuperset(source))
            for source, written in zip(sources, found, strict=True)
        ]
