import argparse
import json
import re
import sys
from dataclasses import asdict
from pathlib import Path

from ..evals.executors import open_executor
from ..motion.formats.registry import FORMATS
from ..prompts import VARIANTS
from ..prompts.dataset import Entry, Recipe, convert_folder, pack
from ..terminal.options import add_json, format_name
from .options import add_skeleton, number_within

_SIZES = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "ki": 2**10, "mi": 2**20, "gi": 2**30}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="searched with all its subfolders")
    parser.add_argument("-o", "--out", metavar="DIR", help="default: FOLDER's name with -dataset")
    parser.add_argument(
        "--to",
        type=format_name,
        action="append",
        metavar="F",
        help=f"a format to write; may repeat (default: all): {', '.join(FORMATS)}",
    )
    parser.add_argument(
        "--tolerance",
        type=number_within(0.01, 45, "degrees"),
        default=Recipe.tolerance,
        metavar="DEG",
        help="how far a joint may stray when keys are thinned (default: 1)",
    )
    parser.add_argument(
        "--bundle-size",
        type=_size,
        default=Recipe.bundle_bytes,
        metavar="SIZE",
        help="the most bytes in a bundle, as 500kB (default: 2MB)",
    )
    parser.add_argument(
        "--prompt",
        default=Recipe.prompt,
        metavar="P",
        help=f"the examples' prompt, a Jinja file or (default: minimal): {', '.join(VARIANTS)}",
    )
    parser.add_argument(
        "--workers",
        type=int,
        default=0,
        metavar="N",
        help="processes to convert in (default: none)",
    )
    add_skeleton(parser)
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    folder = Path(options.folder)
    output = Path(options.out or f"{folder.resolve().name}-dataset")
    formats = tuple(dict.fromkeys(options.to or FORMATS))
    recipe = Recipe(
        formats, options.tolerance, options.bundle_size, options.prompt, options.skeleton
    )
    entries = []
    with open_executor(0, max(options.workers, 0)) as (executor, _):
        for entry in convert_folder(folder, output, recipe, executor):
            entries.append(entry)
            _show(entry, options)
    totals = pack(entries, output, recipe)
    failed = sum(entry.error is not None for entry in entries)
    if options.json:
        print(json.dumps({"output": str(output), "totals": totals, "failed": failed}))
        return int(failed > 0)
    print(f"{'format':<16}{'bytes':>13}{'bundles':>9}")
    for format, total in totals.items():
        large = total["too_large_to_bundle"]
        aside = f"  {large} too large for any: raise --bundle-size or --tolerance" * (large > 0)
        print(f"{format:<16}{total['bytes']:>13,}{total['bundles']:>9}{aside}")
    count = f"{len(entries) - failed} of {len(entries)} clips"
    print(f"Wrote {count} to {output}, with keys thinned to {recipe.tolerance:g}°.")
    return int(failed > 0)


def _show(entry: Entry, options: argparse.Namespace) -> None:
    name = entry.file + (f"#{entry.animation}" if entry.animation else "")
    if options.json:
        fields = asdict(entry)
        print(json.dumps({key: value for key, value in fields.items() if value is not None}))
    elif entry.error:
        print(f"{name}: {entry.error}", file=sys.stderr)
    else:
        print(f"{name}: {entry.duration:.1f} s, {entry.description}")


def _size(text: str) -> int:
    match = re.fullmatch(r"(\d{1,12}(?:\.\d+)?) *([kmg]i?)?b?", text.strip().lower())
    if not match or (size := int(float(match[1]) * _SIZES[match[2] or ""])) < 100:
        raise argparse.ArgumentTypeError("give a size of 100 bytes or more, as 500kB or 2MB")
    return size
