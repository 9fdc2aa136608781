"""Reading a suite from TOML or JSON, with every fault found before any answer is paid for."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...motion.errors import KinesicError, quote, unknown
from ...motion.intent import parse_expectations
from ..config_files import count_of, fields_of, flag_of, listed, read_table, text_of, within
from . import situations
from .situations import Scene, Situation

DEFAULT_SUITE = "study"
BODY_PARTS = ("head", "arms", "hands", "trunk", "legs")
SKILLS = ("contact", "props", "supports", "paths", "fingers", "sequences", "two-at-once", "manner")
TEMPOS = ("human", "slow", "brisk", "any")
MOST_REPEATS = 10_000

_FOLDER = Path(__file__).parent
_DIALOGUE = _FOLDER.parent / "dialogue" / "dialogue.toml"
_FIELDS = ("id", "request", "expect", "tags", "sided", "may", "tempo", "airborne")
_LONGEST_ID, _LONGEST_REQUEST = 60, 4000


@dataclass(frozen=True)
class Task:
    id: str
    request: str
    """All that the model is told of the task."""
    expect: tuple[str, ...]
    """What the clip must be seen to do, one sentence each."""
    tags: tuple[str, ...] = ()
    """Some of `BODY_PARTS` and `SKILLS`."""
    sided: bool = False
    """Whether the request names a side, so that its mirror image would be wrong."""
    may: tuple[str, ...] = ()
    """What the clip may be seen to do as well, without its counting as another action."""
    tempo: str = "human"
    """One of `TEMPOS`."""
    airborne: bool = False
    """Whether the body may stay off the ground."""
    situation: Situation | None = None
    """In a dialogue suite, where `request` is the player's line."""

    @property
    def asked(self) -> tuple[str, str, Scene | None]:
        """What an answer is to. Tasks that agree in it differ only in how they are judged."""
        return self.id, self.request, self.situation and self.situation.scene


@dataclass(frozen=True)
class Suite:
    name: str
    tasks: tuple[Task, ...]
    description: str = ""
    repeats: int = 1
    """How many answers a task gets, unless the run says otherwise."""

    @property
    def is_dialogue(self) -> bool:
        return any(task.situation for task in self.tasks)


def built_in_suites() -> list[str]:
    return [*clip_suites(), _DIALOGUE.stem]


def clip_suites() -> list[str]:
    """Return the names of the built-in suites that ask for clips."""
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def load_suite(name_or_path: str | os.PathLike[str] = DEFAULT_SUITE) -> Suite:
    """Return a built-in suite by its name, or the one in a TOML or JSON file."""
    path, name = Path(name_or_path), os.fspath(name_or_path)
    if name.lower() in built_in_suites():
        path = _DIALOGUE if name.lower() == _DIALOGUE.stem else _FOLDER / f"{name.lower()}.toml"
    elif not (path.suffix or path.name != name or os.path.isfile(path)):  # noqa: PTH113
        raise KinesicError(f"There is {unknown('suite', name, built_in_suites())} Or name a file.")

    table = read_table(path, "task")
    with within(str(path)):
        is_dialogue = any(name.strip().lower().startswith("situation") for name in table)
        own = ("situation", *situations.SHARED_FIELDS) if is_dialogue else ("task",)
        fields = fields_of(table, ("name", "description", "repeats", *own))
        if not fields.get(own[0]):
            needs = "a player's line" if is_dialogue else "a request and expect"
            raise KinesicError(f"there is no {own[0]}. Add a [[{own[0]}]] with {needs}.")
        tasks = tuple(
            _situation(entry, n, fields) if is_dialogue else _task(entry, n)
            for n, entry in enumerate(listed(fields[own[0]]), start=1)
        )
        twice, times = Counter(task.id for task in tasks).most_common(1)[0]
        if times > 1:
            raise KinesicError(f"{times} tasks have the id {quote(twice)}. Give each its own.")
        return Suite(
            text_of("name", fields.get("name", path.stem)),
            tasks,
            text_of("description", fields.get("description", "")),
            count_of("repeats", fields.get("repeats", 1), 1, MOST_REPEATS),
        )


def _task(entry: Any, number: int) -> Task:
    with within(f"task {number}"):
        fields = fields_of(entry, _FIELDS)
        id, request = _id(fields, number), _request(fields, "request", "Wave hello.")
        expect = _sentences(fields, "expect")
        if not expect:
            raise KinesicError(
                'it has no expectations, so any clip would do. Add expect = ["hand above head"].'
            )
        tags = _tags(fields)
        for tag in tags:
            if tag not in BODY_PARTS + SKILLS:
                raise KinesicError(unknown("tag", tag, BODY_PARTS + SKILLS))
        tempo = text_of("tempo", fields.get("tempo", TEMPOS[0])).lower()
        if tempo not in TEMPOS:
            raise KinesicError(unknown("tempo", tempo, TEMPOS))
        return Task(
            id,
            request,
            expect,
            tags,
            flag_of("sided", fields.get("sided", False)),
            _sentences(fields, "may"),
            tempo,
            flag_of("airborne", fields.get("airborne", False)),
        )


def _situation(entry: Any, number: int, shared: dict[str, Any]) -> Task:
    with within(f"situation {number}"):
        fields = fields_of(entry, ("id", "player", "tags", *situations.FIELDS))
        id, line = _id(fields, number), _request(fields, "player", "Good evening!")
        situation = situations.read_situation(fields, shared)
        return Task(id, line, situation.expectations(), _tags(fields), situation=situation)


def _id(fields: dict[str, Any], number: int) -> str:
    id = text_of("id", fields.get("id", number))
    if not (0 < len(id) <= _LONGEST_ID and id.isprintable()):
        raise KinesicError(f"its id is {quote(id)}. Use 1 to {_LONGEST_ID} plain characters.")
    return id


def _request(fields: dict[str, Any], name: str, example: str) -> str:
    request = text_of(name, fields.get(name, ""))
    if not 0 < len(request) <= _LONGEST_REQUEST:
        raise KinesicError(
            f'it needs a {name} of 1 to {_LONGEST_REQUEST} characters, as "{example}"'
        )
    return request


def _tags(fields: dict[str, Any]) -> tuple[str, ...]:
    tags = (text_of("tags", tag).lower() for tag in listed(fields.get("tags", [])))
    return tuple(dict.fromkeys(tags))


def _sentences(fields: dict[str, Any], name: str) -> tuple[str, ...]:
    texts = (text_of(name, text) for text in listed(fields.get(name, [])))
    return tuple(expectation.text for expectation in parse_expectations(texts))
