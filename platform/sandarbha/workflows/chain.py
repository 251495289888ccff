"""From PDFs to a corpus, a sweep over it, and the winners' scores. A finished stage is skipped."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any, cast

from sandarbha.corpus import Corpus, Settings, build_corpus, plan_build
from sandarbha.corpus.build.editions import READER_VERSION
from sandarbha.corpus.build.stages import ALIGNER_VERSION
from sandarbha.corpus.dataset.corrections import CORRECTIONS_FILE
from sandarbha.errors import UserError, require_extra
from sandarbha.files.configs import ConfigTree, read_config, recipe_file, with_dotted_values
from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.files.result_folders import MANIFEST
from sandarbha.models.seq2seq.checkpoint import open_checkpoint
from sandarbha.runtime.cluster import ray_session
from sandarbha.runtime.nodes import fit_resources, require_shared_paths
from sandarbha.runtime.stages import StageRunner
from sandarbha.training.settings import RESUMABLE_KEYS, Recipe
from sandarbha.translation import Score
from sandarbha.translation.evaluation.comparison import Comparison
from sandarbha.translation.training.recipe import TranslationRecipe
from sandarbha.workflows.recipes import RecipeChecker
from sandarbha.workflows.tune import read_sweep, tune

log = logging.getLogger(__name__)


def _once(file: Location, key: str, stage: Callable[[], Any]) -> Any:
    if file.is_file() and (done := file.read_json())["key"] == key:
        log.info("The %s is finished, so it is skipped.", file.name.removesuffix(".json"))
        return done["result"]
    file.write_json({"key": key, "result": (result := stage())})
    return result


def _corpus(inputs: Sequence[str], out: Location, settings: Settings, gpus: int | None) -> Corpus:
    """One bad file among thousands stops nothing. It is named, and the next run tries it again."""
    folder, record = out / "corpus", out / "corpus.json"
    if record.is_file() and (not (folder / MANIFEST).is_file() or Corpus.open(folder.uri).problems):
        record.delete()
    files = [own for issue in plan_build(inputs).issues for edition in issue.editions for own in edition.files]
    stamps = [(str(own), own.size(), own.modified()) for own in (*files, folder / CORRECTIONS_FILE)]
    key = digest(stamps, settings, READER_VERSION, ALIGNER_VERSION)
    _once(record, key, lambda: build_corpus(inputs, folder.uri, settings, gpus=gpus).manifest["counts"])
    for problem in (corpus := Corpus.open(folder.uri)).problems:
        log.warning("%s", problem)
    return corpus


def _scores(recipe: TranslationRecipe, winner: tuple[str, Location]) -> list[dict[str, Any]]:
    direction, model = winner
    comparison = Comparison([model.uri], metrics=recipe.test, device=recipe.training.device)
    source, target = direction.split("-")
    return [asdict(own) for own in comparison.run(comparison.segments(sources=[source], targets=[target]))]


def _checked(tree: ConfigTree, file: Location) -> list[Recipe]:
    """A trial's stages. What can be checked without the corpus is, so that a mistake shows before the build."""
    checker, trials = RecipeChecker(), list(read_sweep(tree, file)[1].values())
    require_extra("translate", "sacrebleu", "indicnlp")
    for *earlier, last in trials:
        if not isinstance(last, TranslationRecipe):
            raise UserError(f"{file}: does not train translators.")
        if earlier:
            checker.check(earlier)
        else:
            open_checkpoint(last.base_model())
    return max(trials, key=len)


def _sweep_key(corpus: Corpus, tree: ConfigTree) -> str:
    """Other data or another recipe is another run, which would be refused in the same folder."""
    fixed = {key: value for key, value in (tree.get("training") or {}).items() if key not in RESUMABLE_KEYS}
    return digest(corpus.manifest["shards"], tree | {"training": fixed})


def run_chain(
    inputs: Sequence[str], out: Location, config: str, overrides: Sequence[str], settings: Settings
) -> list[Score]:
    """Returns the scores of each direction's best model."""
    tree, data = read_config(file := recipe_file(config), overrides), (out / "corpus").uri
    stages = _checked(with_dotted_values(tree, {"data.train": data, "output": out.uri}), file)
    recipe = cast(TranslationRecipe, stages[-1])
    gpus = 0 if recipe.training.device == "cpu" else None
    with ray_session():
        for stage in stages:
            if stage.training.device == "cuda":  # CPUs are not counted yet, as nodes may join during the build
                fit_resources(None, stage.training.workers or 1)
            require_shared_paths(written=stage.output)
        sweep = out / "sweeps" / (key := _sweep_key(_corpus(inputs, out, settings, gpus), tree))[:8]
        places = [f"data.train={json.dumps(data)}", f"output={json.dumps(sweep.uri)}"]
        trials = _once(out / "sweep.json", key, lambda: list(map(asdict, tune(config, [*overrides, *places]))))
        best = {own["group"]: own["folder"].removeprefix(f"{sweep}/") for own in trials if own["state"] == "best"}
        if not best:
            raise UserError(f"No trial finished with a dev score. See {out / 'sweep.json'}.")
        winners = [(direction, sweep / folder) for direction, folder in best.items()]
        scorer = partial(_scores, recipe)
        evaluate = partial(StageRunner.for_cluster(gpus=gpus).map_with_model, "Evaluating", lambda: scorer, winners)
        return [Score(**own) for each in _once(out / "evaluation.json", key, evaluate) for own in each]
