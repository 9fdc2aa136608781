"""Reading a file's skeleton, and mapping it to the standard bones."""

import os
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from ..rigs.bone_map import BoneMap, map_bones
from ..rigs.faces.face import Face
from ..rigs.faces.finding import find_face
from ..rigs.overrides import Overrides, read_overrides
from .kinds import mapping_beside
from .readers import open_source
from .source import Source


@dataclass(frozen=True, eq=False)
class RiggedFile:
    path: Path
    source: Source
    bone_map: BoneMap
    overrides: Overrides
    face: Face


def read_rigged(
    path: str | os.PathLike[str], mapping: str | os.PathLike[str] | None = None
) -> RiggedFile:
    """Read the skeleton of a GLB, glTF, VRM, FBX or BVH.

    `mapping` is a file of overrides. Without it, a `hero.rig.json` beside `hero.glb` is used.
    """
    path = Path(path)
    source = open_source(path)
    # Mapping a capture reads its first take, which is usually the one that is wanted next.
    source = replace(source, take=lru_cache(maxsize=1)(source.take))
    mapping = mapping_beside(path) if mapping is None else mapping
    overrides = Overrides() if mapping is None else read_overrides(mapping)
    motion = (lambda: source.take(0)) if source.animations else None
    bone_map = map_bones(source.skeleton, overrides, motion, source.skins)
    face = find_face(source.controls, bone_map.bones, overrides.face)
    return RiggedFile(path, source, bone_map, overrides, face)
