import argparse

from ..executors import open_executor
from ..report import summary, write_report
from ..results import Results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", nargs="+", metavar="DIR", help="runs to rank together")
    parser.add_argument(
        "-o",
        "--out",
        metavar="PATH",
        help="an .html file or a folder; CSV and JSON go beside the page (default: the run's "
        "folder, or for several runs this one)",
    )


def run(options: argparse.Namespace) -> int:
    results = Results.read(options.folders, outline=True)
    home = results.runs[0].folder if len(results.runs) == 1 else "."
    with open_executor(sum(len(run.samples) for run in results.runs)) as (executor, _):
        path = write_report(results, options.out or home, executor)
    print(f"{summary(results)}\n\nReport: {path} (and {path.stem}.csv, {path.stem}.json)")
    return 0
