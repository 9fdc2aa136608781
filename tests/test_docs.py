"""The manual's links lead somewhere, and the examples on its core pages run."""

import json
import re
import shlex

import pytest

from kinesic.agents.tools import TOOLS
from kinesic.motion import parse
from kinesic.motion.library import Library
from kinesic.prompts import render_part
from support.data import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(name), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(<?(?!https?:|#)([^)>#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", ["scoring", "agents", "gestures", "npcs"])
def test_commands_and_python_examples_run(kinesic, name):
    commands = [line for block in blocks(name, "sh") for line in block.splitlines()]
    assert commands or blocks(name, "python")
    for command in commands:
        assert kinesic(*shlex.split(command)[1:])[0] == 0, command
    for code in blocks(name, "python"):
        exec(code, {})


def test_clips_and_gestures_are_valid(tmp_path):
    assert [parse(clip).valid for clip in blocks("formats", "json")] == [True] * 4
    (tmp_path / "secret.json").write_text(json.dumps(json.loads(blocks("gestures", "json")[0])))
    assert Library([tmp_path])["secret"].perform().valid


def test_lists_are_those_of_the_code():
    assert blocks("scoring", "text")[0].strip() in render_part("expectations")
    assert [name for name in TOOLS if f"`{name}`" not in text_of("agents")] == []
    assert [g.name for g in Library([]) if f"gallery/{g.name}.png" not in text_of("gallery")] == []
