import argparse
from dataclasses import replace
from pathlib import Path

from ..motion import score
from ..motion.blending import DEFAULT, METHODS, PARTS, blend
from ..motion.document import Imported
from ..motion.formats.registry import DEFAULT_FORMAT
from ..terminal.options import add_json, expanded
from .batch import Report, read_valid, show
from .options import add_format, add_reading, character_of
from .output import add_output, check_output, write_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="two clips or more, in order")
    parser.add_argument(
        "-o", "--output", type=Path, default="blend.glb", metavar="OUT", help="default: blend.glb"
    )
    parser.add_argument("--method", choices=METHODS, help=f"default: {DEFAULT}")
    parser.add_argument(
        "--seconds",
        type=float,
        metavar="S",
        help="each transition's length (default: from how far the poses differ)",
    )
    parser.add_argument(
        "--at",
        type=float,
        metavar="S",
        help="when the second clip breaks into the first, or its layer starts",
    )
    parser.add_argument(
        "--layer", action="store_true", help="play the other clips over the first, not after it"
    )
    parser.add_argument(
        "--parts",
        type=lambda text: text.split(","),
        metavar="P,P",
        help=f"what a layer takes, of {', '.join(list(PARTS)[1:])} (default: what it animates)",
    )
    add_reading(parser)
    add_format(parser, "--to", "the format of a .json output")
    add_output(parser)
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    check_output(options, options.output, options.to)
    character = character_of(options)
    clip = blend(
        [read_valid(options, name).clip() for name in expanded(options.files)],
        options.method,
        options.seconds,
        at=options.at,
        layered=options.layer,
        parts=options.parts,
    )
    document = Imported.of(DEFAULT_FORMAT, replace(clip, name=options.output.stem))
    write_output(options, [document], options.output, character, options.to)
    judged = score(document, character=character)
    show(
        options,
        {"output": str(options.output), "duration": clip.duration},
        f"Wrote {options.output} ({clip.duration:.2f} s)",
        Report(judged.to_json(), judged.summary(), judged.details()),
    )
    return 0
