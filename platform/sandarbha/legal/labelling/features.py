"""What the classifiers that take no gradient steps see of a sentence: itself, its neighbours' text, and its place."""

import json
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sandarbha.files.location import Location
from sandarbha.legal.labelling.tfidf import Tfidf, letter_terms, rarities, tokens, word_terms
from sandarbha.legal.labelling.word_vectors import read_word_vectors
from sandarbha.models.encoder import has_gpu, unit_vectors
from sandarbha.models.hub import ModelRef, find_recorded_model, model_record
from sandarbha.models.retrievers import DenseModel, retriever_conventions

# Shares of a sentence's squared length, and then each neighbourhood's against the sentence's own.
_SHARES = {"words": 0.5, "letters": 0.5, "encoder": 0.4, "vectors": 0.4}
_SIDES = (({-1: 1.0}, 0.15), ({1: 1.0}, 0.075))
_AROUND = tuple(({side * n: 0.5 * 0.8**n for n in range(1, 12)}, share) for side, share in ((-1, 0.4), (1, 0.2)))
_NEIGHBOURHOODS = {"none": (), "sides": _SIDES, "window": _SIDES + _AROUND, "document": _SIDES + _AROUND}
_POSITION_SHARE = 0.3
_CACHED_SENTENCES = 50_000
_SETTINGS, _ARRAYS = "features.json", "features.npz"

Documents = Sequence[Sequence[str]]


class Design(NamedTuple):
    text: Any  # a sparse row for each sentence
    mixers: list[Any]  # each sums the rows of a neighbourhood. The first is the sentence itself
    other: NDArray[Any]
    starts: NDArray[Any]  # of the documents

    def whole(self) -> Any:
        from scipy.sparse import csr_array, hstack

        return hstack([*(mixer @ self.text for mixer in self.mixers), csr_array(self.other)], format="csr")


class _FrozenEncoder:
    """It remembers its vectors, as folds read the same sentences."""

    def __init__(self, model: ModelRef, threads: int) -> None:
        self._model, self._known = DenseModel(model, retriever_conventions(model), has_gpu(), threads), dict[str, Any]()

    def __call__(self, texts: list[str]) -> NDArray[Any]:
        known = self._known
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known = known | dict(zip(new, self._model.vectors(new, True), strict=True))
            self._known = known if len(known) <= _CACHED_SENTENCES else {}
        return np.stack([known[text] for text in texts])


_frozen_encoder = lru_cache(maxsize=1)(_FrozenEncoder)


def _positions(lengths: Sequence[int], words: Sequence[Sequence[str]], by_length: bool) -> NDArray[Any]:
    count = np.repeat(lengths, lengths)[:, None]
    place = np.concatenate([np.arange(own) for own in lengths])[:, None]
    columns = [np.exp(-((((place + 0.5) / count - np.linspace(0, 1, 11)) * 10) ** 2) / 2)]
    columns += [np.exp(-own / np.array([1, 4, 12])) for own in (place, count - 1 - place)]
    if by_length:
        columns.append(np.exp(-((np.log1p([len(own) for own in words])[:, None] - np.arange(1, 6)) ** 2)))
    return np.hstack(columns)


def _mixer(owners: NDArray[Any], weights: dict[int, float], share: float) -> Any:
    """No weight crosses from one document to another."""
    from scipy.sparse import csr_array

    rows, offsets = np.arange(len(owners))[:, None], np.array(list(weights))
    columns = np.clip(rows + offsets, 0, len(owners) - 1)
    inside = (columns == rows + offsets) & (owners[columns] == owners[rows])
    values = inside * np.array(list(weights.values())) * share**0.5
    return csr_array((values[inside], (inside.nonzero()[0], columns[inside])), shape=(len(owners),) * 2)


class Features:
    def __init__(self, settings: dict[str, Any], arrays: dict[str, NDArray[Any]], threads: int) -> None:
        self._settings, self._arrays, self._threads = settings, arrays, threads

    @classmethod
    def fit(
        cls,
        documents: Documents,
        kinds: Sequence[str],
        context: str,
        encoder: ModelRef,
        word_vectors: str | None,
        threads: int,
    ) -> "Features":
        words = [tokens(sentence) for document in documents for sentence in document]
        settings: dict[str, Any] = {"kinds": list(kinds), "context": context}
        arrays = {}
        if "tfidf" in kinds:
            least = 2 if len(words) > 200 else 1
            settings["words"] = rarities(map(word_terms, words), least)
            settings["letters"] = rarities(map(letter_terms, words), least)
        if "vectors" in kinds:
            wanted = {word for own in words for word in own}
            settings["vectors"], arrays["table"] = read_word_vectors(Location.of(str(word_vectors)), wanted)
        if "encoder" in kinds:
            settings["encoder"] = model_record(encoder)
        features = cls(settings, arrays, threads)
        arrays |= {name: own.mean(axis=0) for name, own in features._dense(words).items()}
        return features

    @cached_property
    def _encoder(self) -> _FrozenEncoder:
        return _frozen_encoder(find_recorded_model(self._settings["encoder"], "labeller"), self._threads)

    @cached_property
    def _tfidf(self) -> dict[str, Tfidf]:
        return {name: Tfidf(self._settings[name]) for name in ("words", "letters") if name in self._settings}

    @cached_property
    def _vector_rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self._settings["vectors"])}

    def _dense(self, words: list[list[str]]) -> dict[str, NDArray[Any]]:
        found = {}
        if "encoder" in self._settings:
            found["encoder"] = self._encoder([" ".join(own) for own in words])
        if "vectors" in self._settings:
            rows = ([self._vector_rows[word] for word in own if word in self._vector_rows] for own in words)
            found["vectors"] = unit_vectors(np.stack([self._arrays["table"][own].sum(axis=0) for own in rows]))
        return found

    def design(self, documents: Documents) -> Design:
        from scipy.sparse import csr_array, hstack

        words, lengths = [tokens(own) for document in documents for own in document], list(map(len, documents))
        terms = {"words": word_terms, "letters": letter_terms}
        parts = {name: own(list(map(terms[name], words))) for name, own in self._tfidf.items()}
        parts |= {name: csr_array(unit_vectors(own - self._arrays[name])) for name, own in self._dense(words).items()}
        total = sum(_SHARES[name] for name in parts)
        scaled = [own * (_SHARES[name] / total) ** 0.5 for name, own in parts.items()]
        text = hstack([*scaled, csr_array((len(words), 1))], format="csr")
        owners = np.repeat(np.arange(len(lengths)), lengths)
        mixers = [_mixer(owners, *own) for own in (({0: 1.0}, 1), *_NEIGHBOURHOODS[self._settings["context"]])]
        other = np.ones((len(words), 1))
        if "position" in self._settings["kinds"]:
            other = np.hstack([other, _positions(lengths, words, by_length=bool(parts))])
        return Design(text, mixers, other * _POSITION_SHARE**0.5, np.cumsum([0, *lengths]))

    def save(self, folder: Path) -> None:
        (folder / _SETTINGS).write_text(json.dumps(self._settings))
        np.savez(folder / _ARRAYS, allow_pickle=False, **self._arrays)

    @classmethod
    def load(cls, folder: Path, threads: int) -> "Features":
        return cls(json.loads((folder / _SETTINGS).read_text()), dict(np.load(folder / _ARRAYS)), threads)
