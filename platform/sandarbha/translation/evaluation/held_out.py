"""Finding the rows to test on, and translating them."""

import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from sandarbha.errors import UserError
from sandarbha.evaluation.ratings import sample_across_lengths
from sandarbha.files.location import Location
from sandarbha.files.parallel import ParallelRow, read_parallel
from sandarbha.models.hub import trained_manifest
from sandarbha.text.languages import get_direction, get_language
from sandarbha.training.state import RunFolder
from sandarbha.translation.inference.translator import Translator
from sandarbha.translation.training.prepare import TEST_ROWS

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Segments:
    direction: str
    sources: list[str]
    references: list[str]

    @classmethod
    def of(cls, rows: Sequence[ParallelRow], direction: str) -> "Segments":
        source, target = (language.code for language in get_direction(direction))
        both = [row.texts for row in rows if source in row.texts and target in row.texts]
        return cls(direction, [texts[source] for texts in both], [texts[target] for texts in both])

    def translated_by(self, translator: Translator, name: str) -> list[str]:
        translations = translator.translate(self.sources)
        if flagged := sum(bool(own.flags) for own in translations):
            log.warning("%s, %s: %d of %d translations were flagged.", name, self.direction, flagged, len(translations))
        return [own.text for own in translations]

    def rating_rows(self, hypotheses: Sequence[str], size: int) -> Iterator[tuple[str, str, str, str]]:
        chance, lengths = random.Random(0), dict(enumerate(map(len, self.sources)))
        chosen = sorted(sample_across_lengths(lengths, min(size, len(lengths)), chance))
        chance.shuffle(chosen)
        return ((str(row + 1), self.direction, self.sources[row], hypotheses[row]) for row in chosen)


def trained_among(models: Sequence[str]) -> dict[str, dict[str, Any]]:
    """The manifests of those that Sandarbha trained."""
    folders = [model for model in models if not model.startswith(("http://", "https://"))]
    return {model: manifest for model in folders if (manifest := trained_manifest(Location.of(model)))}


def held_out_rows(model: str) -> list[ParallelRow]:
    if not (file := RunFolder(Location.of(model)) / TEST_ROWS).is_file():
        raise UserError(f"{file}: is gone. Name the data to test on.")
    return list(read_parallel(file.uri))


def rows_to_test(data: str | None, models: Sequence[str], split: str | None) -> list[ParallelRow]:
    """Without `split`: the test rows if `data` marks any or a model was trained on it, and otherwise every row."""
    trained = trained_among(models)
    if data is None:
        if not trained or split not in (None, "test"):
            raise UserError("Name the data to test on. Only a model that Sandarbha trained has test rows of its own.")
        return held_out_rows(next(iter(trained)))
    rows = [row for row in read_parallel(data) if row.texts]
    if split is None:
        for model, manifest in trained.items():
            if str(Location.of(data)) in manifest["config"]["data"]["train"]:
                log.info("%s was trained on this data, so its own test rows are used.", model)
                return held_out_rows(model)
        split = "test" if any(row.split for row in rows) else "all"
    return [row for row in rows if split in ("all", row.split or row.hashed_split)]


def directions_to_test(sources: Sequence[str], targets: Sequence[str], models: Sequence[str]) -> list[str]:
    """Every source with every target. If either is not given, those that the trained models share."""
    ends = [[get_language(own).code for given in side for own in given.split(",")] for side in (sources, targets)]
    if all(ends):
        directions = [f"{source}-{target}" for source, target in product(*ends) if source != target]
    else:
        trained = [manifest["translator"]["directions"] for manifest in trained_among(models).values()]
        directions = [
            direction
            for direction in (trained or [[]])[0]
            if all(direction in own for own in trained)
            and all(code in side or not side for code, side in zip(direction.split("-"), ends, strict=True))
        ]
    if not directions:
        raise UserError("Name two different languages with --from and --to.")
    return list(dict.fromkeys(directions))
