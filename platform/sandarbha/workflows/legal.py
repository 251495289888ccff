"""Setting up the default labeller, and scoring a recipe over folds."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import yaml

from sandarbha.errors import UserError
from sandarbha.files.configs import read_config, recipe_file, with_dotted_values
from sandarbha.files.location import Location
from sandarbha.legal.labelling.labeller import Labeller, default_labeller, open_classifier
from sandarbha.legal.training.experiment import LegalExperiment, label_documents
from sandarbha.legal.training.splits import trained_labels
from sandarbha.legal.training.task import ClassicalTask, gold_and_predicted
from sandarbha.runtime.cluster import ray_session
from sandarbha.runtime.progress import progress_bars
from sandarbha.workflows.downloads import get_data
from sandarbha.workflows.recipes import RecipeChecker, read_stages
from sandarbha.workflows.train import TrainedModel, train, train_stage


def set_up_labeller(url: str | None = None) -> TrainedModel:
    get_data("sebi", data := default_labeller().with_name("sebi"), url)
    recipe = {"task": "legal", "data": {"train": str(data)}, "output": str(default_labeller())}
    (file := data.with_name("recipe.yaml")).write_text(yaml.safe_dump(recipe))
    return train(file)[0]


def cross_validate(
    config: str | os.PathLike[str], overrides: Sequence[str], split: str, count: int
) -> Iterator[tuple[list[str], list[str]]]:
    """The gold and given labels of each of `count` folds by document, or of as many splits by sentence."""
    file, checker = recipe_file(config), RecipeChecker()
    tree = read_config(file, overrides)
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack, progress_bars() as progress:
        for fold in progress.track(range(count), description="Folds"):
            folder = Path(scratch, str(fold))
            values = {"data.split": split, "data.fold": fold, "data.folds": max(count, 2), "output": str(folder)}
            *earlier, own = checker.check(read_stages(with_dotted_values(tree, values | {"data.test": None}), file))
            if not isinstance(own, LegalExperiment):
                raise UserError(f"{file}: does not train a labeller. Use a recipe with `task: legal`.")
            if earlier or own.recipe.is_neural:
                stack.enter_context(ray_session())
                for stage in (*earlier, own):
                    train_stage(stage)
                yield label_documents(Labeller(folder), own.splits["test"])
            else:  # it takes less time than Ray does to start a worker
                folder.mkdir()
                ClassicalTask(own.recipe, own.recipe.base_model(), own.splits).fit(folder, "cpu")
                predict = open_classifier(folder, own.recipe.classifier, os.cpu_count() or 1)
                yield gold_and_predicted(own.splits["test"], predict, trained_labels(own.splits))
            Location.of(folder).delete_folder()
