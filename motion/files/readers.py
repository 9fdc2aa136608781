"""The table of other tools' files that can be read. A reader loads only when it is needed."""

import os
import re
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import KinesicError, quote

if TYPE_CHECKING:
    from .source import Source

_GLTF = ("gltf_takes", "read_gltf")
READERS = {
    ".bvh": ("bvh_reader", "read_bvh"),
    ".glb": _GLTF,
    ".gltf": _GLTF,
    ".vrm": _GLTF,
    ".vrma": _GLTF,
    ".fbx": ("fbx_reader", "read_fbx"),
    ".anim": ("anim_reader", "read_anim"),
}


def has_reader(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() in READERS


def split_animation(path: str | os.PathLike[str]) -> tuple[str, str | None]:
    """Split "hero.glb#Walk" into a file and an animation, unless that is the whole file's name."""
    path = os.fspath(path)
    match = re.fullmatch(rf"(.+?(?:{'|'.join(map(re.escape, READERS))}))#(.+)", path, re.IGNORECASE)
    return (match[1], match[2]) if match and not os.path.lexists(path) else (path, None)


def open_source(path: str | os.PathLike[str]) -> "Source":
    """Read a file's skeleton and find its animations. The extension says what it is."""
    if not has_reader(path):
        raise KinesicError(
            f"Cannot tell what {quote(path, 200)} is. Its name must end in {', '.join(READERS)}."
        )
    module, function = READERS[Path(path).suffix.lower()]
    return getattr(import_module(f".{module}", __package__), function)(Path(path))
