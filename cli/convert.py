import argparse
import sys

from ..motion import load, save
from ..motion.files.export import EXTENSIONS
from ..motion.formats.problems import list_problems
from ..motion.loss import conversion_loss
from .batch import read_input
from .options import add_format, add_polish, add_reading


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="IN")
    parser.add_argument("output", metavar="OUT", help=f"ends in {' or '.join(EXTENSIONS)}")
    add_reading(parser)
    add_format(parser, "--to", "the format of a .json output (default: the input's)")
    add_polish(parser)


def run(options: argparse.Namespace) -> int:
    document = read_input(options, options.input)
    output = save(document, options.output, options.to, polish=options.polish)
    notes = list_problems(document.problems)
    reworded = output.suffix.lower() == ".json" and (options.to or not document.written)
    if reworded and not options.polish:
        notes += conversion_loss(document, load(output, options.to))
    for note in notes:
        print(note, file=sys.stderr)
    print(f"Wrote {output}")
    return 0
