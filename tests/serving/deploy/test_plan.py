"""Which deployments a config gets."""

import pytest

from sandarbha import UserError
from sandarbha.serving.deploy.plan import plan_deployments


def test_only_the_configured_graphs_are_planned_and_mistakes_come_first(served_folder):
    assert list(plan_deployments({"index": str(served_folder / "index")}, "args").deployments) == ["index"]
    assert list(plan_deployments({"facts": True}, "args").deployments) == ["reader"]
    for args, cause in (
        ({}, "nothing to serve"),
        ({"labeller": str(served_folder / "marian")}, "not a labeller"),
        ({"translators": [{"model": str(served_folder / "marian"), "directions": "ta-en"}]}, "not ta-en"),
        ({"index": {"model": str(served_folder / "index"), "translator": str(served_folder / "marian")}}, "not sa-en"),
    ):
        with pytest.raises(UserError, match=cause):
            plan_deployments(args, "args")
