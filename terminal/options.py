"""The options that both commands have."""

import argparse
import glob
import os
import re
from collections.abc import Iterator

from ..motion.errors import KinesicError
from ..motion.formats.registry import get_format

MODEL_HELP = (
    "offline (the gesture library; default), openai:NAME, anthropic:NAME, ollama:NAME, "
    "a bare name such as gpt-..., or recorded:DIR"
)


def format_name(text: str) -> str:
    try:
        return get_format(text).name
    except KinesicError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def add_gestures(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--gestures",
        action="append",
        metavar="DIR",
        help="a folder of your own gestures; may repeat (default: $KINESIC_GESTURES)",
    )


def add_connection(group: argparse._ActionsContainer) -> None:
    group.add_argument("--base-url", metavar="URL", help="a compatible server to ask instead")
    group.add_argument("--max-tokens", type=int, metavar="N", help="the longest answer")
    group.add_argument(
        "--timeout", type=float, default=600.0, metavar="S", help="the longest silence, in seconds"
    )


def expanded(names: list[str]) -> Iterator[str]:
    """Expand wildcards, which Windows shells leave to the program. `*.bvh` finds `A.BVH` too."""
    for name in names:
        wild = any(sign in name for sign in "*?") and not os.path.lexists(name)
        pattern = re.sub(r"\.[A-Za-z]+$", _in_any_case, name)
        yield from (wild and sorted(glob.glob(pattern))) or [name]  # noqa: PTH207


def _in_any_case(letters: re.Match[str]) -> str:
    return "".join(f"[{letter.lower()}{letter.upper()}]" for letter in letters[0])
