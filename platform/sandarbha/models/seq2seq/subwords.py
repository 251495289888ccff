"""Running a checkpoint's tokenizer without transformers, which takes seconds to import."""

import json
from pathlib import Path
from typing import Protocol

from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer

from sandarbha.models import torch_types


class Subwords(Protocol):
    """The little of a tokenizer that translating needs."""

    def find(self, token: str) -> int | None:
        """The id of a token, or None if the vocabulary lacks it."""

    def encode(self, text: str, is_target: bool) -> list[int]:
        """Split source or target text into token ids, adding no special tokens."""

    def decode(self, ids: list[int]) -> str:
        """Join token ids into text, leaving out special tokens."""


class _FastSubwords:
    """A tokenizer.json, which every family but Marian has."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # a tag in a user's text is only text

    def find(self, token: str) -> int | None:
        return self._tokenizer.token_to_id(token)

    def encode(self, text: str, is_target: bool) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def decode(self, ids: list[int]) -> str:
        return str(self._tokenizer.decode(ids))


class _MarianSubwords:
    """Marian's tokenizer: each side has its own SentencePiece model, and one vocabulary numbers the pieces of both."""

    def __init__(self, folder: Path) -> None:
        self._sides = [SentencePieceProcessor(model_file=str(folder / f"{side}.spm")) for side in ("source", "target")]
        self._ids: dict[str, int] = json.loads((folder / "vocab.json").read_bytes())
        self._pieces = {self._ids[piece]: piece for piece in self._ids if piece not in ("<unk>", "<pad>", "</s>")}

    def find(self, token: str) -> int | None:
        return self._ids.get(token)

    def encode(self, text: str, is_target: bool) -> list[int]:
        return [self._ids.get(piece, self._ids["<unk>"]) for piece in self._sides[is_target].encode(text, out_type=str)]

    def decode(self, ids: list[int]) -> str:
        return "".join(self._pieces.get(token_id, "") for token_id in ids).replace("▁", " ")


def save_subwords(tokenizer: torch_types.Tokenizer, folder: Path) -> None:
    """Save a transformers tokenizer in a new folder, in the form that `load_subwords` reads."""
    folder.mkdir()
    if hasattr(tokenizer, "backend_tokenizer"):
        tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    else:
        tokenizer.save_pretrained(folder)


def load_subwords(folder: Path) -> Subwords:
    """Load the tokenizer that `save_subwords` put in a folder."""
    return _FastSubwords(folder) if (folder / "tokenizer.json").is_file() else _MarianSubwords(folder)
