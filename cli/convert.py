import argparse
import sys

from ..motion import load, save
from ..motion.files.export import EXTENSIONS
from ..motion.formats.problems import list_problems
from ..motion.loss import conversion_loss
from .batch import read_clip
from .options import add_format, add_polish


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="IN")
    parser.add_argument("output", metavar="OUT", help=f"ends in {' or '.join(EXTENSIONS)}")
    add_format(parser)
    add_format(parser, "--to", "the format of a .json output (default: the input's)")
    add_polish(parser)


def run(options: argparse.Namespace) -> int:
    document = read_clip(options.input, options.format)
    output = save(document, options.output, options.to, polish=options.polish)
    notes = list_problems(document.problems)
    if options.to and not options.polish:
        notes += conversion_loss(document, load(output, options.to))
    for note in notes:
        print(note, file=sys.stderr)
    print(f"Wrote {output}")
    return 0
