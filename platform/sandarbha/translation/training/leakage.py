"""Test rows that are nearly training rows (thesis 4.3.3.3)."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from sandarbha.files.location import Location
from sandarbha.files.result_folders import read_parquet
from sandarbha.models.encoder import Encoder, Precision, choose_precision
from sandarbha.models.hub import ModelRef, find_model
from sandarbha.runtime.stages import StageRunner

NEAR_COSINE = 0.8

Match = tuple[float, str]  # the cosine, and the training text


def _first_texts(chunk: Location, split: str) -> list[str]:
    return [row["first"] for row in read_parquet(chunk).select(["split", "first"]).to_pylist() if row["split"] == split]


def _comparer(model: ModelRef, precision: Precision, tests: Location) -> Callable[[Location], dict[int, Match]]:
    encoder, texts = Encoder(model.on_this_node(), precision), _first_texts(tests, "test")
    vectors = encoder.encode(texts)[0]

    def compare(chunk: Location) -> dict[int, Match]:
        if not (trained := list(dict.fromkeys(_first_texts(chunk, "train")))):
            return {}
        cosines = vectors @ encoder.encode(trained)[0].T
        near = np.flatnonzero(cosines.max(axis=1) > NEAR_COSINE)
        return {int(row): (float(cosines[row].max()), trained[cosines[row].argmax()]) for row in near}

    return compare


def near_duplicates(stages: StageRunner, name: str, tests: Location, chunks: Sequence[Location]) -> dict[int, Match]:
    """By the row's place in `tests`. Rows are compared by their first text, which is English if they have it."""
    model = find_model(name)
    load = partial(_comparer, model, choose_precision(model, gpu=stages.gpus > 0), tests)
    nearest: dict[int, Match] = {}
    for found in stages.map_with_model("Comparing test rows", load, chunks):
        for row, match in found.items():
            nearest[row] = max(match, nearest.get(row, match))
    return dict(sorted(nearest.items()))
