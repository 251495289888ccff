"""What a release made public stays: names, arguments, defaults, flags, config keys and routes. More may be added."""

import json
import re
from pathlib import Path

import pytest

from tests.released.public_names import PARTS, REQUIRED

RELEASED = json.loads(Path(__file__).with_name("public_names.json").read_text())


def owner(name):
    """The function, command, section or request that has this argument or key."""
    return re.sub(r"(\(\w+\)|\.\w+| argument \d+| \S+)$", "", name)


def breaking_changes(released, current):
    changes = [f"{name}: is gone" for name in released if name not in current]
    owners = {*released, *map(owner, released)}
    for name, value in current.items():
        if name in released and value != released[name]:
            changes.append(f"{name}: was {released[name]}, and is {value}")
        elif name not in released and REQUIRED in json.dumps(value) and owner(name) in owners:
            changes.append(f"{name}: is new, and is required")
    return changes


@pytest.mark.parametrize("part", PARTS)
def test_nothing_released_is_removed_or_changed(part, private_cache):
    assert breaking_changes(RELEASED[part], dict(PARTS[part]())) == []


def test_only_optional_additions_are_allowed():
    released = {"run": "callable", "run(top)": ["keyword-only", 10]}
    optional = {"run(fast)": ["keyword-only", False], "walk": "callable", "walk(way)": ["keyword-only", REQUIRED]}
    assert breaking_changes(released, released | optional) == []
    assert breaking_changes(released, {"run": "callable", "run(best)": ["keyword-only", 10]}) == ["run(top): is gone"]
    assert breaking_changes(released, released | {"run(top)": ["keyword-only", 5]}) == [
        "run(top): was ['keyword-only', 10], and is ['keyword-only', 5]"
    ]
    assert breaking_changes(released, released | {"run(way)": ["keyword-only", REQUIRED]}) == [
        "run(way): is new, and is required"
    ]
