import argparse
import json
import sys
from pathlib import Path

from ...motion import KinesicError
from ...motion.disk import require_writable
from ...motion.errors import quote
from ...terminal.options import add_json, expanded
from ..config_files import count_of
from ..transitions.files import write_charts, write_tables
from ..transitions.movements import LONGEST_GAP, Listed, as_listed, evenly_spaced, read_list
from ..transitions.results import Trial, measure, rows, trials
from ..transitions.summary import summary

_LENGTHS, _COUNT = (10, 15, 30, 60), 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="motion capture, or any clips")
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--movements", metavar="CSV", help="what to cut out: movement, file, start, end"
    )
    which.add_argument(
        "--gaps",
        type=_lengths,
        default=_LENGTHS,
        metavar="N,N",
        help=f"lengths in frames at 60 a second, {_COUNT} of each a file (default: 10,15,30,60)",
    )
    parser.add_argument("-o", "--out", type=Path, metavar="DIR", help="write CSVs and charts here")
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    files = list(dict.fromkeys(expanded(options.files)))
    listed = _listed(options.movements, files) if options.movements else None
    if options.out:
        require_writable(options.out / "chart.svg")
    done: list[Trial] = []
    names: set[str] = set()
    status = 0
    for file in files if listed is None else listed:
        try:
            movements = (
                [evenly_spaced(file, options.gaps, _COUNT)]
                if listed is None
                else as_listed(file, listed[file])
            )
        except KinesicError as error:
            status = 1
            if options.json:
                print(json.dumps({"file": file, "error": str(error)}))
            else:
                print(f"{file}: {error}", file=sys.stderr)
            continue
        for movement in movements:
            number, measured = len(names) + 1, measure(movement)
            name = f"{movement.name} ({number})" if movement.name in names else movement.name
            names.add(name)
            done += trials(name, measured)
            if options.out:
                write_tables(options.out, number, movement.name, measured)
    if done:
        _report(options, done)
    return status


def _report(options: argparse.Namespace, done: list[Trial]) -> None:
    if options.out:
        write_charts(options.out, done)
    per_movement = bool(options.movements)
    if options.json:
        print(*map(json.dumps, rows(done, per_movement=per_movement)), sep="\n")
    else:
        where = f"are in {options.out}" if options.out else "are written with --out DIR"
        print(f"{summary(done, per_movement=per_movement)}\n\nThe CSVs and charts {where}")


def _listed(path: str, files: list[str]) -> dict[str, list[Listed]]:
    by_file: dict[str, list[Listed]] = {}
    for row in read_list(path):
        matches = [file for file in files if row.is_in(file)]
        if len(matches) != 1:
            raise KinesicError(
                f"{path}: {quote(row.name)} is in {quote(row.file)}, which matches {len(matches)} "
                f"of the files given. {'Add its folder' if matches else 'Add it to the command'}."
            )
        by_file.setdefault(matches[0], []).append(row)
    return by_file


def _lengths(text: str) -> list[int]:
    try:
        return sorted({count_of("a gap", part, 1, LONGEST_GAP) for part in text.split(",")})
    except KinesicError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
