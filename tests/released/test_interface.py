import re

import pytest

from kinesic.agents.tools import TOOLS
from released.surface import PAGE, PYTHON, commands, current, recorded, routes
from support.data import ROOT


@pytest.fixture(scope="module")
def now():
    return current()


def facts(surface):
    return {(subject, term) for subject, terms in surface.items() for term in ["", *terms]}


def test_nothing_that_was_released_is_lost(now):
    assert facts(recorded()) - facts(now) == set()


def test_what_is_new_is_optional_and_recorded(now):
    before = recorded()
    new = facts(now) - facts(before)
    assert {
        (subject, term) for subject, term in new if subject in before and term[-1] != "?"
    } == set()
    assert new == set(), "Run tests/released/surface.py, if these are meant to be public."


def listed(kind):
    rows = PAGE.partition("| kind |")[2].splitlines()
    row = next(line for line in rows if re.match(rf"\| \W?{kind}[`\] ]", line))
    return set(re.findall("`(.*?)`", row.split("|")[2]))


def test_the_page_names_every_command_tool_route_and_variable():
    named = {f"{program} {name}" for program in ("kinesic", "evals") for name in listed(program)}
    assert named == dict(commands()).keys()
    assert listed("tools") == TOOLS.keys()
    assert listed("routes") == dict(routes()).keys()
    folders = [path.parent for path in ROOT.glob("*/__init__.py")]
    source = "".join(path.read_text("utf-8") for f in folders for path in f.rglob("*.py"))
    assert listed("variables") == set(re.findall(r"KINESIC_[A-Z_]+", source))


def test_every_member_on_the_page_exists(now):
    names = re.findall(r"(?m)(?<!^\| )`\.?\w+(?:\(\))?`", PYTHON)
    assert len(names) == sum("kinesic." in name for name in now)


def test_the_manual_and_the_examples_import_only_what_is_public(now):
    pages = [*(ROOT / "docs").glob("*.md"), *(ROOT / "examples").glob("*.py")]
    text = "".join(page.read_text("utf-8") for page in pages)
    imports = re.findall(r"^from (kinesic\S*) import (.*)", text, re.MULTILINE)
    used = {f"{module}.{name}" for module, names in imports for name in names.split(", ")}
    assert used and used - now.keys() == set()
