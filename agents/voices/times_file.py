"""The JSON file in which a user gives a speech engine's times."""

import os

from pydantic import BaseModel, Field, ValidationError

from ...motion import KinesicError
from ...motion.disk import read_text
from ...motion.errors import quote
from ...motion.json_text import read_object
from .base import Utterance

MAX_BYTES = 4 * 2**20
_FORM = 'Write {"word_times": [0.1, 0.4]}, "letter_times" likewise, or "visemes": [[0.1, "PP"]].'


class _Times(BaseModel):
    word_times: list[float] = Field(default=[], fail_fast=True)
    letter_times: list[float] = Field(default=[], fail_fast=True)
    visemes: list[tuple[float, str | int]] = Field(default=[], fail_fast=True)


def read_times(path: str | os.PathLike[str]) -> Utterance:
    """Read a JSON file with any of an utterance's `word_times`, `letter_times` and `visemes`."""
    text = read_text(path, MAX_BYTES)
    try:
        given = {name: value for name, value in read_object(text)[0].items() if value is not None}
        if strange := [name for name in given if name not in _Times.model_fields]:
            raise KinesicError(f"There is no field {quote(strange[0])}. {_FORM}")
        if not any(given.values()):
            raise KinesicError(f"It has none. {_FORM}")
        return Utterance(**vars(_Times.model_validate(given)))
    except ValidationError as error:
        problem = error.errors()[0]
        cause = f"{quote('.'.join(map(str, problem['loc'])))}: {problem['msg']}. {_FORM}"
    except KinesicError as error:
        cause = str(error)
    raise KinesicError(f"Cannot use the times in {path}. {cause}")
