"""Telling other tools' files by their names. Unlike their readers, this is quick to import."""

import os
import re
from pathlib import Path

KINDS = (".bvh", ".glb", ".gltf", ".vrm", ".vrma", ".fbx", ".anim")


def has_reader(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() in KINDS


def split_animation(path: str | os.PathLike[str]) -> tuple[str, str | None]:
    """Split "hero.glb#Walk" into a file and an animation, unless that is the whole file's name."""
    path = os.fspath(path)
    match = re.fullmatch(rf"(.+?(?:{'|'.join(map(re.escape, KINDS))}))#(.+)", path, re.IGNORECASE)
    return (match[1], match[2]) if match and not os.path.lexists(path) else (path, None)
