"""Saving motion in the kind of file that a name's extension asks for."""

import os
from collections.abc import Callable
from pathlib import Path

from ..clip import Clip
from ..document import Document, convert
from ..errors import KinesicError, quote
from ..formats.table import DEFAULT_FORMAT
from .disk import write_whole


def _glb(clip: Clip) -> bytes:
    from .gltf import write_glb

    return write_glb([clip])


_WRITERS: dict[str, Callable[[Clip], bytes]] = {".glb": _glb}
EXTENSIONS = (".json", *_WRITERS)


def extension_of(path: str | os.PathLike[str]) -> str:
    """Return a file's extension in lower case, if it is one that can be written."""
    extension = Path(path).suffix.lower()
    if extension not in EXTENSIONS:
        choices = " or ".join(EXTENSIONS)
        raise KinesicError(
            f"Cannot tell what to write to {quote(path, 200)}. End the name in {choices}."
        )
    return extension


def encode(
    source: Document | Clip, extension: str, to: str | None = None, *, polish: bool = False
) -> bytes:
    """Return a file's bytes. JSON is in the format `to`, or else stays in its own."""
    own = source.format if isinstance(source, Document) else DEFAULT_FORMAT
    if extension != ".json" and to:
        raise KinesicError(
            f"A {extension} file has no JSON format. Leave {to} out, or write .json."
        )
    if isinstance(source, Document) and (polish or extension != ".json"):
        source = source.clip(polish=polish)
    if isinstance(source, Clip) and extension != ".json":
        return _WRITERS[extension](source)
    return convert(source, to or own).text().encode()


def save(
    source: Document | Clip,
    path: str | os.PathLike[str],
    to: str | None = None,
    *,
    polish: bool = False,
) -> Path:
    """Write a clip as JSON, or as GLB on the mannequin. The file appears whole or not at all."""
    return write_whole(path, encode(source, extension_of(path), to, polish=polish))
