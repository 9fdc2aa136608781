"""A sample's conversation, turn by turn, as a person reads it."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from ...agents.models.base import ToolCall
from ..records import Sample
from ..results import Entry
from ..store import Store
from ..toolbox import ToolResult, result_key


class Passage(NamedTuple):
    role: str
    """A message's role, or "call" for a tool's call, or "failed" for a tool's error."""
    heading: str
    text: str
    png: str | None = None


def transcript(entry: Entry, sample: Sample) -> Iterator[Passage]:
    rounds, results = sample.rounds, _tool_results(entry, sample)
    for message in rounds[0].sent if rounds else ():
        yield Passage(message.role, message.role, message.text)
    for index, round in enumerate(rounds):
        answer = round.answer
        marks = ["kept"] * (index == sample.kept and len(rounds) > 1)
        marks += [answer.ending.replace("_", " ")] * (answer.ending != "complete")
        if answer.text or marks or not answer.calls:
            yield Passage("assistant", ", ".join([f"answer {index + 1}", *marks]), answer.text)
        for number, call in enumerate(answer.calls):
            result = results[index, number]
            yield Passage(
                "call", f"calls {call.name}{', not run' * (not result)}", _arguments(call)
            )
            if result:
                role, verb = ("failed", "fails") if result.failed else ("tool", "returns")
                yield Passage(role, f"{call.name} {verb}", result.text, result.png)
        if round.feedback and not answer.calls:
            yield Passage("user", "correction", round.feedback)


def _tool_results(entry: Entry, sample: Sample) -> dict[tuple[int, int], ToolResult | None]:
    """Return what each call gave, by its round and its place in that."""
    calls = [(r, n) for r, own in enumerate(sample.rounds) for n in range(len(own.answer.calls))]
    if not calls:
        return {}
    with Store(entry.run.folder) as store:
        keys = store.keys(entry.slot_of(sample))
        return {(r, n): store.record("tool", result_key(keys[r], n), ToolResult) for r, n in calls}


def _arguments(call: ToolCall) -> str:
    """Return an argument a line, with texts out of their quotes and escapes."""
    arguments = call.read_arguments()
    if arguments is None:
        return call.arguments
    return "\n".join(
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in arguments.items()
    )
