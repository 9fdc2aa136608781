"""Sources and characters that keep the glTF they came from, with its meshes and materials."""

from dataclasses import dataclass

from ...rigs.character import Character
from ..source import Source
from . import vrm
from .document import Gltf


@dataclass(frozen=True, eq=False, kw_only=True)
class GltfSource(Source):
    gltf: Gltf


@dataclass(frozen=True, eq=False)
class GltfCharacter(Character):
    gltf: Gltf


def gltf_of(owner: Source | Character) -> Gltf | None:
    """Return the whole file that a source or a character was read from, if that is a glTF."""
    return owner.gltf if isinstance(owner, GltfSource | GltfCharacter) else None


def is_vrm0(owner: Source | Character) -> bool:
    """Say whether a source or a character was read from VRM 0.x, which faces the other way."""
    return bool((gltf := gltf_of(owner)) and vrm.is_old(gltf.extension))
