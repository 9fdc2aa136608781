import argparse
import json
from dataclasses import asdict

from ...motion import KinesicError
from ...terminal.options import add_json
from ..comparison import Change, compare
from ..measures import MEASURES, SUCCESS, Measure
from ..statistics.wording import columns, p_value, printable, series, span
from ..store import read_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("baseline", metavar="A", help="the folder of the run before a change")
    parser.add_argument("candidate", metavar="B", help="the folder of the run after it")
    parser.add_argument(
        "--measure", choices=MEASURES, default=SUCCESS.name, help="default: success"
    )
    parser.add_argument(
        "--max-drop",
        type=_amount,
        metavar="X",
        help="fail also if the mean is worse by more than this, significant or not, as 10%%",
    )
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    measure = MEASURES[options.measure]
    if measure.rate and (options.max_drop or 0) >= 1:
        raise KinesicError("No rate can drop by that much. Write --max-drop as 10% or 0.1.")
    baseline, candidate = (
        read_run(folder, outline=True) for folder in (options.baseline, options.candidate)
    )
    found = compare(baseline, candidate, measure, options.max_drop)
    if options.json:
        print(json.dumps({"measure": measure.name, "regressed": found.regressed} | asdict(found)))
    else:
        header = ("condition", "tasks", "A", "B", "B - A", "95% interval", "Holm's p", "")
        print(columns([header, *(_row(change, measure) for change in found.changes)]), end="\n\n")
        worse = [
            f"Tasks that are worse for {change.pair.first}: {series(change.worse_tasks, most=20)}."
            for change in found.changes
            if change.worse_tasks
        ]
        print(*map(printable, [*worse, *found.caveats, found.verdict]), sep="\n")
    return int(found.regressed)


def _row(change: Change, measure: Measure) -> tuple[str, ...]:
    pair = change.pair
    return (
        pair.first,
        str(pair.tasks),
        *map(measure.show, (change.before, change.after, pair.difference)),
        span(pair.interval, measure.show),
        p_value(pair.p_holm),
        "worse" if change.regressed else "better" if pair.significant else "",
    )


def _amount(text: str) -> float:
    try:
        amount = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        amount = -1.0
    if not 0 <= amount < float("inf"):
        raise argparse.ArgumentTypeError("use a number from 0 up, as 0.1 or 10%")
    return amount
