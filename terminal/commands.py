"""Running one of a table of commands, and turning errors into messages and exit statuses."""

import argparse
import io
import os
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module

from .. import __version__
from ..motion.errors import KinesicError


def dispatch(
    parser: argparse.ArgumentParser,
    package: str,
    table: Mapping[str, str],
    arguments: Sequence[str] | None,
) -> int:
    """Run a command. The status is 0 if all went well, 1 for bad input, and 2 for wrong usage.

    `table` says what each command does. A command is a module of `package` with `add_arguments`
    and `run`, and is imported only if it is the one run.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    parser.add_argument("--version", action="version", version=f"kinesic {__version__}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for name, about in table.items():
        command = commands.add_parser(
            name, help=about, description=f"{about[0].upper()}{about[1:]}."
        )
        if arguments and arguments[0] == name:
            module = import_module(f".{name.replace('-', '_')}", package)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    options = parser.parse_args(arguments or ["--help"])
    try:
        status = options.run(options)
        sys.stdout.flush()
    except KinesicError as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # A broken pipe's reader has all it wants, as `head` does.
        if not isinstance(error, BrokenPipeError):
            advice = "Check that the output has room, and that its folder is writable."
            print(f"{parser.prog}: {error}. {advice}", file=sys.stderr)
        _abandon_unwritable_output()
        return 1
    return status


def _abandon_unwritable_output() -> None:
    """Keep Python from complaining of it again on exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
