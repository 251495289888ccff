"""Labelling, as a task of the training loop."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sandarbha.files.location import Location
from sandarbha.files.result_folders import parquet_bytes
from sandarbha.legal.datasets.labelled import Document
from sandarbha.legal.evaluation.roles import gold_and_given, score_roles
from sandarbha.legal.labelling.classical import fit_classifier
from sandarbha.legal.labelling.crf import UNLABELLED
from sandarbha.legal.labelling.features import Features
from sandarbha.legal.labelling.labeller import Probabilities, open_classifier
from sandarbha.legal.labelling.tfidf import tokens
from sandarbha.legal.labelling.tokenising import RESERVED_WORDS, Tokeniser, open_tokeniser
from sandarbha.legal.labelling.word_vectors import read_word_vectors
from sandarbha.legal.training.recipe import LegalRecipe
from sandarbha.legal.training.splits import Splits, trained_labels
from sandarbha.models.hub import ModelRef
from sandarbha.text.languages import sort_language_codes
from sandarbha.training.state import DevScores
from sandarbha.training.task import Row, Shards

METRIC = "macro_f1"
_ROW_SENTENCES = {"none": 4, "sides": 12, "window": 24, "document": 128}  # that are labelled together
_RANDOM_WIDTH = 100
_USAGE = """## Use

```sh
sandarbha legal label order.pdf --model FOLDER
sandarbha legal summarize order.pdf --model FOLDER
```"""


def gold_and_predicted(
    documents: Sequence[Document], predict: Probabilities, labels: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The gold and the given labels. The model sees only the sentences."""
    return gold_and_given(documents, lambda own: [labels[n] for n in predict(own.sentences).argmax(axis=1)])


def _manifest_part(recipe: LegalRecipe, splits: Splits) -> dict[str, Any]:
    counts = {split: Counter(label for own in each for label in own.labels if label) for split, each in splits.items()}
    return {
        "languages": sort_language_codes({*(own.language for own in splits["train"]), *recipe.transfer_to}),
        "labeller": {"classifier": recipe.classifier, "context": recipe.context, "labels": trained_labels(splits)},
        "counts": counts,
        "documents": {split: sorted({own.name for own in each}) for split, each in splits.items()},
    }


@dataclass(frozen=True)
class ClassicalTask:
    recipe: LegalRecipe
    base: ModelRef
    splits: Splits

    metric = METRIC

    def fit(self, folder: Path, device: Any) -> DevScores:
        recipe, labels = self.recipe, trained_labels(self.splits)
        threads = recipe.training.cpus_per_worker or os.cpu_count() or 1
        texts, places = [own.sentences for own in self.splits["train"]], {label: n for n, label in enumerate(labels)}
        features = Features.fit(texts, recipe.features, recipe.context, self.base, recipe.word_vectors, threads)
        wanted = np.array(
            [places[label] if label else UNLABELLED for own in self.splits["train"] for label in own.labels]
        )
        chained = recipe.context == "document"
        fit_classifier(
            folder, recipe.classifier, features.design(texts), wanted, chained, recipe.training.seed, threads
        )
        features.save(folder)
        dev, predict = self.splits["dev"], open_classifier(folder, recipe.classifier, threads)
        by_language = {code: [own for own in dev if own.language == code] for code in {own.language for own in dev}}
        return {
            code: {METRIC: score_roles(*gold_and_predicted(own, predict, labels)).macro_f1}
            for code, own in by_language.items()
        }

    def finish(self, folder: Location) -> tuple[dict[str, Any], str]:
        return _manifest_part(self.recipe, self.splits) | {"library": "sandarbha"}, _USAGE


def _rows(document: Document, settings: dict[str, Any], tokenise: Tokeniser, labels: list[str]) -> Iterator[Row]:
    """Runs of sentences with their margins, so that a sentence is encoded once for all the windows that it is in."""
    ids, length, reach = tokenise(document.sentences), _ROW_SENTENCES[settings["context"]], settings["reach"]
    # A dev label that never trained cannot be given, so it has no loss, but it still counts against the score.
    numbers = [labels.index(own) if own in labels else UNLABELLED for own in document.labels]
    for start in range(0, len(ids), length):
        places = range(max(0, start - reach), min(len(ids), start + length + reach))
        inside = [start <= place < start + length for place in places]
        wanted = [numbers[place] if is_inside else UNLABELLED for place, is_inside in zip(places, inside, strict=True)]
        gold = [
            document.labels[place] or "" if is_inside else "" for place, is_inside in zip(places, inside, strict=True)
        ]
        if weight := sum(own != UNLABELLED for own in wanted):
            sentences = ids[places.start : places.stop]
            size = sum(len(window) for own in sentences for window in own)
            yield {"sentences": sentences, "labels": wanted, "gold": gold, "size": size, "weight": weight}


