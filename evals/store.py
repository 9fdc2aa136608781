"""Storing a run. Raw answers are only ever added, and samples can be rebuilt from them."""

import hashlib
import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from typing import Any, TypeAlias, TypeVar

from ..agents.models import Message
from ..motion.disk import to_utf8
from ..motion.errors import KinesicError
from .database import Database, NoRun
from .records import Condition, Exchange, Missing, Run, Sample, Slot, stated_fields
from .rows import read_json, record_of
from .suites import Suite, Task

MOST_WHOLE = 500
"""A run of up to this many samples is read whole, even if an outline is asked for."""
_PROVENANCE = "date", "kinesic", "arrivals"
"""The fields of an exchange that are stored among its answer's."""

_Value = TypeVar("_Value")
Sent: TypeAlias = list[tuple[Any, str]]
"""Each message's role, and the digest under which its text is stored."""


def read_run(folder: str | os.PathLike[str], *, outline: bool = False) -> Run:
    """Return all that a folder holds for its suite. A run may be writing to it meanwhile.

    With `outline`, a large run's samples lack their long texts, and so take little memory.
    """
    with Store(folder) as store:
        suite, samples, missing = store.suite(), [], []
        slots = store.slots()
        outline = outline and len(slots) > MOST_WHOLE
        for slot in slots:
            found = store.sample(slot)
            if isinstance(found, Missing):
                missing.append(found)
            else:
                samples.append(found.outline() if outline else found)
        planned = {slot.task.id for slot in slots}
        return Run(
            store.folder,
            replace(suite, tasks=tuple(task for task in suite.tasks if task.id in planned)),
            tuple(dict.fromkeys(slot.condition for slot in slots)),
            tuple(samples),
            tuple(missing),
            store.seed(),
            outline,
        )


