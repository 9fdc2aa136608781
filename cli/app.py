"""The table of commands, and turning errors into messages and exit statuses."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ..motion.errors import KinesicError

# Each command is a module here with `add_arguments` and `run`, imported only if it is the one run.
COMMANDS = {
    "animate": "turn text into a checked animation",
    "validate": "check that clips are well formed",
    "score": "say what is wrong with clips' motion",
    "describe": "say what the body does, in timed sentences",
    "repair": "mend what can be mended without a model",
    "preview": "draw a contact sheet (PNG) or a moving picture (GIF)",
    "convert": "write a clip in another format, or as GLB",
    "gestures": "search the gesture library, or draw its gallery",
    "mcp": "serve the tools to a chat client",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 if all went well, 1 for bad input, and 2 for wrong usage."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = argparse.ArgumentParser(
        prog="kinesic", description="A body for LLM-driven game characters."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for name, about in COMMANDS.items():
        command = commands.add_parser(
            name, help=about, description=f"{about[0].upper()}{about[1:]}."
        )
        if arguments and arguments[0] == name:
            module = import_module(f".{name}", __package__)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    options = parser.parse_args(arguments or ["--help"])
    try:
        status = options.run(options)
        sys.stdout.flush()
    except KinesicError as error:
        print(f"kinesic: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has all it wants, as `head` does. Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        from importlib.metadata import version

        print(f"kinesic {version('kinesic')}")
        parser.exit()
