"""Sentences as a network's token ids. A long one is several windows, whose vectors are averaged."""

from collections.abc import Callable, Sequence
from typing import Any

from sandarbha.legal.labelling.tfidf import tokens
from sandarbha.models.hub import ModelRef
from sandarbha.models.loading import load_tokenizer

Windows = list[list[int]]
Tokeniser = Callable[[Sequence[str]], list[Windows]]

RESERVED_WORDS = ("<padding>", "<unknown>")


def open_tokeniser(settings: dict[str, Any], base: ModelRef) -> Tokeniser:
    if settings["classifier"] != "transformer":
        ids = {word: id for id, word in enumerate(settings["words"])}
        return lambda sentences: [[[ids.get(word, 1) for word in tokens(own)] or [1]] for own in sentences]
    tokenizer = load_tokenizer(base)

    def tokenise(sentences: Sequence[str]) -> list[Windows]:
        texts = [" ".join(own.split()) for own in sentences]
        found = tokenizer(texts, max_length=settings["max_tokens"], truncation=True, return_overflowing_tokens=True)
        windows: list[Windows] = [[] for _ in texts]
        for owner, ids in zip(found["overflow_to_sample_mapping"], found["input_ids"], strict=True):
            windows[owner].append(ids)
        return windows

    return tokenise
