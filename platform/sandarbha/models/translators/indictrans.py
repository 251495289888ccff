"""Running IndicTrans2 from its publisher's CTranslate2 folder, with the text processing that it was trained with."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from sandarbha.errors import DirectionError, UserError, require_extra
from sandarbha.models.translators.engine import (
    UNWRITTEN,
    Decoding,
    EngineInput,
    EngineOutput,
    best_output,
    unread_characters,
)
from sandarbha.models.translators.placeholders import hide_entities, restore_entities
from sandarbha.models.translators.runner import Runner
from sandarbha.text.languages import Direction
from sandarbha.text.scripts import BLOCKS, from_devanagari, to_devanagari

_MAX_OUTPUT_TOKENS = 256
_PLACEHOLDER = "< ID1 >"  # as the model writes one
_MIN_DEVANAGARI_SHARE = 0.1  # of the pieces of an Indic vocabulary


def _vocabulary(folder: Path, side: str) -> list[str]:
    for file in (*folder.glob(f"{side}_vocabulary.*"), *folder.glob("shared_vocabulary.*")):
        text = file.read_text("utf-8")
        return list(json.loads(text)) if file.suffix == ".json" else text.split("\n")
    raise UserError(f"{folder}: has no {side} vocabulary. Unpack the whole download.")


def _is_indic(pieces: Collection[str]) -> bool:
    """Whether a vocabulary is for Indic languages, which IndicTrans2 writes in Devanagari."""
    return sum("\u0900" <= piece[-1:] <= "\u097f" for piece in pieces) > _MIN_DEVANAGARI_SHARE * len(pieces)


class IndicTrans2:
    """A `TranslationEngine` for one of IndicTrans2's three models: en-indic, indic-en or indic-indic."""

    takes_paragraphs = False
    context_paragraphs = 0
    limit = 160  # source tokens, which leaves an output room to be longer

    def __init__(self, folder: Path, direction: Direction, decoding: Decoding) -> None:
        require_extra("translate", "indicnlp", "sacremoses")
        from indicnlp.normalize.indic_normalize import IndicNormalizerFactory
        from sacremoses import MosesDetokenizer, MosesPunctNormalizer, MosesTokenizer

        if not (model_file := folder / "vocab" / "model.SRC").is_file():
            raise UserError(f"{folder}: is a CTranslate2 model, but not IndicTrans2's: it has no vocab/model.SRC.")
        self._source_vocabulary = set(_vocabulary(folder, "source"))
        self._direction, self._tags = direction, [language.flores for language in direction]
        # Every model has all the tags, so only its pieces tell which way it goes.
        reads_indic = _is_indic(self._source_vocabulary)
        writes_indic = _is_indic([piece for piece in _vocabulary(folder, "target") if piece])
        needs_indic = tuple(language.script != "Latin" for language in direction)
        if not self._source_vocabulary.issuperset(self._tags) or needs_indic != (reads_indic, writes_indic):
            kind = "-".join("indic" if indic else "en" for indic in (reads_indic, writes_indic))
            raise DirectionError(f"{folder}: is IndicTrans2's {kind} model, which does not translate {direction}.")
        if any(language.script == "Arabic" for language in direction):
            raise DirectionError(f"{folder}: IndicTrans2 cannot be run on Urdu here. Name an NLLB or mBART-50 model.")
        self._sentencepiece = SentencePieceProcessor(model_file=str(model_file))
        self._punctuation, self._tokenizer = MosesPunctNormalizer(), MosesTokenizer("en")
        self._detokenizer = MosesDetokenizer("en")
        self._normaliser = IndicNormalizerFactory().get_normalizer(direction.source.code) if reads_indic else None
        self._runner = Runner(str(folder), folder, decoding)
        self._banned = None if decoding.vocabulary is None else self._outside_vocabulary(folder, decoding)

    def _outside_vocabulary(self, folder: Path, decoding: Decoding) -> list[list[str]]:
        """The pieces that `Decoding.vocabulary` rules out, as CTranslate2 takes them."""
        if not (model_file := folder / "vocab" / "model.TGT").is_file():
            raise UserError(f"{folder}: has no vocab/model.TGT. Unpack the whole download.")
        subwords, script = SentencePieceProcessor(model_file=str(model_file)), self._direction.target.script
        allowed = {"", "</s>"}
        for text in (*decoding.allowed_texts(), _PLACEHOLDER):
            text = to_devanagari(text, script, keep_chillus=True) if script in BLOCKS else text
            allowed.update(subwords.encode(text, out_type=str))
        return [[piece] for piece in _vocabulary(folder, "target") if piece not in allowed]

    def _encode(self, text: str) -> list[str]:
        """Hide a text's entities, normalise and tokenise it, map it to Devanagari, and split it into subwords."""
        from indicnlp.tokenize.indic_tokenize import trivial_tokenize

        source, text = self._direction.source, self._punctuation.normalize(hide_entities(text)[0])
        if self._normaliser:
            words = " ".join(trivial_tokenize(self._normaliser.normalize(text), source.code))
            words = to_devanagari(words, source.script, keep_chillus=True)
        else:
            words = self._tokenizer.tokenize(text, escape=False, return_str=True)
        return list(self._sentencepiece.encode(words, out_type=str))

    def _decode(self, output: list[str], source: list[str], piece: str) -> EngineOutput:
        from indicnlp.tokenize.indic_detokenize import trivial_detokenize

        target = self._direction.target
        words = "".join(piece for piece in output if piece != "</s>").replace("▁", " ").strip()
        words = words.replace("<unk>", UNWRITTEN)
        if target.script in BLOCKS:
            text = trivial_detokenize(from_devanagari(words, target.script), target.code)
        else:
            text = self._detokenizer.detokenize(words.split())
        text = restore_entities(text, hide_entities(piece)[1])
        unread = frozenset() if self._source_vocabulary.issuperset(source) else unread_characters(piece, self._can_read)
        return EngineOutput(text, output[-1:] == ["</s>"], unread)

    def _can_read(self, text: str) -> bool:
        return self._source_vocabulary.issuperset(subword for subword in self._encode(text) if subword != "▁")

    def size(self, text: str) -> int:
        """Count the text's subwords, without the language tags."""
        return len(self._encode(text))

    def translate(self, pieces: Sequence[EngineInput], alternatives: int = 0) -> list[EngineOutput]:
        """Translate each sentence, keeping their order."""
        sources = [self._tags + self._encode(piece.text) for piece in pieces]
        outputs = self._runner.search(
            sources, lambda _: _MAX_OUTPUT_TOKENS, count=1 + alternatives, suppress_sequences=self._banned
        )
        return [
            best_output([self._decode(output, source, piece.text) for output in ranked])
            for ranked, source, piece in zip(outputs, sources, pieces, strict=True)
        ]
