"""Turn a config into checked experiments, whichever product's task it names.

- A stage is one recipe. With `after`, a recipe names an earlier stage, and starts from the model that it trains.
- An experiment is a stage whose model and data have been checked.
- A part is one of the models that an experiment trains. A translation recipe may train one for each direction.
- A group is a set of examples with its own scores, such as a direction. A part has one or more.

To add a kind of model to train:

1. Subclass `training.settings.Recipe` with its keys.
2. Write a `training.task.Task`, which gives the loop its network, loss and metric, or else a `StepFreeTask`.
3. Write an `Experiment`, which prepares the data and returns those tasks. `legal/training` has short examples.
4. List the recipe and the experiment in `_TASKS`.

A recipe's keys and values identify its run, so a new key would make every earlier run look like another. Give it a
false default, and list it in `_LATER_KEYS` or `_LATER_SECTIONS`.
"""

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
    def recipe(self) -> Recipe:
        """The validated config."""

    @property
    def hashes(self) -> dict[str, str]:
        """Hashes of the input data, by which a resumed run is known to have the same."""

    def parts(self) -> dict[str, list[str]]:
        """Return the groups of each part, by the part's name."""

    def tasks(self, base: ModelRef, stages: StageRunner, work: Location) -> Mapping[str, Task | StepFreeTask]:
        """Prepare the data under `work`, and return each part's task, which starts from the model `base`."""

    def check_test(self) -> None:
        """Fetch what `test` needs, so that a sweep does not fail at its very end."""

    def test(self, model: Location, group: str, work: Location) -> Callable[[], dict[str, float]]:
        """Return a function for a worker to call, which scores a trained model on one group's test rows."""


# By a recipe's `task`: its class, and the function that makes it an experiment. That function is given the recipe,
# the model that the first stage starts from, and the experiments checked so far, whose data it may reuse.
_TASKS: dict[str, tuple[type[Recipe], Callable[..., Experiment]]] = {
    "translation": (TranslationRecipe, TranslationExperiment.check),
    "retrieval": (RetrievalRecipe, partial(RetrievalExperiment.check, opener=partial(open_translator, threads=1))),
    "legal": (LegalRecipe, LegalExperiment.check),
    "legal-pretraining": (PretrainingRecipe, PretrainingExperiment.check),
}
# These are left out of a run's identity while unset, so that runs from before them keep their checkpoints' name.
_LATER_KEYS = (("training", "max_epochs"), ("data", "add_sentences"))
_LATER_SECTIONS = ("teacher",)


def read_stages(tree: ConfigTree, file: Location, prefix: str = "") -> list[Recipe]:
    """Validate a config, and return the recipes of its stages in the order in which they train.

    `file` and `prefix`, the dotted path to `tree` within it, are for messages.
    """
    keys, earlier = dict(tree), []
    if (after := keys.pop("after", None)) is not None:
        if not isinstance(after, dict):
            raise UserError(f"{file}: write `{prefix}after` as a recipe, such as {{extends: first-stage.yaml}}.")
        if keys.get("model") is None:  # naming a model skips the earlier stages
            earlier = read_stages(after, file, f"{prefix}after.")
            keys["model"] = earlier[-1].output
    if (task := str(keys.get("task")).lower()) not in _TASKS:
        raise UserError(f"{file}: {prefix}task is {keys.get('task')!r}. Use one of: {', '.join(_TASKS)}.")
    recipe_class, _ = _TASKS[task]
    recipe = validate_config(recipe_class, keys | {"task": task}, file, prefix)
    if Location.of(recipe.output) == Location.of(recipe.model):
        raise UserError(f"{file}: {prefix}output is the model that it starts from. Give another folder.")
    return [*earlier, recipe]


class RecipeChecker:
    """Makes experiments of recipes. It remembers them, so that a sweep's trials read their data once."""

    def __init__(self) -> None:
        require_extra("train")
        self._checked: list[Experiment] = []

    def check(self, recipes: Sequence[Recipe]) -> list[Experiment]:
        """Check the models and data of a config's stages, and return an experiment for each."""
        first_model = recipes[0].base_model()
        for recipe in recipes:
            _, make_experiment = _TASKS[recipe.task]
            self._checked.append(make_experiment(recipe, first_model, self._checked))
        experiments = self._checked[-len(recipes) :]
        if any(len(experiment.parts()) > 1 for experiment in experiments[:-1]):
            raise UserError("An earlier stage must train one model. Set after.strategy=multi.")
        return experiments


def run_identity(experiment: Experiment, base: ModelRef, part: str) -> RunIdentity:
    """Collect all that decides a part's trained weights. It is stored and hashed, so its keys and their order stay."""
    excluded: Any = {"output": True, "model": True, "test": True, "training": RESUMABLE_KEYS}
    config = experiment.recipe.model_dump(mode="json", exclude=excluded)
    for section, key in _LATER_KEYS:
        if not (config.get(section) or {}).get(key, True):
            del config[section][key]
    config = {key: value for key, value in config.items() if value or key not in _LATER_SECTIONS}
    return {
        "config": config_without_credentials(config),
        "part": part,
        "inputs": experiment.hashes,
        "base": {"name": without_credentials(base.uri) or base.name, "revision": base.revision},
    }
