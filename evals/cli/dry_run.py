"""`evals run --dry-run`: what a run would ask, cost and be able to detect."""

import argparse
import json
import sys
from contextlib import suppress
from dataclasses import asdict

from ...agents.models import ModelError
from ...motion.errors import quote
from ..database import NoRun
from ..estimate import estimate
from ..labels import labels
from ..plan import Plan
from ..statistics.power import plan_power, planning_lines
from ..statistics.wording import columns, counted, dollars
from ..store import Store


def add_dry_run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dry-run", action="store_true", help="show the plan and its rough cost, and ask nothing"
    )
    parser.add_argument(
        "--detect",
        type=_points,
        default=10.0,
        metavar="POINTS",
        help="the difference in success rate that --dry-run plans for (default: 10)",
    )


def _points(text: str) -> float:
    with suppress(ValueError):
        if 1 <= (points := float(text)) <= 99:
            return points
    raise argparse.ArgumentTypeError(f"it is {quote(text)}. Give 1 to 99 percentage points.")


def show_plan(plan: Plan, as_json: bool, points: float) -> None:
    try:
        plan.open_models()
    except ModelError as error:
        print(f"A real run would stop here: {error}", file=sys.stderr)
    with suppress(NoRun), Store(plan.folder) as store:
        for note in plan.rewordings(store.conditions()):
            print(note, file=sys.stderr)
    estimates, names = estimate(plan), labels(plan.conditions)
    design = len(plan.tasks), plan.repeats, len(plan.conditions), points / 100
    if as_json:
        power = asdict(plan_power(*design))
        for row in estimates:
            fields = asdict(row) | {"power": power}
            print(
                json.dumps(fields.pop("condition") | {"condition": names[row.condition]} | fields)
            )
        return

    print(
        f"{counted(plan.size, 'sample')}: {counted(len(plan.conditions), 'condition')} x "
        f"{counted(len(plan.tasks), 'task')} of {plan.suite.name} x "
        f"{counted(plan.repeats, 'repeat')}, in {plan.folder}\n"
    )
    rows = [["condition", "samples", "stored", "to ask", "corrections", "rough cost"]]
    for row in estimates:
        counts = row.samples, row.finished, row.questions, f"0-{row.corrections}".removesuffix("-0")
        rows.append([names[row.condition], *map(str, counts), dollars(row.cost)])
    print(columns(rows))
    costs = [row.cost for row in estimates if row.cost is not None]
    total = dollars(sum(costs) if len(costs) == len(estimates) else None)
    print(f"\nRough cost in all: {total}, without corrections or hidden reasoning.")
    if any(row.condition.tools and row.corrections for row in estimates):
        print("With tools that is only the first turn, and each later one repeats all before it.")
    print("", *planning_lines(*design), "", "Nothing was asked.", sep="\n")
