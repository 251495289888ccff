"""The recipes that ship in configs/retrieval."""

import pytest

from sandarbha.files.configs import read_config
from sandarbha.files.location import Location
from sandarbha.training.sweep import Sweep
from sandarbha.workflows.recipes import read_stages
from tests.support import ROOT

CONFIGS = ROOT / "configs" / "retrieval"


def trials(file):
    tree = read_config(Location.of(file))
    configs = Sweep(**tree.pop("sweep")).configs(tree) if "sweep" in tree else {"": tree}
    return {label: read_stages(config, Location.of(file))[-1] for label, config in configs.items()}


@pytest.mark.parametrize("name", sorted(file.stem for file in CONFIGS.glob("*.yaml") if file.stem != "anveshana"))
def test_every_recipe_is_valid(name):
    assert {recipe.output for recipe in trials(CONFIGS / f"{name}.yaml").values()} == {f"models/{name}"}


def test_table_6_has_a_recipe_and_a_published_score_for_each_row():
    rows = trials(file := CONFIGS / "table-6.yaml")
    assert len(rows) == 17 and rows.keys() == read_config(Location.of(file))["sweep"]["published"].keys()
    routes = {"qt": "query", "dt": "document", "dr": "direct"}
    assert all(
        recipe.zero_shot if name[0] == "z" else recipe.route == routes[name[:2]] for name, recipe in rows.items()
    )
