"""The public interface as subjects, each with its terms. Run this to record what is new.

A term ends in ? if a caller may leave it out, and starts with its position if it has one.
"""

import argparse
import asyncio
import inspect
import io
import json
import re
import shutil
import sys
import tempfile
from contextlib import chdir, redirect_stdout, suppress
from importlib import import_module
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from kinesic.agents import Workspace
from kinesic.agents.npc import Call
from kinesic.agents.tools import TOOLS
from kinesic.mcp_server import engine
from kinesic.mcp_server.scenes.messages import KINDS
from support.servers import in_this_loop
from support.wire_client import Refused, joined

RECORD = Path(__file__).with_name("interface.txt")
SAMPLES, LATER_SAMPLES = (Path(__file__).with_name(name) for name in ("v1", "v1b"))
PAGE = (Path(__file__).parents[2] / "docs" / "interface.md").read_text("utf-8")
PYTHON = PAGE.partition("| module |")[2].partition("##")[0]
PROGRAMS = {"kinesic": "kinesic.cli", "evals": "kinesic.evals.cli"}
BODIES = {"create": engine.NewNpc, "turn": engine.NewTurn, "interrupt": engine.Interruption}
BODIES |= {"look": engine.Look, "release": engine.Moment, "do": engine.Direction}
BODIES |= {"place": engine.Placing, "result": engine.ToolResult, "detail": engine.Showing}

PRINTING = (
    "kinesic animate nod -o nod.json",
    *(f"kinesic {name} nod.json" for name in ("validate", "score", "describe", "repair")),
    "kinesic blend nod.json nod.json -o twice.json",
    "kinesic gestures",
    "kinesic perform --lines lines.csv -o lines",
    "kinesic rig actor.bvh",
    "kinesic dataset clips --to tokens --workers 1 -o set",
    "evals rescore run",
    "evals compare run run",
)
WRITTEN = ("set/dataset.json", "set/bundles/tokens-1.json", "run/report.json", "lines/lines.json")


def recorded():
    lines = (line.partition(" |") for line in RECORD.read_text("utf-8").splitlines())
    return {subject: terms.split() for subject, _, terms in lines}


def current():
    return dict([*python_names(), *commands(), *outputs(), *tools(), *routes(), *messages()])


def python_names():
    for module, row in re.findall(r"^\| `(kinesic\S*)` \|(.*)", PYTHON, re.MULTILINE):
        for name, constructed, members in re.findall(r"`(\w+)(\(\))?`((?: `\.[\w()]+`)*)", row):
            value = getattr(import_module(module), name)
            called = constructed or inspect.isfunction(value)
            yield f"{module}.{name}", _parameters(value) if called else []
            for member, is_method in re.findall(r"(\w+)(\(\))?", members):
                if is_method:
                    yield f"{module}.{name}.{member}()", _parameters(getattr(value, member))
                elif _is_attribute(value, member):
                    yield f"{module}.{name}.{member}", []


def _is_attribute(kind, name):
    if hasattr(kind, name):
        return not callable(getattr(kind, name))
    return name in getattr(kind, "__annotations__", ()) or name in kind.__init__.__code__.co_names


def _parameters(function):
    terms = ["async"] * inspect.iscoroutinefunction(function)
    parameters = inspect.signature(function).parameters.values()
    given = [p for p in parameters if p.name != "self" and not p.name.startswith("_")]
    for index, parameter in enumerate(given, 1):
        position = "" if parameter.kind is parameter.KEYWORD_ONLY else f"{index}:"
        terms.append(position + parameter.name + "?" * (parameter.default is not parameter.empty))
    return terms


def commands():
    for program, package in PROGRAMS.items():
        for name in import_module(f"{package}.app").COMMANDS:
            parser = argparse.ArgumentParser(add_help=False)
            import_module(f"{package}.{name.replace('-', '_')}").add_arguments(parser)
            positions = [action for action in parser._actions if not action.option_strings]
            terms = [f"{n}:" + "?" * (a.nargs in ("?", "*")) for n, a in enumerate(positions, 1)]
            terms += [f + "?" * (not a.required) for a in parser._actions for f in a.option_strings]
            yield f"{program} {name}", terms


def outputs():
    """Yield the keys that commands print with --json, and those of the files that they write."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(SAMPLES, folder, dirs_exist_ok=True)
        shutil.copy(LATER_SAMPLES / "lines.csv", folder)
        for command in PRINTING:
            program, name, *arguments = command.split()
            with redirect_stdout(io.StringIO()) as printed:
                assert import_module(PROGRAMS[program]).main([name, *arguments, "--json"]) == 0
            first = json.loads(printed.getvalue().splitlines()[0])
            yield f"output of {program} {name}", [f"{key}?" for key in first]
        for name in WRITTEN:
            yield f"file {name}", [f"{key}?" for key in json.loads(Path(name).read_bytes())]


def tools():
    for name, tool in TOOLS.items():
        yield f"tool {name}", _fields(tool.input_schema)
        yield f"result of {name}", [f"{key}?" for key in tool.output_schema["properties"]]


def routes():
    with tempfile.TemporaryDirectory() as folder:
        for route in engine.engine_app(Workspace(folder)).routes:
            body = BODIES.get(route.name)
            yield engine.name_of(route), _fields(body.model_json_schema()) if body else []


def messages():
    """Yield the fields of each message that the socket takes, and of each that it sends."""
    for name, kind in KINDS.items():
        yield f"message {name}", _fields(kind.model_json_schema())
    with tempfile.TemporaryDirectory() as folder:
        sent = asyncio.run(_converse(folder))
    keys = {}
    for message in sent:
        keys.setdefault("server's " + message["type"], {}).update(message)
        if "rig" in message:
            keys["server's actor.rig"] = message["rig"]
    for subject, names in sorted(keys.items()):
        yield subject, [f"{name}?" for name in names if name != "type"]


async def _converse(folder):
    async with (
        in_this_loop(engine.engine_app(Workspace(folder))) as http,
        joined(http.base_url) as c,
    ):
        with suppress(Refused):
            await c.open(scene="scene_0")
        await c.open_paused(1)
        await c.ask("place", name="mug", place=[0.3, 1, 0.4], use="hold")
        await c.ask("add", actor="Mara", seed=1)
        await c.ask("do", actor="Mara", direction="pick up mug and put it down")
        await c.ask("say", actor="Mara", line="[gesture: nod] [gesture: xyzzy] So.")
        await c.hear("done")
        await c.ask("interrupt", actor="Mara")
        await c.ask("save")
        await c.ask("remove", name="mug")
    # Only a model calls a tool.
    return [*c.messages, Call("", "", {}, 0).to_json() | {"actor": ""}]


def _fields(schema):
    required = schema.get("required", ())
    return [name + "?" * (name not in required) for name in schema.get("properties", ())]


if __name__ == "__main__":
    known = recorded()
    for subject, terms in current().items():
        known[subject] = dict.fromkeys([*known.get(subject, ()), *terms])
    lines = (" ".join([subject, "|", *terms]) for subject, terms in known.items())
    RECORD.write_text("\n".join(lines) + "\n", "utf-8")
