"""Dividing labelled documents into train, dev and test. A document and its translations always go together."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from sandarbha.errors import UserError
from sandarbha.legal.datasets.labelled import Document, read_labelled, unify_label_spellings
from sandarbha.legal.training.recipe import LegalRecipe
from sandarbha.text.splits import SPLITS, stable_key

Splits = dict[str, list[Document]]  # by "train", "dev" and "test"

_TRAIN_AND_DEV_ENDS = (0.75, 0.85)  # shares of the shuffled sentences (the thesis's 5.5)
_DEV_EVERY_DOCUMENTS = 8


def _split_by_document(documents: Sequence[Document], recipe: LegalRecipe) -> Splits:
    """Hold out a fold as test, if the recipe asks for one, and some documents as dev, if a network has no other.

    Fold k is each document whose index in name order is k modulo the number of folds.
    """
    data, names = recipe.data, sorted({doc.name for doc in documents})
    if data.split == "documents" and len(names) < data.folds:
        raise UserError(f"{data.folds} folds need as many documents, but there are {len(names)}. Lower data.folds.")
    test = names[data.fold :: data.folds] if data.split == "documents" else []
    rest = [name for name in names if name not in test]
    dev = rest[1::_DEV_EVERY_DOCUMENTS] if recipe.is_neural and not data.dev and len(rest) > 2 else []
    split_of = dict.fromkeys(test, "test") | dict.fromkeys(dev, "dev")
    return {split: [doc for doc in documents if split_of.get(doc.name, "train") == split] for split in SPLITS}


def _split_by_sentence(documents: Sequence[Document], recipe: LegalRecipe) -> Splits:
    """Shuffle the labelled sentences into splits. Each split has every sentence as context, but only its own labels."""
    keys = {(doc.name, index) for doc in documents for index, label in enumerate(doc.labels) if label}
    shuffled = sorted(keys, key=lambda key: stable_key(str(recipe.data.fold), *map(str, key)))
    ends = [share * len(keys) for share in _TRAIN_AND_DEV_ENDS]
    split_of = {key: SPLITS[bisect_right(ends, rank)] for rank, key in enumerate(shuffled)}

    def labels_in(split: str, doc: Document) -> list[str | None]:
        return [label if split_of.get((doc.name, index)) == split else None for index, label in enumerate(doc.labels)]

    return {split: [replace(doc, labels=labels_in(split, doc)) for doc in documents] for split in SPLITS}


def _read_listed(recipe: LegalRecipe) -> Splits:
    """Read the documents that the recipe lists for each split, in its languages, with one spelling of each label."""
    splits = {split: read_labelled(getattr(recipe.data, split) or ()) for split in SPLITS}
    if missing := ", ".join(sorted(set(recipe.languages) - {doc.language for doc in splits["train"]})):
        raise UserError(f"data.train has no documents in {missing}. Make them with `legal translate`.")
    if recipe.languages:
        splits = {split: [doc for doc in splits[split] if doc.language in recipe.languages] for split in SPLITS}
    unified = iter(unify_label_spellings([doc for split in SPLITS for doc in splits[split]]))
    return {split: [next(unified) for _ in splits[split]] for split in SPLITS}


def read_splits(recipe: LegalRecipe) -> Splits:
    """Read a recipe's documents and split them. Any dev or test documents that it lists replace that split."""
    listed = _read_listed(recipe)
    held_out = {doc.name for doc in (*listed["dev"], *listed["test"])}
    divide = _split_by_sentence if recipe.data.split == "sentences" else _split_by_document
    splits = divide([doc for doc in listed["train"] if doc.name not in held_out], recipe)
    splits |= {split: listed[split] for split in ("dev", "test") if listed[split]}
    splits = {split: [doc for doc in splits[split] if any(doc.labels)] for split in SPLITS}
    if len(trained_labels(splits)) < 2:
        raise UserError("The training documents have fewer than two labels. Check the Label column, and the splits.")
    return splits


def trained_labels(splits: Splits) -> list[str]:
    """The labels of the training split, sorted. A label's index here is its index in the model's output."""
    return sorted({label for doc in splits["train"] for label in doc.labels if label})
