import argparse
import sys
from pathlib import Path

from ..motion import Document, KinesicError, load, score
from ..motion.files.export import EXTENSIONS
from ..motion.formats.problems import list_problems
from ..motion.loss import conversion_loss
from ..motion.retarget import Performer, left_out
from ..terminal.options import expanded
from .batch import read_input
from .options import add_format, add_reading
from .output import add_output, character_of, check_output, write_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="IN", help="several can go into one .glb")
    parser.add_argument("output", metavar="OUT", help=f"ends in {' or '.join(EXTENSIONS)}")
    add_reading(parser)
    add_format(parser, "--to", "the format of a .json output (default: the input's)")
    add_output(parser)


def run(options: argparse.Namespace) -> int:
    output, names = Path(options.output), list(expanded(options.inputs))
    check_output(options, output, options.to)
    documents = [_read(options, name, say_which=len(names) > 1) for name in names]
    character = character_of(options)
    write_output(options, documents, output, character, options.to)
    for name, document in zip(names, documents, strict=True):
        notes = list_problems(document.problems)
        reworded = output.suffix.lower() == ".json" and (options.to or not document.written)
        if reworded and not options.polish:
            notes += conversion_loss(document, load(output, options.to))
        for note in notes + (_on_character(document, character) if character else []):
            print(f"{name}: {note}" if len(names) > 1 else note, file=sys.stderr)
    print(f"Wrote {output}")
    return 0


def _read(options: argparse.Namespace, name: str, *, say_which: bool) -> Document:
    try:
        document = read_input(options, name)
        document.require_valid()
    except KinesicError as error:
        raise KinesicError(f"{name}: {error}" if say_which else str(error)) from None
    return document


def _on_character(document: Document, character: Performer) -> list[str]:
    return score(document, character=character).details() + left_out(character, document.clip())
