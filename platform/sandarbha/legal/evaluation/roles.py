"""Scoring one labelling of sentences against another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sandarbha.errors import UserError
from sandarbha.legal.datasets.labelled import Document
from sandarbha.text.normalisation import match_key


@dataclass(frozen=True)
class RoleScores:
    sentences: int
    accuracy: float
    macro_f1: float  # over the labels that either side uses
    weighted_f1: float
    kappa: float  # Cohen's
    by_label: dict[str, dict[str, float]]  # precision, recall, f1 and support
    confusion: list[list[int]]  # a row for each gold label, in the order of `by_label`

    def headline(self) -> dict[str, float]:
        return {"accuracy": self.accuracy, "macro_f1": self.macro_f1, "weighted_f1": self.weighted_f1}


def score_roles(gold: Sequence[str], given: Sequence[str]) -> RoleScores:
    if not gold:
        raise UserError("There are no labelled sentences to score.")
    places = {label: place for place, label in enumerate(sorted({*gold, *given}))}
    confusion = np.zeros((len(places),) * 2, int)
    np.add.at(confusion, ([places[own] for own in gold], [places[own] for own in given]), 1)
    right, support, chosen = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    f1, accuracy, by_chance = 2 * right / (support + chosen), right.sum() / len(gold), support @ chosen / len(gold) ** 2
    columns = {
        "precision": right / np.maximum(chosen, 1),
        "recall": right / np.maximum(support, 1),
        "f1": f1,
        "support": support,
    }
    by_label = {label: {name: own[place].item() for name, own in columns.items()} for label, place in places.items()}
    kappa = (accuracy - by_chance) / (1 - by_chance) if by_chance < 1 else 1
    macro, weighted = float(f1.mean()), float(f1 @ support / len(gold))
    return RoleScores(len(gold), float(accuracy), macro, weighted, float(kappa), by_label, confusion.tolist())


def gold_and_given(
    documents: Sequence[Document], label: Callable[[Document], Sequence[str | None]]
) -> tuple[list[str], list[str]]:
    """Of the sentences that have both."""
    each = (zip(own.labels, label(own), strict=True) for own in documents)
    pairs = [(gold, given) for own in each for gold, given in own if gold and given]
    return [gold for gold, _ in pairs], [given for _, given in pairs]


def compare_labellings(first: Sequence[Document], second: Sequence[Document]) -> RoleScores:
    """Documents go together by name, or as the only one on each side."""
    others = {(own.name, own.language): own for own in second}

    def other_labels(own: Document) -> list[str | None]:
        other = second[0] if len(first) == len(second) == 1 else others.get((own.name, own.language))
        if other is None or list(map(match_key, own.sentences)) != list(map(match_key, other.sentences)):
            raise UserError(f"The second labelling lacks {own.name!r}, or has other sentences in it. They must match.")
        return other.labels

    return score_roles(*gold_and_given(first, other_labels))
