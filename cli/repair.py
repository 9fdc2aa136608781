import argparse
from dataclasses import asdict

from ..motion import save
from ..motion.repair import repair
from ..terminal.options import add_json
from .batch import Report, beside, read_valid, show
from .options import add_expect, add_reading, expectations


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument(
        "-o", "--output", metavar="OUT", help="default: FILE's name with .repaired.json, or .glb"
    )
    add_reading(parser)
    add_expect(parser)
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    result = repair(read_valid(options, options.file), expectations(options))
    # JSON would thin the keys of motion that came from another tool's file.
    ending = ".repaired.json" if result.document.written else ".repaired.glb"
    output = save(result.document, options.output or beside(options.file, ending))
    fields = result.score.to_json() | {
        "output": str(output),
        "changes": [asdict(change) for change in result.changes],
        "rewrite_advised": result.rewrite_advised,
        "notes": result.notes,
    }
    identity = {"file": options.file, "format": result.document.format}
    show(
        options,
        identity,
        f"Wrote {output}",
        Report(fields, result.score.summary(), result.details()),
    )
    return 0
