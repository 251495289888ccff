"""Turning sentences into a neural labeller's token ids.

A sentence that is too long for the transformer is cut into several *windows*, whose vectors the network averages.
"""

from collections.abc import Callable, Sequence
from typing import NotRequired, TypedDict

from sandarbha.legal.labelling.tfidf import tokenise_words
from sandarbha.models.hub import ModelRef
from sandarbha.models.loading import load_tokenizer

Windows = list[list[int]]  # the token ids of one sentence
Tokeniser = Callable[[Sequence[str]], list[Windows]]

RESERVED_WORDS = ("<padding>", "<unknown>")  # the first words of every vocabulary
_UNKNOWN_ID = 1


class NetworkSettings(TypedDict):
    """What is needed to rebuild a neural labeller and its tokeniser. It is stored as network.json."""

    classifier: str
    context: str
    reach: int  # sentences of context on each side, for `sides` and `window`
    labels: int  # how many there are
    max_tokens: int  # of a window
    words: NotRequired[list[str]]  # the vocabulary of a CNN or a BiLSTM


def open_tokeniser(settings: NetworkSettings, base: ModelRef) -> Tokeniser:
    """Make a tokeniser: that of the `base` model for a transformer, and otherwise a look-up in the vocabulary."""
    if settings["classifier"] != "transformer":
        ids = {word: n for n, word in enumerate(settings["words"])}

        def look_up(sentence: str) -> Windows:
            return [[ids.get(word, _UNKNOWN_ID) for word in tokenise_words(sentence)] or [_UNKNOWN_ID]]

        return lambda sentences: list(map(look_up, sentences))
    tokenizer = load_tokenizer(base)

    def tokenise(sentences: Sequence[str]) -> list[Windows]:
        texts = [" ".join(sentence.split()) for sentence in sentences]
        encoded = tokenizer(texts, max_length=settings["max_tokens"], truncation=True, return_overflowing_tokens=True)
        windows: list[Windows] = [[] for _ in texts]
        for sentence_index, window in zip(encoded["overflow_to_sample_mapping"], encoded["input_ids"], strict=True):
            windows[sentence_index].append(window)
        return windows

    return tokenise
