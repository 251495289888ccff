"""Compare translators, and files of translations, on the same segments: the work of `evaluate translation`."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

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


def _read_hypotheses(file: str, count: int) -> list[str]:
    """Read a file of translations, one a line, dropping any lines after the first `count` if they are all blank."""
    lines = read_lines(Location.of(file))
    return lines if any(lines[count:]) else lines[:count]


@dataclass(frozen=True)
class Comparison:
    """The systems to compare, and how. The baseline is the first file of translations, or else the first model."""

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
        """Read a test set for each direction from the languages `sources` to the languages `targets`.

        It comes from the files of lines `reference` and `source`, or else from a `split` of the parallel text `data`,
        or else from a trained model's held-out rows.
        """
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
        if empty := [test.direction for test in tests if not test.references]:
            raise UserError(f"There are no test rows for {empty[0]}. Name other data, or another --split.")
        return tests

    def run(self, tests: Sequence[Segments], sheet: str | None = None, sheet_size: int = 50) -> list[Score]:
        """Translate each test set with each model, and score all the systems.

        With `sheet`, also write a CSV on which people can rate `sheet_size` of the last system's translations in each.
        """
        if sheet:
            refuse_existing_sheet(Location.of(sheet))
            if not tests[0].sources:
                raise UserError("Raters need the source. Give it with --source.")
        # Every metric and model is opened first, so that a mistake in one shows before the slow work.
        scorers = [Scorer(test.direction, test.references, test.sources or None, self.metrics) for test in tests]
        open_model = partial(Translator, beam=self.beam, precision=self.precision, device=self.device)
        translators = [[open_model(model, *test.direction.split("-")) for model in self.models] for test in tests]
        scores, sheet_rows = [], []
        for test, scorer, test_translators in zip(tests, scorers, translators, strict=True):
            count = len(test.references)
            systems = {without_credentials(file): _read_hypotheses(file, count) for file in self.hypothesis_files}
            for model, translator in zip(map(without_credentials, self.models), test_translators, strict=True):
                log.info("Translating %d %s segments with %s.", len(test.sources), test.direction, model)
                systems[model] = test.translate(translator, model)
            scores += scorer.score(systems)
            sheet_rows += list(test.rating_rows(list(systems.values())[-1], sheet_size)) if sheet else []
        if sheet:
            write_sheet(Location.of(sheet), sheet_rows)
        return scores
