"""The files that people write: suites and grids."""

import json
import tomllib
from pathlib import Path

import pytest

from kinesic.evals.grid import Grid, read_grid
from kinesic.evals.prices import GivenPrice
from kinesic.evals.store import read_run
from kinesic.evals.suites import Task, load_suite
from kinesic.motion import KinesicError
from support.harness import GOOD, SUITE

TASK = '[[task]]\nrequest = "Nod."\nexpect = "head.bend rises"\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bom.toml", SUITE.encode("utf-8-sig")),
        ("wide.TOML", SUITE.replace("\n", "\r\n").encode("utf-16")),
        ("plural.toml", SUITE.replace("[[task]]", "[[Tasks]]").replace("tags", "Tag").encode()),
        ("pasted.toml", SUITE.replace(" = ", "\xa0= ").encode()),
        ("suite.json", json.dumps(tomllib.loads(SUITE)).encode()),
        ("list.json", json.dumps(tomllib.loads(SUITE)["task"]).encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_suite_reads_the_same_however_it_was_saved(name, content):
    Path(name).write_bytes(content)
    assert load_suite(name).tasks == load_suite("tiny.toml").tasks


def test_a_task_needs_only_a_request_and_an_expectation():
    Path("my suite.toml").write_text(f'repeats = "4"\n{TASK}')
    suite = load_suite("my suite.toml")
    assert (suite.name, suite.repeats) == ("my suite", 4)
    assert suite.tasks == (Task("1", "Nod.", ("head.bend rises",)),)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("", "no task"),
        ("[[task]", "not valid TOML"),
        ("task = [1]", "task 1: this is not a table"),
        (TASK.replace("request", "requst"), 'Did you mean "request"'),
        (TASK.replace('"head.bend rises"', "[]"), "no expectations"),
        (TASK.replace("rises", "explodes"), "task 1: .*explodes"),
        (f"{TASK}id = 2\n{TASK}", '2 tasks have the id "2"'),
        (f'{TASK}tags = ["arm"]', 'Did you mean "arms"'),
        (f'{TASK}sided = "left"', "true or false"),
        (f"repeats = 0\n{TASK}", "whole number from 1"),
    ],
)
def test_a_faulty_suite_says_where_and_how(text, advice):
    Path("bad.toml").write_text(text)
    with pytest.raises(KinesicError, match=f"bad.toml: .*{advice}"):
        load_suite("bad.toml")


def test_a_grid_file_has_the_flags_names_and_paths_from_its_own_folder():
    Path("plans").mkdir()
    Path("plans/grid.toml").write_text(
        'models = ["gpt-4", "recorded:tape"]\nformat = "Full_Deg"\nprompt = ["ranges", "p.jinja"]\n'
        'temperature = [1, "default"]\nschema = [true, "off"]\nmax-cost = "2.5"\nout = "here"\n'
        'price = ["gpt-4=1,2", "0,5;1,5"]\nsuite = "npc"'
    )
    assert read_grid("plans/grid.toml") == Grid(
        model=("gpt-4", f"recorded:{Path('plans/tape')}"),
        format=("full-deg",),
        prompt=("ranges", str(Path("plans/p.jinja"))),
        temperature=(1.0, None),
        schema=(True, False),
        max_cost=2.5,
        out=str(Path("plans/here")),
        price=(GivenPrice("gpt-4", 1, 2), GivenPrice("", 0.5, 1.5)),
        suite="npc",
    )


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("", "empty"),
        ("modle = 'x'", 'Did you mean "model"'),
        ("model = []", "empty list"),
        ("suite = ''", "Give it a value"),
        ("limit = [1, 2]", "whole number"),
        ("rounds = true", "whole number"),
    ],
)
def test_a_faulty_grid_says_where_and_how(text, advice):
    Path("bad.toml").write_text(text)
    with pytest.raises(KinesicError, match=f"bad.toml: .*{advice}"):
        read_grid("bad.toml")


def test_flags_override_the_file_and_share_its_answers(evals, run, serve):
    server = serve(lambda _: GOOD)
    Path("grid.toml").write_text(
        'model="gpt-4"\nsuite="tiny.toml"\ntemperature=1\nlimit=3\nout="out"'
    )
    evals("run", "grid.toml", "--limit", 2)
    run("--model gpt-4 --temperature 1.0 --limit 2")
    assert len(server.requests) == len(read_run("out").samples) == 2
