"""Comparing translators, and files of translations, on the same segments."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field

from sandarbha.errors import UserError
from sandarbha.evaluation.ratings import refuse_existing_sheet, write_sheet
from sandarbha.files.lines import read_lines, read_parallel_lines
from sandarbha.files.location import Location, without_credentials
from sandarbha.models.translators.engine import Device, Precision
from sandarbha.translation.evaluation.held_out import Segments, directions_to_test, rows_to_test
from sandarbha.translation.evaluation.metrics import Metrics
from sandarbha.translation.evaluation.scorer import Score, Scorer
from sandarbha.translation.inference.translator import Translator

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Comparison:
    models: Sequence[str]
    hypothesis_files: Sequence[str] = ()
    metrics: Metrics = field(default_factory=Metrics)
    beam: int = 4
    precision: Precision = "auto"
    device: Device = "auto"

    def segments(
        self,
        data: str | None = None,
        reference: str | None = None,
        source: str | None = None,
        sources: Sequence[str] = (),
        targets: Sequence[str] = (),
        split: str | None = None,
    ) -> list[Segments]:
        if not (self.models or self.hypothesis_files):
            raise UserError("Name what to score, with --model or --hypothesis.")
        directions = directions_to_test(sources, targets, self.models)
        if (reference or self.hypothesis_files) and len(directions) > 1:
            raise UserError("Files of lines hold one direction. Give one language each for --from and --to.")
        if reference:
            if self.models and not source:
                raise UserError("A model needs something to translate. Give it with --source.")
            files = [reference, *([source] if source else []), *self.hypothesis_files]
            references, *others = read_parallel_lines([Location.of(file) for file in files])
            return [Segments(directions[0], others[0] if source else [], references)]
        rows = rows_to_test(data, self.models, split)
        tests = [Segments.of(rows, direction) for direction in directions]
        if empty := [own.direction for own in tests if not own.references]:
            raise UserError(f"There are no test rows for {empty[0]}. Name other data, or another --split.")
        return tests

    def run(self, tests: Sequence[Segments], sheet: str | None = None, sheet_size: int = 50) -> list[Score]:
        if sheet:
            refuse_existing_sheet(Location.of(sheet))
            if not tests[0].sources:
                raise UserError("Raters need the source. Give it with --source.")
        scorers = [Scorer(own.direction, own.references, own.sources or None, self.metrics) for own in tests]
        translators = [
            [
                Translator(
                    model, *own.direction.split("-"), beam=self.beam, precision=self.precision, device=self.device
                )
                for model in self.models
            ]
            for own in tests
        ]
        scores, rated = [], []
        for own, scorer, opened in zip(tests, scorers, translators, strict=True):
            systems = {}
            for file in self.hypothesis_files:
                lines = read_lines(Location.of(file))
                systems[without_credentials(file)] = (
                    lines if any(lines[len(own.references) :]) else lines[: len(own.references)]
                )
            for model, translator in zip(map(without_credentials, self.models), opened, strict=True):
                log.info("Translating %d %s segments with %s.", len(own.sources), own.direction, model)
                systems[model] = own.translated_by(translator, model)
            scores += scorer.score(systems)
            rated += list(own.rating_rows(list(systems.values())[-1], sheet_size)) if sheet else []
        if sheet:
            write_sheet(Location.of(sheet), rated)
        return scores
