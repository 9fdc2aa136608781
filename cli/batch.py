"""Reading a command's clips, and printing its reports as text or as JSON."""

import argparse
import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from ..motion import Document, KinesicError, load, parse
from ..motion.disk import MAX_TEXT_BYTES, decode, too_large
from ..motion.files.kinds import split_animation
from ..motion.formats.problems import InvalidClip, list_problems
from ..terminal.options import expanded


class Report(NamedTuple):
    """A command's result for one file, as JSON fields and as lines of text."""

    fields: dict[str, Any]
    headline: str
    lines: list[str]
    ok: bool = True


def read_input(options: argparse.Namespace, name: str) -> Document:
    """Read a clip as the options of `add_reading` say."""
    return read_clip(name, options.format, options.animation, options.skeleton)


def read_valid(options: argparse.Namespace, name: str) -> Document:
    """As `read_input`, for a command that does not report problems: they go to stderr."""
    try:
        document = read_input(options, name)
        document.require_valid()
    except KinesicError as error:
        raise KinesicError(f"{name}: {error}") from None
    for line in list_problems(document.problems):
        print(f"{name}: {line.removeprefix('- ')}", file=sys.stderr)
    return document


def read_clip(
    name: str, format: str | None, animation: str | None = None, skeleton: str | None = None
) -> Document:
    if name == "-":
        if len(raw := sys.stdin.buffer.read(MAX_TEXT_BYTES + 1)) > MAX_TEXT_BYTES:
            raise too_large("Standard input", MAX_TEXT_BYTES)
        return parse(decode(raw, "Standard input"), format)
    return load(name, format, animation=animation, skeleton=skeleton)


def for_each_file(options: argparse.Namespace, examine: Callable[[Document], Report]) -> int:
    """Report on each file, and return the exit status. A bad one does not stop the rest."""
    all_ok = True
    for name in expanded(options.files):
        try:
            document = read_input(options, name)
            report = examine(document)
        except KinesicError as error:
            all_ok = False
            fields: dict[str, Any] = {"file": name, "valid": False, "error": str(error)}
            if isinstance(error, InvalidClip):
                fields["problems"] = [asdict(problem) for problem in error.problems]
            if options.json:
                print(json.dumps(fields))
            else:
                print(f"{name}: {error}", file=sys.stderr)
            continue
        all_ok &= report.ok
        show(
            options,
            {"file": name, "format": document.format},
            f"{name} ({document.format})",
            report,
        )
    return 0 if all_ok else 1


def show(
    options: argparse.Namespace, identity: dict[str, Any], subject: str, report: Report
) -> None:
    if options.json:
        print(json.dumps(identity | report.fields))
    else:
        print(f"{subject}: {report.headline}", *report.lines, sep="\n")


def problems_of(document: Document) -> list[dict[str, Any]]:
    return [asdict(problem) for problem in document.problems]


def beside(name: str, ending: str) -> Path:
    """Return a name for an output, next to its input."""
    path = Path("clip" if name == "-" else split_animation(name)[0])
    return path.with_name(path.stem + ending)


def printable(text: str) -> str:
    """Return a model's or a user's text without what would send commands to the terminal."""
    return "".join(sign if sign.isprintable() or sign == "\n" else " " for sign in text)
