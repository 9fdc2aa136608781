"""Every command in the manual is run: here, or by the test that `ELSEWHERE` names.

A command that neither knows how to run fails `test_every_command_has_a_runner`. Those that install
something need a package registry, and so run only in a thorough run.
"""

import argparse
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import webbrowser
from contextlib import redirect_stderr, suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec

import httpx2
import pytest
from PIL import Image

from kinesic.evals.cli import rate
from released.surface import PROGRAMS
from support import checkers
from support.benchmarks import try_benchmark
from support.clips import NOD
from support.data import ROOT
from support.docs import PAGES, commands_in, text_of
from support.elsewhere import ELSEWHERE, given, run_elsewhere, was_run
from support.installs import UV, copy_source, new_environment, run
from support.servers import KINESIC, running
from support.speech import piper
from support.stand_ins import provide
from support.sweeps import sweep, thorough

pytest_plugins = ["support.witness"]

KINDS = {
    "stdio": r"kinesic mcp(?!.* --http)",
    "server": r"kinesic (serve|mcp)\b",
    "ours": r"(uv run )?(kinesic|evals) ",
    "pytest": r"(\w+=\S+ )*pytest ",
    "all tests": r"uv run pytest ",
    "pip": r"pip install ",
    "uv": r"uv sync ",
    "npm": r"npm install ",
    "site": r"python -m http\.server ",
    "benchmark": r"(python )?benchmarks/",
    "picture": r"python docs/media/record_",
    "interface": r"python tests/released/surface\.py$",
}
"""How the commands of each test below begin. The first that fits counts."""
PLACEHOLDERS = {
    "kinesic": {"FILE": "clip.json", "DIR": "gestures-of-mine", "N": "1"},
    "evals": {"DIR": "run-a", "A": "run-a", "B": "run-b", "CSV": "table.csv", "PATH": "out"},
}


def words_of(command):
    """Return a command of ours with its optional parts, and with a value for each placeholder."""
    program, *words = shlex.split(re.sub(r"\[(-.*?)\]|…", r"\1", command.removeprefix("uv run ")))
    return [program, *(PLACEHOLDERS[program].get(word, word) for word in words)]


@cache
def usage_error(text):
    """Return what is wrong with the arguments of a command of ours, if anything."""
    if not re.match(KINDS["ours"] + r"\w", text):
        return ""
    program, name, *words = words_of(text)
    if not find_spec(module := f"{PROGRAMS[program]}.{name.replace('-', '_')}"):
        return f"no command {name}"
    import_module(module).add_arguments(parser := argparse.ArgumentParser())
    flags = {word.partition("=")[0] for word in words if re.match("--?[a-z]", word)}
    if unknown := flags - parser._option_string_actions.keys():
        return f"no flag {unknown}"
    with redirect_stderr(io.StringIO()) as said, suppress(SystemExit):
        parser.parse_args(words)
    return said.getvalue().partition("error: ")[2]


def is_a_mention(command):
    """Say whether a command is only named, as `kinesic score --expect` is, and is not whole."""
    return command.is_inline and re.search("required|expected .*arg", usage_error(command.text))


def kind_of(text):
    return next((kind for kind, pattern in KINDS.items() if re.match(pattern, text)), None)


def ours_to_run(page):
    found = commands_in(text_of(page))
    return list(dict.fromkeys(c for c in found if c.text not in run_elsewhere()))


def each(kind):
    """Give a test each command of a kind."""
    found = [c for page in PAGES for c in ours_to_run(page) if kind_of(c.text) == kind]
    texts = list(dict.fromkeys(command.text for command in found if not is_a_mention(command)))
    return pytest.mark.parametrize("command", texts)


@pytest.mark.parametrize("page", PAGES)
def test_every_command_has_a_runner(page):
    whole = [command.text for command in ours_to_run(page) if not is_a_mention(command)]
    assert [text for text in whole if not kind_of(text)] == []
    assert {text: usage_error(text) for text in whole if usage_error(text)} == {}


def test_the_runners_elsewhere_exist_and_have_commands():
    for file, tests in ELSEWHERE.items():
        source = (ROOT / "tests" / file).read_text("utf-8")
        assert [t for t, row in tests.items() if not (f"def {t}(" in source and given(*row))] == []


def test_commands_are_found_wherever_a_page_can_have_them():
    page = (
        "Run `kinesic rig\na.glb`, not `kinesic.motion`.\n\n    npm test\n\n"
        "| a | `X=1 ollama serve` |\n\n```console\n$ make\ndone\n```\n\n"
        "```python\n`pip install no`\n```\n\n1. Then:\n   ```sh\n   a && b \\\n   c  # d\n   ```\n"
    )
    found = [command.text for command in commands_in(page)]
    assert found == ["kinesic rig a.glb", "npm test", "X=1 ollama serve", "make", "a", "b c"]
    assert was_run("kinesic mcp --port 8771", ["mcp --http --port 40123"])
    assert not was_run("kinesic mcp --http", ["mcp --port 8771", "serve --http"])


def whole_commands(page):
    return [c.text for c in ours_to_run(page) if kind_of(c.text) == "ours" and not is_a_mention(c)]


@pytest.mark.parametrize("page", sweep(filter(whole_commands, PAGES), 1))
def test_a_pages_commands_run_in_its_order(page, kinesic, evals, serve, monkeypatch):
    serve(lambda _: json.dumps(NOD))
    monkeypatch.setattr(webbrowser, "open", lambda _: True)
    # The page for rating waits for a person, and is tested in a browser.
    monkeypatch.setattr(rate, "serve", lambda *arguments, **_: arguments[-1]("ADDRESS"))
    for program, *words in map(words_of, whole_commands(page)):
        monkeypatch.setattr(sys, "stdin", io.StringIO("Hello!\n"))
        need_voices(words)
        provide(words)
        smaller = ["--limit", 1] * (words[0] == "run") + ["salute"] * ("--gallery" in words)
        status, _, errors = {"kinesic": kinesic, "evals": evals}[program](*words, *smaller)
        assert status == 0, (words, errors)


