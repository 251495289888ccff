"""The manual against the product: its generated page, its links, and the files and settings that it names."""

import re
import runpy

import pytest

from tests.support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*.md")])
PACKAGE = ROOT / "platform/sandarbha"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_command_reference_is_current():
    reference = runpy.run_path(ROOT / "scripts/command_reference.py")["reference"]
    assert (ROOT / "docs/reference/commands.md").read_text("utf-8") == reference() + "\n", "run `make docs`"


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@each_page
def test_the_source_files_and_recipes_named_exist(page):
    for path in re.findall(r"(?<![\w/.-])[a-z]\w*/[\w/.-]+\.(?:py|yaml)\b", page.read_text("utf-8")):
        assert (ROOT / path).is_file() or (PACKAGE / path).is_file(), path


def test_every_environment_variable_is_documented():
    source = "".join(file.read_text("utf-8") for file in PACKAGE.rglob("*.py"))
    variables = set(re.findall(r'"((?:SANDARBHA|GOOGLE|LIBRETRANSLATE)_[A-Z_]+)"', source)) - {"SANDARBHA_USER_HOME"}
    documented = set(re.findall(r"`([A-Z_]+)`", (ROOT / "docs/reference/environment.md").read_text("utf-8")))
    assert variables and variables <= documented
