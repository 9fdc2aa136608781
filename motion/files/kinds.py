"""Telling other tools' files by their names. Unlike their readers, this is quick to import."""

import os
import re
from pathlib import Path

KINDS = (".bvh", ".glb", ".gltf", ".vrm", ".vrma", ".fbx", ".anim")
MAPPING_ENDING = ".rig.json"


def has_reader(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() in KINDS


def mapping_beside(path: Path) -> Path | None:
    """Return the `hero.rig.json` that belongs to `hero.glb`, if there is one."""
    for ending in (MAPPING_ENDING, MAPPING_ENDING.upper(), ".rig.JSON"):
        # A link could lead out of the folder to which the tools are confined.
        if os.path.isfile(beside := path.with_suffix(ending)) and not beside.is_symlink():  # noqa: PTH113
            return beside
    return None


def split_animation(path: str | os.PathLike[str]) -> tuple[str, str | None]:
    """Split "hero.glb#Walk" into a file and an animation, unless that is the whole file's name."""
    path = os.fspath(path)
    match = re.fullmatch(rf"(.+?(?:{'|'.join(map(re.escape, KINDS))}))#(.+)", path, re.IGNORECASE)
    return (match[1], match[2]) if match and not os.path.lexists(path) else (path, None)
