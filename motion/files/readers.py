"""The table of other tools' files that can be read."""

import os
from pathlib import Path

from ..errors import KinesicError, quote
from .bvh.reader import read_bvh
from .fbx.reader import read_fbx
from .gltf.reader import read_gltf
from .kinds import KINDS, has_reader
from .source import Source
from .unity.reader import read_anim

READERS = dict.fromkeys(KINDS, read_gltf) | {".bvh": read_bvh, ".fbx": read_fbx, ".anim": read_anim}


def open_source(path: str | os.PathLike[str]) -> Source:
    """Read a file's skeleton and find its animations. The extension says what it is."""
    if not has_reader(path):
        raise KinesicError(
            f"Cannot tell what {quote(path, 200)} is. Its name must end in {', '.join(KINDS)}."
        )
    return READERS[Path(path).suffix.lower()](Path(path))
