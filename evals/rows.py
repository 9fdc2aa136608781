"""Records from the JSON in a store's rows, which may have been edited or damaged."""

import json
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from pydantic import TypeAdapter

_Record = TypeVar("_Record")
_LARGEST = 1e100


def read_json(text: str) -> Any:
    """Raise ValueError for any number that sums and squares could not take."""
    return json.loads(text, parse_float=_amount, parse_constant=_amount, parse_int=_count)


def record_of(kind: type[_Record], fields: Any) -> _Record:
    """Build a record and those inside it. Raises ValueError if a field is not of its type."""
    return _adapter(kind).validate_python(fields)


@cache
def _adapter(kind: type) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def _amount(text: str) -> float:
    if not abs(number := float(text)) < _LARGEST:
        raise ValueError(f"{text} is out of range")
    return number


def _count(text: str) -> int:
    _amount(text)
    return int(text)
