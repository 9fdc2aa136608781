"""The manual's links lead somewhere, and its commands and examples run.

A page that needs servers, characters or models has its examples run by the file in `ELSEWHERE`.
"""

import argparse
import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import webbrowser
from importlib import import_module
from pathlib import Path

import pytest

from kinesic.agents.tools import TOOLS
from kinesic.motion import parse
from kinesic.motion.library import Library
from kinesic.prompts import render_part
from released.surface import PROGRAMS
from support.characters import as_vrm, character
from support.clips import NOD
from support.data import ROOT
from support.docs import blocks, commands, text_of
from support.meshes import obj_text
from support.servers import KINESIC

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
HERE = ("scoring", "agents", "gestures", "npcs", "acting", "voices", "scenes", "errands")
ELSEWHERE = {
    "test_contributing.py": ["contributing"],
    "evals/test_manual.py": ["evals", "statistics", "transitions"],
    "evals/dialogue/test_dialogue_runs.py": ["dialogue"],
    "hosting/test_replicas.py": ["hosting"],
    "motion/files/test_pages.py": ["importing", "characters", "engines", "faces"],
    "skinning/test_appendages.py": ["appendages"],
    "skinning/test_manual.py": ["skinning"],
}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def headings(path):
    titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@each_page
def test_links_lead_to_files_and_headings(page):
    for name, heading in re.findall(
        r"\]\(<?(?!https?:)([^)>#]*)#?([^)>]*)", page.read_text("utf-8")
    ):
        target = page.parent / name if name else page
        assert target.exists() and (not heading or heading in headings(target)), (name, heading)


@each_page
def test_a_page_is_in_the_readme_and_has_its_examples_run(page):
    assert page.stem == "README" or f"(docs/{page.name}" in text_of("README")
    if page.stem not in (*HERE, "README", "performance") and (
        commands(page.stem) or blocks(page.stem, "python")
    ):
        (runner,) = (name for name, pages in ELSEWHERE.items() if page.stem in pages)
        assert f'"{page.stem}"' in (ROOT / "tests" / runner).read_text("utf-8")


@each_page
def test_commands_in_the_text_have_the_flags_that_it_gives_them(page):
    for program, name, rest in re.findall(r"`(kinesic|evals) ([\w-]+)(.*?)`", text_of(page.stem)):
        parser = argparse.ArgumentParser()
        import_module(f"{PROGRAMS[program]}.{name.replace('-', '_')}").add_arguments(parser)
        assert set(re.findall(r" (--?[a-z][\w-]*)", rest)) <= parser._option_string_actions.keys()


@pytest.mark.parametrize("name", HERE)
def test_commands_and_python_examples_run(kinesic, name):
    assert commands(name) or blocks(name, "python")
    for command in commands(name):
        assert kinesic(*command[1:])[0] == 0, command
    for code in blocks(name, "python"):
        exec(code, {})


def test_the_readmes_commands_run(kinesic, evals, serve, monkeypatch):
    first, tests = (line[line.index("run") + 1 :] for line in commands("README"))
    assert f"uv run {shlex.join(tests)}\n" in (ROOT / ".ci" / "run").read_text("utf-8")
    assert kinesic(*first[1:])[0] == 0

    monkeypatch.setattr(webbrowser, "open", lambda _: True)
    serve(lambda _: json.dumps(NOD))
    Path("clip.json").write_text(json.dumps(NOD))
    Path("hero.vrm").write_bytes(as_vrm(character(), 1).to_bytes())
    Path("mesh.obj").write_text(obj_text())
    shutil.copytree(ROOT / "examples" / "hard", "examples/hard")
    table = text_of("README").partition("| to | run |")[2].partition("\n\n")[0]
    for program, *words in map(shlex.split, re.findall("`(.*?)`", table)):
        words = ["1" if word == "40" else word for word in words]
        # Those two wait for a person, and have tests of their own.
        if words[0] not in ("chat", "serve"):
            assert {"kinesic": kinesic, "evals": evals}[program](*words)[0] == 0, words


def test_the_readmes_settings_start_the_server(tmp_path):
    (settings,) = json.loads(blocks("README", "json")[0])["mcpServers"].values()
    words = settings["args"][settings["args"].index("kinesic") + 1 : -1]
    ping = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*KINESIC, *words, tmp_path], **streams) as server:
        print(ping, file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["id"] == 1


def test_the_load_benchmark_runs_with_a_small_crowd():
    sizes = ["--minutes", "0.05", "--clients", "2"]
    command = [sys.executable, ROOT / "benchmarks" / "load.py", *sizes]
    assert "No error, nothing crossed" in subprocess.check_output(command, encoding="utf-8")


def test_the_benchmarks_that_the_manual_names_load(monkeypatch):
    """Most take minutes, and need rival libraries or other people's data."""
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    named = {
        name for page in PAGES for name in re.findall(r"benchmarks/\w+\.py", text_of(page.stem))
    }
    for name in named:
        assert "python benchmarks/" in runpy.run_path(str(ROOT / name))["__doc__"], name
    assert named


def test_clips_and_gestures_are_valid(tmp_path):
    assert [parse(clip).valid for clip in blocks("formats", "json")] == [True] * 5
    (tmp_path / "secret.json").write_text(json.dumps(json.loads(blocks("gestures", "json")[0])))
    assert Library([tmp_path])["secret"].perform().valid


def test_lists_are_those_of_the_code():
    assert blocks("scoring", "text")[0].strip() in render_part("expectations")
    assert [name for name in TOOLS if f"`{name}`" not in text_of("agents")] == []
    assert [g.name for g in Library([]) if f"gallery/{g.name}.png" not in text_of("gallery")] == []
