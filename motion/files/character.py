"""Reading a user's character: a file, and the person that its skeleton is."""

import os
from dataclasses import dataclass
from pathlib import Path

from ..rigs.humanoid import Humanoid, find_humanoid
from ..rigs.overrides import Overrides, read_overrides
from .readers import open_source
from .source import Source

MAPPING_ENDING = ".rig.json"


@dataclass(frozen=True, eq=False)
class Character:
    path: Path
    source: Source
    """`source.gltf` is the whole file, meshes and all, if it is GLB, glTF or VRM."""
    humanoid: Humanoid
    overrides: Overrides


def mapping_beside(path: Path) -> Path | None:
    """Return the `hero.rig.json` that belongs to `hero.glb`, if there is one."""
    for ending in (MAPPING_ENDING, MAPPING_ENDING.upper(), ".rig.JSON"):
        # A link could lead out of the folder to which the tools are confined.
        if os.path.isfile(beside := path.with_suffix(ending)) and not beside.is_symlink():  # noqa: PTH113
            return beside
    return None


def read_character(
    path: str | os.PathLike[str], mapping: str | os.PathLike[str] | None = None
) -> Character:
    """Read the skeleton of a GLB, glTF, VRM, FBX or BVH.

    `mapping` is a file of overrides. Without it, a `hero.rig.json` beside `hero.glb` is used.
    """
    path = Path(path)
    source = open_source(path)
    mapping = mapping_beside(path) if mapping is None else mapping
    overrides = Overrides() if mapping is None else read_overrides(mapping)
    motion = (lambda: source.take(0)) if source.animations else None
    return Character(path, source, find_humanoid(source.armature, overrides, motion), overrides)
