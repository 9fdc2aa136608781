import argparse
from dataclasses import asdict

from ..motion import save
from ..motion.repair import repair
from .batch import Report, beside, read_clip, show
from .options import add_expect, add_format, add_json, expectations


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument(
        "-o", "--output", metavar="OUT", help="default: FILE's name with .repaired.json"
    )
    add_format(parser)
    add_expect(parser)
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    result = repair(read_clip(options.file, options.format), expectations(options))
    output = save(result.document, options.output or beside(options.file, ".repaired.json"))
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
