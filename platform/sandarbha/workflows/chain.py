"""From PDFs to a corpus, a sweep over it, and the winners' scores. A finished stage is skipped."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from sandarbha.corpus import Settings, build_corpus, plan_build
from sandarbha.errors import UserError
from sandarbha.files.configs import read_config, recipe_file, with_values
from sandarbha.files.location import Location, digest
from sandarbha.runtime.cluster import ray_session
from sandarbha.runtime.stages import Stages
from sandarbha.translation import Score
from sandarbha.translation.comparison import Comparison
from sandarbha.workflows.tune import read_sweep, tune

log = logging.getLogger(__name__)


def _once(file: Location, key: str, stage: Callable[[], Any]) -> Any:
    if file.is_file() and (done := file.read_json())["key"] == key:
        log.info("The %s is finished, so it is skipped.", file.name.removesuffix(".json"))
        return done["result"]
    file.write_json({"key": key, "result": (result := stage())})
    return result


def _corpus(inputs: Sequence[str], out: Location, settings: Settings) -> dict[str, Any]:
    """One bad file among thousands stops nothing. It is named, and is in the report."""
    corpus = build_corpus(inputs, out.uri, settings)
    for problem in corpus.problems:
        log.warning("%s", problem)
    return {name: corpus.manifest[name] for name in ("counts", "shards")}


def _scores(winner: tuple[str, Location]) -> list[dict[str, Any]]:
    direction, model = winner
    comparison, (source, target) = Comparison([model.uri]), direction.split("-")
    return [asdict(own) for own in comparison.run(comparison.segments(sources=[source], targets=[target]))]


def run_chain(
    inputs: Sequence[str], out: Location, config: str, overrides: Sequence[str], settings: Settings
) -> list[Score]:
    """Returns the scores of each direction's best model."""
    corpus, tree = out / "corpus", read_config(file := recipe_file(config), overrides)
    recipes = read_sweep(with_values(tree, {"data.train": corpus.uri, "output": out.uri}), file)[1].values()
    if any(own[-1].task != "translation" for own in recipes):  # a mistake shows before the build, not after it
        raise UserError(f"{file}: does not train translators.")
    files = [own for issue in plan_build(inputs).issues for edition in issue.editions for own in edition.files]
    with ray_session():
        key = digest([(str(own), own.size(), own.modified()) for own in files], settings)
        built = _once(out / "corpus.json", key, partial(_corpus, inputs, corpus, settings))
        # Other data or another recipe is another run, which would be refused in the same folder.
        sweep = out / "sweeps" / (key := digest(built["shards"], tree))[:8]
        places = [f"data.train={json.dumps(corpus.uri)}", f"output={json.dumps(sweep.uri)}"]
        trials = _once(out / "sweep.json", key, lambda: list(map(asdict, tune(config, [*overrides, *places]))))
        best = {own["group"]: own["folder"].removeprefix(f"{sweep}/") for own in trials if own["state"] == "best"}
        if not best:
            raise UserError(f"No trial finished with a dev score. See {out / 'sweep.json'}.")
        winners = [(direction, sweep / folder) for direction, folder in best.items()]
        evaluate = partial(Stages.fitted().map_with_model, "Evaluating", lambda: _scores, winners)
        return [Score(**own) for each in _once(out / "evaluation.json", key, evaluate) for own in each]