def need_voices(words):
    for word in words:
        if word.startswith("piper:"):
            piper(word)


@thorough
@each("server")
def test_a_server_starts_and_answers(command, serve, tmp_path, monkeypatch):
    serve(lambda _: "Hello.")
    monkeypatch.chdir(tmp_path)
    need_voices(words := words_of(command)[1:])
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    route, body, wanted = ("", listing, "result") if "mcp" in words else ("npcs", {}, "id")
    with running(*words, "--port", 0) as url:
        reply = httpx2.post(url + route, json=body, timeout=120, trust_env=False)
    assert wanted in reply.json()


@thorough
@each("stdio")
def test_the_server_for_a_chat_client_answers(command, tmp_path):
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*KINESIC, *words_of(command)[1:]], cwd=tmp_path, **streams) as server:
        print('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', file=server.stdin, flush=True)
        assert "result" in json.loads(server.stdout.readline())


@each("all tests")
def test_ci_runs_the_tests_as_the_manual_does(command):
    assert f"{command}\n" in (ROOT / ".ci" / "run").read_text("utf-8")


@each("pytest")
def test_tests_that_the_manual_names_are_part_of_this_suite(command):
    paths = [ROOT / word for word in shlex.split(command) if word.startswith("tests/")]
    files = [file for path in paths for file in ([path] if path.is_file() else path.rglob("*.py"))]
    assert all(path.exists() for path in paths)
    assert any(file.name.startswith("test_") for file in files)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    return copy_source(tmp_path_factory.mktemp("clone"))


@thorough
@each("pip")
def test_pip_installs(command, clone, tmp_path):
    """uv stands in for pip, at a tenth of the time. An extra is only resolved, for its size."""
    scripts = new_environment(home := tmp_path / "venv")["scripts"]
    words = [*shlex.split(command), "--python", home, *["--dry-run"] * ("[" in command)]
    assert "kinesic[" not in command, 'That asks a registry for kinesic. Write ".[EXTRA]".'
    assert "does not have an extra" not in run(UV, *words, cwd=clone)
    if "[" not in command:
        program = "kinesic" if command.endswith(" .") else command.split()[-1]
        assert program in run(scripts / program, "--version", cwd=tmp_path)


@thorough
@each("uv")
def test_uv_resolves(command, clone):
    assert "Would install" in run(UV, *shlex.split(command)[1:], "--dry-run", cwd=clone)


@thorough
def test_the_readmes_first_command_needs_only_a_clone(tmp_path):
    first = shlex.split(whole_commands("README")[0])
    run(UV, *first[1:], cwd=copy_source(tmp_path))
    assert (tmp_path / first[-1]).read_bytes().startswith(b"glTF")


@thorough
@pytest.mark.skipif(os.name == "nt", reason="needs sh")
@each("npm")
def test_npm_installs(command, tmp_path):
    checkers.require()
    for name in ("examples/tavern", "integrations/web"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("node_*"))
    line = f"{command.replace('PATH/TO/kinesic', str(tmp_path))} --prefer-offline --no-audit"
    run("sh", "-ec", line, cwd=(game := tmp_path / "examples" / "tavern"))
    modules = re.findall(r'"\./(node_modules/.*)"', (game / "index.html").read_text("utf-8"))
    needed = [name for name in modules if "integrations/web" in command or "kinesic" not in name]
    assert needed and [name for name in needed if not (game / name).exists()] == []


@each("site")
def test_the_tavern_is_served(command):
    words = [sys.executable, "-u", *shlex.split(command.replace("5173", "0"))[1:]]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(words, cwd=ROOT / "examples" / "tavern", **streams) as server:
        try:
            url = re.search(r"http://[\d.:]+", server.stdout.readline())[0]
            assert "A tavern" in httpx2.get(url, trust_env=False, timeout=120).text
        finally:
            server.kill()


@thorough
@each("benchmark")
def test_a_benchmark_runs(command, serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    try_benchmark(command, serve(lambda _: "[gesture: nod] Yes, indeed."))


@thorough
@each("picture")
def test_a_picture_is_recorded(command, tmp_path):
    words = [sys.executable, *shlex.split(command)[1:], "--step", "3000", "-o", tmp_path / "a.gif"]
    if "tavern" in command:
        checkers.require("three", "@pixiv")
        words += ["--tavern", installed_tavern(tmp_path / "tavern")]
    subprocess.run(words, cwd=ROOT, check=True)
    with Image.open(tmp_path / "a.gif") as picture:
        assert picture.n_frames > 1


def installed_tavern(folder):
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not on PATH.")
    shutil.copytree(ROOT / "examples" / "tavern", folder, ignore=shutil.ignore_patterns("node_*"))
    (modules := folder / "node_modules").mkdir()
    (modules / "kinesic").symlink_to(ROOT / "integrations" / "web")
    for name in ("three", "@pixiv"):
        (modules / name).symlink_to(checkers.FOLDER / "node_modules" / name)
    return folder


@thorough
@each("interface")
def test_the_interface_is_recorded(command, tmp_path):
    for name in ("tests/released", "tests/support", "docs"):
        shutil.copytree(ROOT / name, tmp_path / name)
    (record := tmp_path / "tests" / "released" / "interface.txt").write_text("")
    subprocess.run([sys.executable, *shlex.split(command)[1:]], cwd=tmp_path, check=True)
    assert "tool score_clip |" in record.read_text("utf-8")