def digest(*values: Any) -> str:
    """Return a short hash of JSON values."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]


class Store(Database):
    def __init__(self, folder: str | os.PathLike[str], *, create: bool = False) -> None:
        super().__init__(folder, create=create)
        self._text = lru_cache(maxsize=256)(self._read_text)

    def plan(self, suite: Suite, slots: Iterable[Slot], seed: int) -> None:
        """Make `suite` the folder's own, and add the samples that it does not have yet."""
        with self._transaction() as db:
            # A condition that never gave a sample, such as a mistyped model, is not kept waiting.
            db.execute(
                "DELETE FROM samples WHERE condition NOT IN "
                "(SELECT condition FROM samples WHERE result IS NOT NULL)"
            )
            values = [("suite", json.dumps(asdict(suite))), ("seed", json.dumps(seed))]
            db.executemany("INSERT OR REPLACE INTO run VALUES (?, ?)", values)
            rigs = {}
            for slot in slots:
                place = _place(slot)
                if slot.rig:
                    rigs[f"rig:{slot.condition.character_digest}"] = slot.rig
                condition = place[0], json.dumps(vars(slot.condition))
                db.execute("INSERT OR IGNORE INTO conditions VALUES (?, ?)", condition)
                db.execute("INSERT OR IGNORE INTO samples VALUES (?, ?, ?, NULL, NULL)", place)
            values = [(name, json.dumps(rig)) for name, rig in rigs.items()]
            db.executemany("INSERT OR REPLACE INTO run VALUES (?, ?)", values)

    def keep(self, kind: str, key: str, record: Any) -> None:
        """Store what is neither an answer nor a sample, such as a tool's result."""
        row = f"{kind}:{key}", json.dumps(record, default=vars)
        self._rows("INSERT OR REPLACE INTO run VALUES (?, ?)", *row)

    def record(self, kind: str, key: str, shape: type[_Value]) -> _Value | None:
        return next(iter(self._values("name = ?", f"{kind}:{key}", shape)), None)

    def records(self, kind: str, shape: type[_Value]) -> list[_Value]:
        return self._values("name GLOB ?", f"{kind}:*", shape)

    def forget(self, kind: str, key: str) -> None:
        self._rows("DELETE FROM run WHERE name = ?", f"{kind}:{key}")

    def suite(self) -> Suite:
        return self._value("suite", Suite)

    def seed(self) -> int:
        return self._value("seed", int)

    def is_finished(self, slot: Slot) -> bool:
        query = f"SELECT 1 FROM samples WHERE result IS NOT NULL AND {_AT_PLACE}"
        return bool(self._rows(query, *_place(slot)))

    def judged_otherwise(self, judge: int) -> list[Slot]:
        """Return the suite's finished samples that another version of the judge has scored."""
        query = (
            "SELECT condition, task, repeat FROM samples "
            "WHERE result IS NOT NULL AND ifnull(json_extract(result, '$.judge'), 1) != ?"
        )
        places = set(self._rows(query, judge))
        return [slot for slot in self.slots() if _place(slot) in places] if places else []

    def conditions(self) -> list[Condition]:
        """Return those that have a finished sample."""
        rows = self._rows(
            "SELECT condition FROM conditions WHERE key IN "
            "(SELECT condition FROM samples WHERE result IS NOT NULL)"
        )
        with self._decoding():
            return [record_of(Condition, read_json(condition)) for (condition,) in rows]

    def slots(self) -> list[Slot]:
        """Return the suite's planned samples, in the order of a `Run`."""
        tasks = {task_key(task): (n, task) for n, task in enumerate(self.suite().tasks)}
        with self._transaction() as db, self._decoding():
            rows = db.execute("SELECT key, rowid, condition FROM conditions").fetchall()
            conditions = {key: (n, record_of(Condition, read_json(c))) for key, n, c in rows}
            places = [
                (conditions[condition], tasks[task], record_of(int, repeat))
                for condition, task, repeat in db.execute(
                    "SELECT condition, task, repeat FROM samples"
                )
                if task in tasks
            ]
            if not places:
                raise ValueError("it has no sample of its suite")
        places.sort(key=lambda place: (place[0][0], place[1][0], place[2]))
        rigs = {c: self._rig(c) for _, c in conditions.values()}
        return [Slot(c, task, repeat, rigs[c]) for (_, c), (_, task), repeat in places]

    def add_texts(self, messages: Sequence[Message]) -> Sent:
        texts = [_named(message.text) for message in messages]
        with self._transaction() as db:
            db.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", texts)
        return [(m.role, name) for m, (name, _) in zip(messages, texts, strict=True)]

    def messages(self, sent: Sent) -> tuple[Message, ...]:
        with self._decoding():
            return tuple(Message(role, self._text(name)) for role, name in sent)

    def has_answer(self, key: str) -> bool:
        return bool(self._rows("SELECT 1 FROM answers WHERE key = ?", key))

    def add_exchange(self, exchange: Exchange) -> None:
        sent = self.add_texts(exchange.sent)
        answer = vars(exchange.answer) | {name: getattr(exchange, name) for name in _PROVENANCE}
        row = exchange.key, json.dumps(sent), json.dumps(answer, default=vars), exchange.latency
        self._rows("INSERT OR IGNORE INTO answers VALUES (?, ?, ?, ?)", *row)

    def exchange(self, key: str) -> Exchange | None:
        rows = self._rows("SELECT sent, answer, latency FROM answers WHERE key = ?", key)
        if not rows:
            return None
        sent, answer, latency = rows[0]
        with self._decoding():
            messages = self.messages(read_json(sent))
            answer = dict(read_json(answer))
            fields = {"answer": answer, "latency": read_json(json.dumps(latency))}
            fields |= {name: answer.get(name) for name in _PROVENANCE}
            return record_of(Exchange, {"key": key, "sent": messages, **fields})

    def finish(self, slot: Slot, sample: Sample, keys: Iterable[str]) -> None:
        """Store a sample, whose rounds' answers are already stored under `keys`."""
        rounds = [
            _without(round, "sent", "answer", "latency", *_PROVENANCE) | {"key": key}
            for round, key in zip(sample.rounds, keys, strict=True)
        ]
        result = _without(sample, "condition", "task", "repeat", "rig") | {"rounds": rounds}
        self._update(slot, json.dumps(result, default=vars), None)

    def postpone(self, slot: Slot, outage: str) -> None:
        self._update(slot, None, to_utf8(outage).decode())

    def sample(self, slot: Slot) -> Sample | Missing:
        result, outage = self._result(slot)
        identity = {"condition": slot.condition, "task": slot.task.id, "repeat": slot.repeat}
        with self._decoding():
            if result is None:
                return record_of(Missing, identity | {"outage": outage})
            rounds = [fields | vars(self._answer(fields["key"])) for fields in result["rounds"]]
            sample = record_of(Sample, result | identity | {"rounds": rounds, "rig": slot.rig})
            if sample.kept not in (None, *range(len(rounds))):
                raise ValueError("a sample keeps a round that it does not have")
            return sample

    def keys(self, slot: Slot) -> list[str]:
        """Return the keys of a finished sample's answers, round by round."""
        return [fields["key"] for fields in self._result(slot)[0]["rounds"]]

    def _answer(self, key: str) -> Exchange:
        if exchange := self.exchange(key):
            return exchange
        raise KinesicError(f"{self._path} has lost an answer. Restore it from a copy.")

    def _result(self, slot: Slot) -> tuple[Any, str | None]:
        rows = self._rows(f"SELECT result, outage FROM samples WHERE {_AT_PLACE}", *_place(slot))
        result, outage = rows[0] if rows else (None, None)
        with self._decoding():
            return None if result is None else dict(read_json(result)), outage

    def _update(self, slot: Slot, result: str | None, outage: str | None) -> None:
        self._rows(
            f"UPDATE samples SET result = ?, outage = ? WHERE {_AT_PLACE}",
            *(result, outage, *_place(slot)),
        )

    def _read_text(self, name: str) -> str:
        [(text,)] = self._rows("SELECT text FROM texts WHERE digest = ?", name)
        return record_of(str, read_json(text))

    def _value(self, name: str, kind: type[_Value]) -> _Value:
        if values := self._values("name = ?", name, kind):
            return values[0]
        raise NoRun(self.folder)

    def _values(self, test: str, name: str, kind: type[_Value]) -> list[_Value]:
        rows = self._rows(f"SELECT value FROM run WHERE {test}", name)
        with self._decoding():
            return [record_of(kind, read_json(value)) for (value,) in rows]

    def _rig(self, condition: Condition) -> str | None:
        if not condition.character:
            return None
        if rig := self.record("rig", condition.character_digest, str):
            return rig
        raise KinesicError(f"{self._path} has lost a character. Restore it from a copy.")


_AT_PLACE = "condition = ? AND task = ? AND repeat = ?"


def _place(slot: Slot) -> tuple[str, str, int]:
    return _condition_key(slot.condition), task_key(slot.task), slot.repeat


@lru_cache(maxsize=1024)
def _condition_key(condition: Condition) -> str:
    return digest(condition.identity)


@lru_cache(maxsize=1024)
def task_key(task: Task) -> str:
    """Return a digest of all that a task's samples depend on."""
    # A task's tags have no part in its samples, so a change to them keeps those.
    stated = stated_fields(task, through="expect")
    written = asdict(task)
    return digest({name: written[name] for name in stated.keys() - {"tags", "sided"}})


def _without(record: Any, *names: str) -> dict[str, Any]:
    return {name: value for name, value in vars(record).items() if name not in names}


@lru_cache(maxsize=64)
def _named(text: str) -> tuple[str, str]:
    return digest(text), json.dumps(text)
