"""The options that several commands share."""

import argparse
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..motion import KinesicError
from ..motion.disk import read_text
from ..motion.formats.problems import as_list
from ..motion.formats.registry import FORMATS
from ..motion.intent import Expectation, parse_expectations
from ..motion.json_text import read_object_or_list
from ..terminal.options import MODEL_HELP, add_connection, add_gestures, add_json, format_name
from .batch import printable

if TYPE_CHECKING:
    from ..agents import Settings
    from ..agents.voices import Voice
    from ..motion.rigs.character import Character


def number_within(least: float, most: float, what: str = "a number") -> Callable[[str], float]:
    """Return an option's `type`."""

    def read(text: str) -> float:
        with suppress(ValueError):
            if least <= (number := float(text)) <= most:
                return number
        raise argparse.ArgumentTypeError(f"give {what} from {least:g} to {most:g}")

    return read


def add_format(
    parser: argparse.ArgumentParser,
    flag: str = "--format",
    about: str = "the clip's format (default: detected)",
) -> None:
    parser.add_argument(flag, type=format_name, metavar="F", help=f"{about}: {', '.join(FORMATS)}")


def add_reading(parser: argparse.ArgumentParser) -> None:
    """Add the options that `batch.read_input` goes by."""
    add_format(parser, about="a JSON clip's format (default: detected)")
    parser.add_argument(
        "--animation",
        metavar="NAME",
        help="which of a file's animations, by name or number; the same as FILE#NAME",
    )
    add_skeleton(parser)


def add_skeleton(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--skeleton", metavar="FILE", help="the character that a Unity .anim was made for"
    )


def add_files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="clips; - reads standard input")
    add_reading(parser)
    add_json(parser)


def add_polish(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--polish", action="store_true", help="add breathing and follow-through")


def add_expect(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--expect",
        action="append",
        default=[],
        metavar="TEXT",
        help='what the clip must do, as "hand above head", or a file with one a line; may repeat',
    )


def expectations(options: argparse.Namespace) -> tuple[Expectation, ...]:
    found: list[str | Expectation] = []
    for item in options.expect:
        is_file = os.path.isfile(item) or Path(item).suffix.lower() in (".txt", ".json")  # noqa: PTH113
        found += _expectations_in(item) if is_file else [item]
    return parse_expectations(found)


def _expectations_in(path: str) -> tuple[Expectation, ...]:
    lines = [read_text(path).strip()]
    if lines[0].startswith(("[", "{")):
        data = read_object_or_list(lines[0], "expect")
        lines = map(str, as_list(data.get("expect", data.get("expectations"))))
    if found := parse_expectations(lines):
        return found
    raise KinesicError(f'{path} has no expectations. Write one a line, as "hand above head".')


def add_model(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model")
    group.add_argument("--model", default="offline", metavar="M", help=MODEL_HELP)
    group.add_argument("--temperature", type=float, metavar="T")
    group.add_argument("--reasoning-effort", metavar="LEVEL")
    add_connection(group)
    group.add_argument(
        "--no-schema", action="store_true", help="do not hold answers to the JSON Schema"
    )
    group.add_argument(
        "--starts-in-reasoning",
        action="store_true",
        help="hold speech until </think>, for a model that writes no opening tag",
    )
    add_gestures(parser)


def settings(options: argparse.Namespace) -> "Settings":
    from ..agents import Settings

    return Settings(
        base_url=options.base_url,
        temperature=options.temperature,
        reasoning_effort=options.reasoning_effort,
        max_tokens=options.max_tokens,
        structured=not options.no_schema,
        timeout=options.timeout,
        starts_in_reasoning=options.starts_in_reasoning,
    )


def add_things(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--thing",
        action="append",
        default=[],
        type=_thing,
        metavar="NAME=X,Y,Z[:USE[:W,H,D[:FACING]]]",
        help="something to point at, go to or pick up, in metres left, up and forward; its use "
        "is hold, sit or avoid; may repeat",
    )


def add_acting(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--mood",
        default="neutral",
        metavar="MOOD",
        help="neutral, happy, sad, angry, afraid, tired, proud or shy",
    )
    parser.add_argument(
        "--style",
        default="neutral",
        metavar="STYLE",
        help="neutral, reserved, expressive, formal, casual or gruff, or a style file",
    )
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="another number is another person"
    )


def add_voice(parser: argparse.ArgumentParser, *, several: bool = False) -> None:
    parser.add_argument(
        "--voice",
        action="append" if several else "store",
        metavar="VOICE",
        help="piper:NAME, or openai:MODEL/VOICE" + "; may repeat, for a choice" * several,
    )
    parser.add_argument(
        "--voice-url",
        metavar="URL",
        help="any server with OpenAI's speech route (default: --base-url, or OpenAI)",
    )


def voice_of(options: argparse.Namespace, name: str) -> "Voice":
    from ..agents.voices import load_voice

    return load_voice(name, options.voice_url or options.base_url)


def _thing(text: str) -> tuple[str, list[float] | dict[str, object]]:
    name, _, rest = text.partition("=")
    try:
        place, use, size, facing = [*rest.split(":"), "", "", ""][: max(rest.count(":") + 1, 4)]
        fields = {
            "place": [float(metres) for metres in place.split(",")],
            "use": use or None,
            "size": [float(metres) for metres in size.split(",")] if size else None,
            "facing": float(facing or 0),
        }
    except ValueError:
        raise argparse.ArgumentTypeError(
            "write it as door=2,1,3, or with a use and a size as mug=1,0.8,2:hold:0.08,0.1,0.08"
        ) from None
    return name, fields if ":" in rest else fields["place"]


def add_character(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--character",
        metavar="FILE",
        help="play on your own character: GLB, glTF or VRM, or FBX or BVH for its skeleton",
    )


def character_of(options: argparse.Namespace, *, warns: bool = False) -> "Character | None":
    """Load `--character`. A command whose output has no notes `warns` of a doubtful mapping."""
    if options.character is None:
        return None
    from ..motion.files.characters import load_character
    from ..motion.rigs.omissions import doubts_about

    character = load_character(options.character)
    for doubt in doubts_about(character) if warns else ():
        print(printable(doubt), file=sys.stderr)
    return character
