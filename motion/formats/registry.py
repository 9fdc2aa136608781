"""Every format, by name."""

from ..errors import KinesicError, unknown
from .anatomical import Anatomical
from .base import Format
from .problems import Json
from .study.compressed import Compressed
from .study.encodings import DEGREES, QUATERNIONS
from .study.full import Full
from .study.tokens import Tokens

DEFAULT_FORMAT = "anatomical"

# Detection takes the first that recognises a clip.
FORMATS: dict[str, Format] = {
    format.name: format
    for format in [
        Anatomical(),
        Full(QUATERNIONS),
        Full(DEGREES),
        Compressed(QUATERNIONS),
        Compressed(DEGREES),
        Tokens(QUATERNIONS),
        Tokens(DEGREES),
    ]
}


def get_format(name: str) -> Format:
    """Return the format of that name, in any letter case."""
    try:
        return FORMATS[name.strip().lower().replace("_", "-")]
    except KeyError:
        raise KinesicError(f"There is {unknown('format', name, FORMATS)}") from None


def detect(data: Json) -> Format | None:
    """Return the format that `data` looks like, valid or not."""
    data = _with_usual_case(data, depth=2)
    return next((format for format in FORMATS.values() if format.recognises(data)), None)


_FIELDS = {
    name.lower(): name for name in ("animationName", "keyframes", "propertyName", "curve", "value")
}


def _with_usual_case(data: Json, depth: int) -> Json:
    named = {_FIELDS.get(str(name).lower(), name): value for name, value in data.items()}
    if depth > 1 and isinstance(tracks := named.get("keyframes"), list):
        named["keyframes"] = [_with_usual_case(t, 1) for t in tracks if isinstance(t, dict)]
    return named
