"""Sheets on which people rate pairs of texts from 0 to 5, and the table of their ratings."""

import os
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sandarbha.errors import UserError
from sandarbha.evaluation.spread import Spread
from sandarbha.files.location import Location
from sandarbha.files.tables import csv_bytes, csv_header, read_table

TOP_RATING = 5


@dataclass
class Ratings:
    normalised: Spread = field(default_factory=Spread)  # 0 to 1
    given: Spread = field(default_factory=Spread)  # 0 to 5
    unrated: int = 0


def sample_across_lengths(lengths: Mapping[int, int], size: int, chance: random.Random) -> set[int]:
    """Keys are ranked by length and cut into `size` equal ranges, and one comes from each."""
    ranked = sorted(lengths, key=lengths.__getitem__)
    return {chance.choice(ranked[n * len(ranked) // size : (n + 1) * len(ranked) // size]) for n in range(size)}


def refuse_existing_sheet(file: Location) -> None:
    if file.is_file():
        raise UserError(f"{file}: exists, and may hold someone's ratings. Name a new file.")


def write_sheet(file: Location, rows: Iterable[tuple[str, str, str, str]]) -> None:
    """Each row is an id, a pair of languages, and the two texts."""
    refuse_existing_sheet(file)
    file.write(
        csv_header(["id", "pair", "source", "target", "rating", "rater"]) + csv_bytes((*r, "", "") for r in rows)
    )


def _rating(file: Location, number: int, cell: str) -> float:
    try:
        if 0 <= (rating := float(cell.replace(",", "."))) <= TOP_RATING:
            return rating
    except ValueError:
        pass
    raise UserError(f"{file}, row {number}: the rating {cell!r} is not a number from 0 to {TOP_RATING}.")


def read_ratings(sheets: Sequence[str | os.PathLike[str]]) -> dict[str, Ratings]:
    """The thesis's table 3.4, by pair of languages. Each rater's lowest rating becomes 0 and their highest 1."""
    table: dict[str, Ratings] = defaultdict(Ratings)
    by_rater: dict[object, list[tuple[str, float]]] = defaultdict(list)
    for file in map(Location.of, sheets):
        for row in read_table(file, {"pair", "rating"}.issubset, "pair and rating"):
            if not (pair := row["pair"].lower()):
                raise UserError(f"{file}, row {row.number}: has no pair of languages. Fill it in, or remove the row.")
            if row["rating"]:
                by_rater[row["rater"].casefold() or file].append((pair, _rating(file, row.number, row["rating"])))
            else:
                table[pair].unrated += 1
    if not by_rater:
        raise UserError(f"{', '.join(map(str, sheets))}: no row has a rating. Fill in the rating column from 0 to 5.")
    for rated in by_rater.values():
        low, high = min(rating for _, rating in rated), max(rating for _, rating in rated)
        if low == high:  # one rating throughout shows no range of the rater's own
            low, high = 0, TOP_RATING
        for pair, rating in rated:
            table[pair].given.add(rating)
            table[pair].normalised.add((rating - low) / (high - low))
    return dict(sorted(table.items()))
