"""The manual's links lead somewhere, and its examples work. test_commands.py runs its commands."""

import asyncio
import json
import re
import sys

import pytest
from mcp import Client, StdioServerParameters

from kinesic.agents.tools import TOOLS
from kinesic.motion import parse
from kinesic.motion.library import Library
from kinesic.prompts import render_part
from support.data import ROOT
from support.docs import PAGES, blocks, text_of
from support.sweeps import sweep, thorough

PYTHON_ELSEWHERE = {
    "contributing",
    *("evals", "transitions", "skinning"),
    *("importing", "characters", "engines", "faces"),
}
"""Pages whose Python needs the files of their commands, and is run by the same tests."""
WITH_PYTHON = [page for page in PAGES if blocks(page, "python") and page not in PYTHON_ELSEWHERE]


def headings(path):
    titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files_and_headings(page):
    for name, heading in re.findall(r"\]\(<?(?!https?:)([^)>#]*)#?([^)>]*)", text_of(page)):
        target = PAGES[page].parent / name if name else PAGES[page]
        assert target.exists() and (not heading or heading in headings(target)), (name, heading)


def test_every_page_is_in_the_readme():
    names = [path.name for path in ROOT.glob("docs/*.md")]
    assert [name for name in names if f"(docs/{name}" not in text_of("README")] == []


def test_the_benchmarks_that_the_manual_names_exist():
    named = {name for page in PAGES for name in re.findall(r"benchmarks/[\w.]*\w", text_of(page))}
    assert named and [name for name in named if not (ROOT / name).exists()] == []


@pytest.mark.parametrize("page", sweep(WITH_PYTHON, 2))
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for code in blocks(page, "python"):
        exec(code, {})


@thorough
def test_a_chat_client_with_the_manuals_settings_saves_a_shrug(tmp_path):
    (settings,) = json.loads(blocks("start-chat", "json")[0])["mcpServers"].values()
    words = ["-m", "kinesic.cli", *settings["args"][:-1], str(tmp_path / "clips")]

    async def ask():
        async with Client(StdioServerParameters(command=sys.executable, args=words)) as client:
            found = await client.call_tool("request_animation", {"text": "a shrug"})
            clip = found.structured_content["clip_id"]
            await client.call_tool("export_clip", {"clip": clip, "path": "shrug.glb"})

    asyncio.run(ask())
    assert (tmp_path / "clips" / "shrug.glb").read_bytes().startswith(b"glTF")


def test_clips_and_gestures_are_valid(tmp_path):
    assert {parse(clip).valid for clip in blocks("formats", "json")} == {True}
    (tmp_path / "secret.json").write_text(json.dumps(json.loads(blocks("gestures", "json")[0])))
    assert Library([tmp_path])["secret"].perform().valid


def test_lists_are_those_of_the_code():
    assert blocks("scoring", "text")[0].strip() in render_part("expectations")
    assert [name for name in TOOLS if f"`{name}`" not in text_of("agents")] == []
    assert set(re.findall(r"`(\w+_\w+)`", text_of("start-chat"))) <= TOOLS.keys()
    assert [g.name for g in Library([]) if f"gallery/{g.name}.png" not in text_of("gallery")] == []
    assert f"a library of {len(list(Library([])))}." in text_of("README")
