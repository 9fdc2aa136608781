"""The table of bones in VRM 0.x, VRM 1.0 and VRM Animation."""

from collections.abc import Callable
from typing import Any, TypeAlias

from ...body.bones import BONES

Extensions: TypeAlias = Callable[[str], dict[str, Any]]
"""Gives a file's extension of that name, or an empty object."""

ANIMATION = "VRMC_vrm_animation"
EYES = ("leftEye", "rightEye")
"""These follow an avatar's gaze, and the specification keeps them out of an animation."""

_OLD_THUMB = {"thumbproximal": "thumbmetacarpal", "thumbintermediate": "thumbproximal"}


def is_old(extension: Extensions) -> bool:
    """Return whether a file is VRM 0.x. One that was upgraded may keep the old extension too."""
    return bool(extension("VRM") and not extension("VRMC_vrm"))


def declared_bones(extension: Extensions, count: int) -> dict[str, int]:
    """Return the node of each bone that a file of `count` nodes declares, by VRM 1.0's names."""
    if is_old(extension):
        listed = extension("VRM").get("humanoid", {}).get("humanBones", [])
        table = {str(entry.get("bone")).lower(): entry for entry in listed}
    else:
        humanoid = (extension("VRMC_vrm") or extension(ANIMATION)).get("humanoid", {})
        table = {name.lower(): entry for name, entry in humanoid.get("humanBones", {}).items()}
    if is_old(extension) or any("thumbintermediate" in name for name in table):
        table = {_as_in_vrm1(name): entry for name, entry in table.items()}
    unwanted = EYES if extension(ANIMATION) else ()
    nodes = {b: table.get(b.lower(), {}).get("node") for b in BONES if b not in unwanted}
    return {bone: node for bone, node in nodes.items() if type(node) is int and 0 <= node < count}


def _as_in_vrm1(bone: str) -> str:
    side, thumb, joint = bone.partition("thumb")
    return side + _OLD_THUMB.get(thumb + joint, thumb + joint)
