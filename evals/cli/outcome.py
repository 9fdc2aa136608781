"""How `run` and `rescore` end: what is unfinished, the table, and the report's path."""

import argparse
import json
import sys
from concurrent.futures import Executor
from functools import cache
from importlib import import_module
from pathlib import Path

from ...terminal.options import add_json
from ..measures import SUCCESS
from ..progress import Progress
from ..results import Results
from ..statistics.wording import counted, printable
from ..store import read_run
from .progress import print_outcome


def add_outcome(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-report", action="store_true", help="print the table, but no page")
    add_json(parser)


@cache
def preload() -> None:
    """Load what `conclude` is slowest to load. A run does so while it waits for a model."""
    for name in ("scipy.stats", "kinesic.evals.report"):
        import_module(name)


def conclude(
    options: argparse.Namespace, folder: Path, progress: Progress, executor: Executor
) -> int:
    """Print the outcome, write the report, and return the exit status.

    That is 0 if every sample is finished, however it scored.
    """
    print_outcome(progress)
    if progress.left == progress.planned:
        return int(progress.left > 0)

    # The report is slow to load, and the first question need not wait for it.
    from ..report import summary, write_report
    from ..report.ranking import ranking

    run = read_run(folder, outline=True)
    if (earlier := len(run.samples) + len(run.missing) - progress.planned) > 0:
        print(
            f"{folder} also holds {counted(earlier, 'sample')} of earlier runs, which count below. "
            "Give another --out to see this run alone.",
            file=sys.stderr,
        )
    if unanswered := [sample.failure or "" for sample in run.samples if not sample.rounds]:
        reason = printable(unanswered[0])
        print(f"{len(unanswered)} failed with no answer. The first: {reason}", file=sys.stderr)
    results = Results.of([run])
    if not options.json:
        print(summary(results), flush=True)
    elif mixed := results.mixed_judges():
        print(printable(mixed), file=sys.stderr)
    page = None
    if not options.no_report:
        page = write_report(results, folder / "report.html", executor, progress.playables)
    if options.json:
        place = {"folder": str(folder), "report": page and str(page)}
        for row in ranking(results, results.analyse(SUCCESS)):
            print(json.dumps(row.to_json() | place))
    elif page:
        print(f"\nReport: {page}")
    return int(progress.left > 0)
