"""Drawing rows for people to rate."""

import os
import random
from typing import Any

from sandarbha.corpus.dataset.tables import Corpus
from sandarbha.errors import UserError
from sandarbha.evaluation.ratings import sample_across_lengths, write_sheet
from sandarbha.files.location import Location


def draw_sample(corpus: Corpus, out: str | os.PathLike[str], size: int | None = None, seed: int = 0) -> int:
    """Write a sheet that pairs each group's first language with each other one. Returns the number of groups drawn.

    The groups, 5% of them by default, are spread evenly over the lengths.
    """

    def texts(row: dict[str, Any]) -> list[tuple[str, str]]:
        return [(code, row[code]) for code in corpus.languages if row[code]]

    lengths = {
        index: len(texts(row)[0][1])
        for index, row in enumerate(corpus.rows())
        if row["kind"] != "heading" and not row["duplicate_of"]
    }
    size = max(1, round(0.05 * len(lengths))) if size is None else size
    if not 0 < size <= len(lengths):
        raise UserError(f"A sample of {size} cannot be drawn from the {len(lengths)} groups that can be rated.")
    chance = random.Random(seed)
    chosen = sample_across_lengths(lengths, size, chance)
    rows = [row for index, row in enumerate(corpus.rows()) if index in chosen]
    chance.shuffle(rows)
    pairs = []
    for row in rows:
        (pivot, target), *others = texts(row)
        pairs += [(row["id"], f"{code}-{pivot}", source, target) for code, source in others]
    pairs.sort(key=lambda pair: pair[1])
    write_sheet(Location.of(out), pairs)
    return size
