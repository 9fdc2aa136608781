"""The table of other tools' files that can be read."""

import os
import re
from pathlib import Path

from ..errors import KinesicError, quote
from .bvh.reader import read_bvh
from .fbx.reader import read_fbx
from .gltf.reader import read_gltf
from .source import Source
from .unity.reader import read_anim

READERS = {
    ".bvh": read_bvh,
    **dict.fromkeys((".glb", ".gltf", ".vrm", ".vrma"), read_gltf),
    ".fbx": read_fbx,
    ".anim": read_anim,
}


def has_reader(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() in READERS


def split_animation(path: str | os.PathLike[str]) -> tuple[str, str | None]:
    """Split "hero.glb#Walk" into a file and an animation, unless that is the whole file's name."""
    path = os.fspath(path)
    match = re.fullmatch(rf"(.+?(?:{'|'.join(map(re.escape, READERS))}))#(.+)", path, re.IGNORECASE)
    return (match[1], match[2]) if match and not os.path.lexists(path) else (path, None)


def open_source(path: str | os.PathLike[str]) -> Source:
    """Read a file's skeleton and find its animations. The extension says what it is."""
    if not has_reader(path):
        raise KinesicError(
            f"Cannot tell what {quote(path, 200)} is. Its name must end in {', '.join(READERS)}."
        )
    return READERS[Path(path).suffix.lower()](Path(path))
