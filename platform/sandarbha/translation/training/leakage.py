"""Find test rows that are nearly the same as training rows, and so would flatter a model (thesis 4.3.3.3).

Rows are compared by the cosine between sentence embeddings of their first texts, which are English if they have it.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from sandarbha.files.location import Location
from sandarbha.files.result_folders import read_parquet
from sandarbha.models.encoder import Encoder, Precision, choose_precision
from sandarbha.models.hub import ModelRef, find_model
from sandarbha.runtime.stages import StageRunner

NEAR_COSINE = 0.8  # above this, two texts count as near-duplicates

Matches = dict[int, tuple[float, str]]  # by a test row's index: the highest cosine, and that training text


def _first_texts(chunk: Location, split: str) -> list[str]:
    return [row["first"] for row in read_parquet(chunk).select(["split", "first"]).to_pylist() if row["split"] == split]


def _load_matcher(model: ModelRef, precision: Precision, tests: Location) -> Callable[[Location], Matches]:
    """Embed the test rows once, and return a function that finds their near-duplicates in one chunk of rows."""
    encoder = Encoder(model.on_this_node(), precision)
    test_vectors = encoder.encode(_first_texts(tests, "test"))[0]

    def match(chunk: Location) -> Matches:
        if not (train_texts := list(dict.fromkeys(_first_texts(chunk, "train")))):
            return {}
        cosines = test_vectors @ encoder.encode(train_texts)[0].T
        near_rows = np.flatnonzero(cosines.max(axis=1) > NEAR_COSINE)
        return {int(row): (float(cosines[row].max()), train_texts[cosines[row].argmax()]) for row in near_rows}

    return match


def find_near_duplicates(stages: StageRunner, model_name: str, tests: Location, chunks: Sequence[Location]) -> Matches:
    """Match the rows of `tests` against the training rows of `chunks`. All are Parquet files that `prepare` wrote."""
    model = find_model(model_name)
    load = partial(_load_matcher, model, choose_precision(model, gpu=stages.gpus > 0), tests)
    nearest: Matches = {}
    for matches in stages.map_with_model("Comparing test rows", load, chunks):
        nearest |= {row: max(match, nearest.get(row, match)) for row, match in matches.items()}
    return dict(sorted(nearest.items()))