@dataclass(frozen=True)
class NeuralTask:
    recipe: LegalRecipe
    base: ModelRef
    settings: dict[str, Any]
    part: dict[str, Any]
    train: Shards
    dev: Shards
    table: Any  # the word vectors to start from

    metric = METRIC
    shares_batch = False

    @classmethod
    def prepare(cls, recipe: LegalRecipe, base: ModelRef, splits: Splits, work: Location) -> "NeuralTask":
        labels, table = trained_labels(splits), None
        reach = {"sides": 1, "window": recipe.window}.get(recipe.context, 0)
        settings: dict[str, Any] = {"classifier": recipe.classifier, "context": recipe.context, "reach": reach}
        settings |= {"labels": len(labels), "max_tokens": recipe.data.max_tokens}
        if recipe.classifier != "transformer":
            settings["words"], table = _word_table(splits["train"], recipe.word_vectors)
        tokenise, shards = open_tokeniser(settings, base), {"train": dict[str, list[Location]](), "dev": {}}
        for split, files in shards.items():
            for code in sort_language_codes({own.language for own in splits[split]}):
                own = (document for document in splits[split] if document.language == code)
                if rows := [row for document in own for row in _rows(document, settings, tokenise, labels)]:
                    files[code] = [work / f"{split}-{code}.parquet"]
                    files[code][0].write(parquet_bytes(pa.Table.from_pylist(rows)))
        return cls(recipe, base, settings, _manifest_part(recipe, splits), shards["train"], shards["dev"], table)

    def refresh(self, model: Any, will_predict: bool) -> None:
        """Nothing is kept between batches."""

    def load_model(self) -> Any:
        import torch

        from sandarbha.legal.labelling.networks import Network

        table = None if self.table is None else torch.tensor(self.table)
        return Network(self.settings, self.base.on_this_node(), table, self.recipe.dropout)

    def loss(self, model: Any, rows: Sequence[Row], device: Any) -> Any:
        import torch

        wanted = torch.tensor([label for row in rows for label in row["labels"]], device=device)
        logits = model([row["sentences"] for row in rows])
        return torch.nn.functional.cross_entropy(logits, wanted, ignore_index=UNLABELLED, reduction="sum")

    def predict(self, model: Any, rows: Sequence[Row], device: Any) -> list[list[int]]:
        best = model([row["sentences"] for row in rows]).argmax(dim=1)
        return [own.tolist() for own in best.split([len(row["labels"]) for row in rows])]

    def score(self, rows: Sequence[Row], predictions: Sequence[list[int]]) -> float:
        labels, each = self.part["labeller"]["labels"], zip(rows, predictions, strict=True)
        pairs = [(gold, labels[n]) for row, own in each for gold, n in zip(row["gold"], own, strict=True) if gold]
        return score_roles([gold for gold, _ in pairs], [given for _, given in pairs]).macro_f1

    def save(self, model: Any, folder: Path) -> None:
        model.save(folder)

    def finish(self, folder: Location) -> tuple[dict[str, Any], str]:
        return self.part | {"library": "sandarbha"}, _USAGE


def _word_table(documents: Sequence[Document], file: str | None) -> tuple[list[str], Any]:
    """Words that the file lacks start at random. Those seen once and not in it are unknown."""
    counts = Counter(word for own in documents for sentence in own.sentences for word in tokens(sentence))
    known, vectors = read_word_vectors(Location.of(file), counts) if file else ([], np.zeros((0, _RANDOM_WIDTH)))
    new = [*RESERVED_WORDS, *sorted({word for word, count in counts.items() if count > 1} - set(known))]
    drawn = np.random.default_rng(0).uniform(-0.25, 0.25, (len(new), vectors.shape[1]))
    return [*new, *known], np.concatenate([drawn, vectors], dtype=np.float32)
