"""From a config to checked experiments: its task by name, and the stages that it comes after."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Protocol

from sandarbha.errors import UserError, require_extra
from sandarbha.files.configs import ConfigTree, validate_config
from sandarbha.files.location import Location, config_without_credentials, without_credentials
from sandarbha.legal.training.experiment import LegalExperiment
from sandarbha.legal.training.pretraining import PretrainingExperiment, PretrainingRecipe
from sandarbha.legal.training.recipe import LegalRecipe
from sandarbha.models.hub import ModelRef
from sandarbha.retrieval.training.experiment import RetrievalExperiment
from sandarbha.retrieval.training.recipe import RetrievalRecipe
from sandarbha.runtime.stages import StageRunner
from sandarbha.training.run import RunIdentity
from sandarbha.training.settings import RESUMABLE_KEYS, Recipe
from sandarbha.training.task import StepFreeTask, Task
from sandarbha.translation.training.experiment import TranslationExperiment
from sandarbha.translation.training.recipe import TranslationRecipe
from sandarbha.workflows.search import open_translator


class Experiment(Protocol):
    """A recipe whose model and data have been checked. It trains one model for each of its parts."""

    @property
    def recipe(self) -> Recipe: ...

    @property
    def hashes(self) -> dict[str, str]: ...

    def parts(self) -> dict[str, list[str]]:
        """Each one's groups, by its name."""

    def tasks(self, base: ModelRef, stages: StageRunner, work: Location) -> Mapping[str, Task | StepFreeTask]: ...

    def check_test(self) -> None:
        """Fetch what `test` needs, so that a sweep does not fail at its very end."""

    def test(self, model: Location, group: str, work: Location) -> Callable[[], dict[str, float]]:
        """What a worker calls to score the model on its test rows."""


_TASKS: dict[str, tuple[type[Recipe], Any]] = {
    "translation": (TranslationRecipe, TranslationExperiment.check),
    "retrieval": (RetrievalRecipe, partial(RetrievalExperiment.check, open_=partial(open_translator, threads=1))),
    "legal": (LegalRecipe, LegalExperiment.check),
    "legal-pretraining": (PretrainingRecipe, PretrainingExperiment.check),
}


def read_stages(tree: ConfigTree, where: Location, prefix: str = "") -> list[Recipe]:
    """The recipes of a chain, first stage first. A stage with `after` starts from that stage's output."""
    own, earlier = dict(tree), []
    if (after := own.pop("after", None)) is not None:
        if not isinstance(after, dict):
            raise UserError(f"{where}: write `{prefix}after` as a recipe, such as {{extends: first-stage.yaml}}.")
        if own.get("model") is None:  # naming a model skips the earlier stages
            earlier = read_stages(after, where, f"{prefix}after.")
            own["model"] = earlier[-1].output
    if (task := str(own.get("task")).lower()) not in _TASKS:
        raise UserError(f"{where}: {prefix}task is {own.get('task')!r}. Use one of: {', '.join(_TASKS)}.")
    recipe = validate_config(_TASKS[task][0], own | {"task": task}, where, prefix)
    if Location.of(recipe.output) == Location.of(recipe.model):
        raise UserError(f"{where}: {prefix}output is the model that it starts from. Give another folder.")
    return [*earlier, recipe]


class RecipeChecker:
    """Remembers what it has checked, so that a sweep's trials read their data once."""

    def __init__(self) -> None:
        require_extra("train")
        self._checked: list[Experiment] = []

    def check(self, recipes: Sequence[Recipe]) -> list[Experiment]:
        first, experiments = recipes[0].base_model(), []
        for recipe in recipes:
            experiments.append(_TASKS[recipe.task][1](recipe, first, self._checked))
            self._checked.append(experiments[-1])
        if any(len(own.parts()) > 1 for own in experiments[:-1]):
            raise UserError("An earlier stage must train one model. Set after.strategy=multi.")
        return experiments


def run_identity(experiment: Experiment, base: ModelRef, part: str) -> RunIdentity:
    left_out: Any = {"output": True, "model": True, "test": True, "training": RESUMABLE_KEYS}
    if experiment.recipe.training.max_epochs is None:  # runs from before this key keep their checkpoints' name
        left_out["training"] = {*RESUMABLE_KEYS, "max_epochs"}
    return {
        "config": config_without_credentials(experiment.recipe.model_dump(mode="json", exclude=left_out)),
        "part": part,
        "inputs": experiment.hashes,
        "base": {"name": without_credentials(base.uri) or base.name, "revision": base.revision},
    }
