"""Labelling with a trained model."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandarbha.errors import UserError
from sandarbha.files.cache import user_cache_folder
from sandarbha.files.result_folders import MANIFEST
from sandarbha.legal.labelling.classical import load_classifier
from sandarbha.legal.labelling.features import Features
from sandarbha.legal.orders.reader import Kind, Order, language_of, order_of_text, read_order
from sandarbha.models.hub import find_model
from sandarbha.text.languages import get_language

NEURAL = ("transformer", "cnn", "bilstm")

Probabilities = Callable[[Sequence[str]], NDArray[Any]]  # of each label, for the sentences of one document


@dataclass(frozen=True)
class LabelledSentence:
    text: str
    label: str
    confidence: float
    start: int
    end: int
    page: int | None


@dataclass(frozen=True)
class LabelledOrder:
    name: str
    language: str
    text: str  # what `start` and `end` count in
    sentences: list[LabelledSentence]
    kinds: list[Kind]  # of the sentences
    labels: list[str]  # all that the model knows


def default_labeller() -> Path:
    return user_cache_folder() / "legal" / "labeller"


def open_classifier(folder: Path, classifier: str, threads: int) -> Probabilities:
    if classifier not in NEURAL:
        features, predict = Features.load(folder, threads), load_classifier(folder, classifier)
        return lambda sentences: predict(features.design([sentences]))
    import torch

    from sandarbha.legal.labelling.networks import load_network

    torch.set_num_threads(threads)
    network, tokenise = load_network(folder)

    def probabilities(sentences: Sequence[str]) -> NDArray[Any]:
        with torch.inference_mode():
            return np.asarray(network([tokenise(sentences)]).softmax(dim=1).cpu())

    return probabilities


class Labeller:
    """With no `model`, the one from `sandarbha legal setup`."""

    def __init__(self, model: str | os.PathLike[str] | None = None, *, threads: int | None = None) -> None:
        if model is None and not (default_labeller() / MANIFEST).is_file():
            raise UserError("No labeller is set up. Run `sandarbha legal setup` once, or give --model.")
        name = os.fspath(model or default_labeller())
        manifest = (
            (found := find_model(name)).manifest() if "://" in name or os.path.isdir(os.path.expanduser(name)) else None
        )
        if not manifest or "labeller" not in manifest:
            raise UserError(
                f"{name}: is not a labeller. Train one from configs/legal/, or run `sandarbha legal setup`."
            )
        self.labels: list[str] = manifest["labeller"]["labels"]
        self.languages: list[str] = manifest["languages"]
        self._predict = open_classifier(
            Path(found.name), manifest["labeller"]["classifier"], threads or os.cpu_count() or 1
        )

    def load(self) -> None:
        """Load the encoder now. Otherwise the first order waits for it."""
        self._predict(["Order."])

    def _check_language(self, name: str, language: str | None) -> str:
        if language not in self.languages:
            known = ", ".join(get_language(code).name for code in self.languages)
            found = get_language(language).name if language else "an unknown script"
            raise UserError(f"{name}: is in {found}, but the model was trained on {known}. Use a model that reads it.")
        return str(language)

    def label_sentences(self, sentences: Sequence[str], name: str = "The text") -> list[tuple[str, float]]:
        """The label and its probability, for each sentence of one document."""
        if not sentences:
            return []
        self._check_language(name, language_of(sentences))
        return [(self.labels[own.argmax()], round(float(own.max()), 4)) for own in self._predict(sentences)]

    def label(self, order: Order) -> LabelledOrder:
        """Models see only the body. A heading takes the next sentence's label, and a table the last one's."""
        language = self._check_language(order.name, language_of([own.text for own in order.sentences]))
        places = [n for n, own in enumerate(order.sentences) if own.kind == "body"] or list(range(len(order.sentences)))
        found, sentences = self._predict([order.sentences[own].text for own in places]), []
        for place, own in enumerate(order.sentences):
            nearest = np.clip(np.searchsorted(places, place) - (own.kind == "table"), 0, len(places) - 1)
            label, confidence = self.labels[found[nearest].argmax()], round(float(found[nearest].max()), 4)
            sentences.append(LabelledSentence(own.text, label, confidence, own.start, own.end, own.page))
        return LabelledOrder(
            order.name, language, order.text, sentences, [own.kind for own in order.sentences], self.labels
        )

    def label_text(self, text: str) -> LabelledOrder:
        return self.label(order_of_text(text))

    def label_file(self, file: str | os.PathLike[str], language: str | None = None) -> LabelledOrder:
        """`language` is for OCR. By default it is English, or else the model's first."""
        usual = "en" if "en" in self.languages else self.languages[0]
        return self.label(read_order(file, self._check_language(str(file), get_language(language or usual).code)))
