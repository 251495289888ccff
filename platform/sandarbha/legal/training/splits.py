"""Train, dev and test. A document and its translations always go together."""

from collections.abc import Sequence
from dataclasses import replace

from sandarbha.errors import UserError
from sandarbha.legal.datasets.labelled import Document, read_labelled, unify_label_spellings
from sandarbha.legal.training.recipe import Data, LegalRecipe
from sandarbha.text.splits import SPLITS, stable_key

Splits = dict[str, list[Document]]

_SENTENCE_SHARES = (0.75, 0.85)  # where train and dev end (the thesis's 5.5)
_DEV_EVERY = 8


def _by_document(documents: Sequence[Document], data: Data, wants_dev: bool) -> Splits:
    """Fold k is each document whose place in name order is k modulo the number of folds."""
    names = sorted({own.name for own in documents})
    if data.split == "documents" and len(names) < data.folds:
        raise UserError(f"{data.folds} folds need as many documents, but there are {len(names)}. Lower data.folds.")
    places = dict.fromkeys(names[data.fold :: data.folds] if data.split == "documents" else (), "test")
    rest = [name for name in names if name not in places]
    places |= dict.fromkeys(rest[1::_DEV_EVERY] if wants_dev and len(rest) > 2 else (), "dev")
    return {split: [own for own in documents if places.get(own.name, "train") == split] for split in SPLITS}


def _by_sentence(documents: Sequence[Document], seed: int) -> Splits:
    """Each split has every sentence as context, but only its own labels."""
    keys = {(own.name, place) for own in documents for place, label in enumerate(own.labels) if label}
    ranked = sorted(keys, key=lambda key: stable_key(str(seed), key[0], str(key[1])))
    places = {key: SPLITS[sum(n >= end * len(keys) for end in _SENTENCE_SHARES)] for n, key in enumerate(ranked)}

    def only(split: str, own: Document) -> Document:
        return replace(
            own, labels=[label if places.get((own.name, n)) == split else None for n, label in enumerate(own.labels)]
        )

    return {split: [only(split, own) for own in documents] for split in SPLITS}


def read_splits(recipe: LegalRecipe) -> Splits:
    data = recipe.data
    given = {split: read_labelled(getattr(data, split) or ()) for split in SPLITS}
    if lacking := set(recipe.languages) - {own.language for own in given["train"]}:
        raise UserError(
            f"data.train has no documents in {', '.join(sorted(lacking))}. Make them with `legal translate`."
        )
    marked = [
        (split, own)
        for split, each in given.items()
        for own in each
        if own.language in (recipe.languages or [own.language])
    ]
    spelt = unify_label_spellings([own for _, own in marked])
    given = {split: [own for (its, _), own in zip(marked, spelt, strict=True) if its == split] for split in SPLITS}
    held_out = {own.name for own in (*given["dev"], *given["test"])}
    train = [own for own in given["train"] if own.name not in held_out]
    made = (
        _by_sentence(train, data.fold)
        if data.split == "sentences"
        else _by_document(train, data, recipe.is_neural and not data.dev)
    )
    splits = {
        split: [own for own in (split != "train" and given[split]) or made[split] if any(own.labels)]
        for split in SPLITS
    }
    if len(trained_labels(splits)) < 2:
        raise UserError("The training documents have fewer than two labels. Check the Label column, and the splits.")
    return splits


def trained_labels(splits: Splits) -> list[str]:
    return sorted({label for own in splits["train"] for label in own.labels if label})
