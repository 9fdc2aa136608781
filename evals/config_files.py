"""Reading the TOML and JSON files that configure a run, and checking their fields."""

import math
import os
import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..motion.disk import read_text
from ..motion.errors import KinesicError, quote, unknown
from ..motion.json_text import read_object_or_list

_LARGEST_AMOUNT = 10**6
_MOST_BYTES = 4 * 2**20
_YES_OR_NO = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def read_table(path: str | os.PathLike[str], list_name: str) -> dict[str, Any]:
    """Return a file's top-level table. A file that is one JSON list gives `{list_name: list}`."""
    text = read_text(path, _MOST_BYTES).replace("\r\n", "\n").replace("\r", "\n")
    with within(str(path)):
        if Path(path).suffix.lower() == ".json" or text.lstrip().startswith("{"):
            return read_object_or_list(text, list_name)
        if Path(path).suffix.lower() in (".csv", ".tsv", ".xlsx", ".yaml", ".yml"):
            raise KinesicError("this kind of file is not read here. Write it as TOML or JSON.")
        try:
            # Text that was copied from a web page has these where TOML wants plain spaces.
            return tomllib.loads(text.replace("\N{NO-BREAK SPACE}", " "))
        except (ValueError, RecursionError) as error:
            raise KinesicError(f"not valid TOML: {error}. Correct it there.") from None


@contextmanager
def within(place: str) -> Iterator[None]:
    """Put `place` in front of the message of any `KinesicError` that the block raises."""
    try:
        yield
    except KinesicError as error:
        raise KinesicError(f"{place}: {error}") from None


def fields_of(table: Any, known: Collection[str]) -> dict[str, Any]:
    """Return a table's fields under their `known` names, whatever their case, hyphens or plural."""
    if not isinstance(table, dict):
        raise KinesicError(f"this is not a table. Write one with: {', '.join(known)}.")
    fields = {}
    for written, value in table.items():
        name = written.strip().lower().replace("-", "_")
        name = next((n for n in (name, name.removesuffix("s"), f"{name}s") if n in known), None)
        if name is None:
            raise KinesicError(unknown("field", written, known))
        if name in fields:
            raise KinesicError(f"{name} is given twice. Keep one.")
        fields[name] = value
    return {name: value for name, value in fields.items() if value is not None}


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def text_of(name: str, value: Any) -> str:
    if not isinstance(value, str | int | float) or isinstance(value, bool):
        raise KinesicError(f"{name} is {quote(value)}. Write it as text, in quotes.")
    if half := re.search("[\ud800-\udfff]", str(value)):
        raise KinesicError(f"{name} has {half[0]!a}, which is half of a character. Remove it.")
    return str(value).strip()


def flag_of(name: str, value: Any) -> bool:
    flag = _YES_OR_NO.get(str(value).strip().lower())
    if flag is None:
        raise KinesicError(f"{name} is {quote(value)}. Write true or false.")
    return flag


def amount_of(name: str, value: Any) -> float:
    number = _number(value)
    if not 0 <= number <= _LARGEST_AMOUNT:
        raise KinesicError(
            f"{name} is {quote(value)}. Use one number of 0 or more, up to a million, such as 0.5."
        )
    return number


def count_of(name: str, value: Any, least: int, most: int) -> int:
    number = _number(value)
    if not (least <= number <= most and number.is_integer()):
        raise KinesicError(f"{name} is {quote(value)}. Use a whole number from {least} to {most}.")
    return int(number)


def _number(value: Any) -> float:
    try:
        return float(str(value))
    except ValueError:
        return math.nan
