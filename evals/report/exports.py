"""The results for other programs: a CSV with a row a sample, and everything as JSON."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ...motion.disk import to_utf8
from ..measures import MEASURES, SUCCESS
from ..records import Condition, Sample
from ..results import Entry, Provenance, Results, verdict_on
from ..statistics.wording import printable
from ..suites import BODY_PARTS
from .digest import Digest, faults

VERSION = 1

_NUMBERS = ("range_error", "input_tokens", "output_tokens", "cost", "latency")
_FIRST_COLUMNS = (
    *("run", "source", "model", "format", "prompt", "rounds", "temperature", "reasoning_effort"),
    *("schema", "max_tokens", "server", "wording", "condition", "task", "repeat", "success"),
    *("valid", "plausible", "intent_met", *_NUMBERS, "rounds_used", "failure", "faults", "answer"),
)
"""Those of the first release. They keep their places, and any others follow."""
_LONGEST_CELL = 2000
_FORMULA = re.compile(r"""[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20]""")


def as_csv(results: Results) -> Iterator[bytes]:
    # Without the mark, Excel reads UTF-8 as the locale's encoding.
    yield codecs.BOM_UTF8
    blank = None, Sample(Condition(""), "", 0)
    yield _csv_line(_csv_row(results.entries[0], next(results.samples(), blank)[1]))
    for entry, sample in results.in_full():
        yield _csv_line(map(_cell, _csv_row(entry, sample).values()))


def as_json(digest: Digest) -> Iterator[bytes]:
    results = digest.results
    document = {
        "version": VERSION,
        "verdict": verdict_on(digest.analyses[SUCCESS.name], SUCCESS),
        "caveats": results.caveats(),
        "ranking": [row.to_json() for row in digest.rows],
        "measures": {
            name: {"verdict": verdict_on(analysis, results.measures[name])} | analysis.to_json()
            for name, analysis in digest.analyses.items()
        },
        "by_task": digest.by_task,
        "by_tag": digest.by_tag,
        "by_body_part": [line for line in digest.by_tag if line.name in BODY_PARTS],
        "by_fault": digest.by_fault,
        "between_tasks": digest.between_tasks,
        "preferences": digest.preferences,
        "trends": [
            [{"condition": step.row.entry.name, "change": step.change} for step in steps]
            for steps in digest.trends
        ],
        "tasks": results.tasks,
    }
    # The samples come last and one at a time, so that they are never all in memory.
    yield _json(document).removesuffix(b"}") + b', "samples": ['
    for number, (entry, sample) in enumerate(results.in_full()):
        details = {
            "findings": [finding.to_json() for finding in sample.findings],
            "expectations": sample.verdicts,
            "answers": [round.answer for round in sample.rounds],
        }
        yield b", " * bool(number) + _json(_outcome(entry, sample) | details)
    yield b"]}\n"


def _json(value: object) -> bytes:
    return json.dumps(value, default=vars, allow_nan=False).encode()


def _csv_line(cells: Iterable[object]) -> bytes:
    csv.writer(line := io.StringIO()).writerow(cells)
    return to_utf8(line.getvalue())


def _outcome(entry: Entry, sample: Sample) -> dict[str, Any]:
    origin, reply = Provenance.of([sample]), vars(sample.reply) if sample.reply else {}
    return (
        {"condition": entry.name, "task": sample.task, "repeat": sample.repeat}
        | {
            name: getattr(sample, name)
            for name in (*(["success"] if reply else MEASURES), *_NUMBERS)
        }
        | reply
        | {"rounds_used": len(sample.rounds), "failure": sample.failure}
        | {"tool_calls": sum(len(round.answer.calls) for round in sample.rounds)}
        | {
            "date": max(origin.dates, default=None),
            "served_by": ", ".join(origin.served_by) or None,
        }
        | {"kinesic": sample.kinesic, "judge": sample.judge}
    )


def _csv_row(entry: Entry, sample: Sample) -> dict[str, Any]:
    shown = sample.rounds[-1 if sample.kept is None else sample.kept] if sample.rounds else None
    return (
        dict.fromkeys(_FIRST_COLUMNS)
        | {"run": entry.run.name, "source": entry.condition.source}
        | vars(entry.condition)
        | _outcome(entry, sample)
        | {"faults": ", ".join(faults(sample)), "answer": shown and shown.answer.text}
        | {"tags": ", ".join(task.tags) if (task := entry.tasks.get(sample.task)) else ""}
    )


def _cell(value: object) -> object:
    """Return flags as 0 or 1, and text on one line in a form that no spreadsheet will evaluate."""
    if not isinstance(value, str):
        return int(value) if isinstance(value, bool) else value
    line = " ".join(printable(value[:_LONGEST_CELL].replace("\n", " ")).split())
    # Spreadsheets in many countries start a new cell at each semicolon.
    parts = ("'" * bool(_FORMULA.match(part)) + part for part in line.split(";"))
    return ";".join(parts) + "…" * (len(value) > _LONGEST_CELL)
