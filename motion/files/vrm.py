"""The table of bones in VRM 0.x, VRM 1.0 and VRM Animation."""

from typing import TYPE_CHECKING

from ..body.skeleton import BONES

if TYPE_CHECKING:
    from .gltf_reader import Gltf

ANIMATION = "VRMC_vrm_animation"
EYES = ("leftEye", "rightEye")
"""These follow an avatar's gaze, and the specification keeps them out of an animation."""

_OLD_THUMB = {"thumbproximal": "thumbmetacarpal", "thumbintermediate": "thumbproximal"}


def is_vrm0(gltf: "Gltf | None") -> bool:
    """Return whether a file is VRM 0.x. One that was upgraded may keep the old extension too."""
    return bool(gltf and gltf.extension("VRM") and not gltf.extension("VRMC_vrm"))


def declared_bones(gltf: "Gltf") -> dict[str, int]:
    """Return the node of each bone that a file declares, by VRM 1.0's names."""
    if is_vrm0(gltf):
        listed = gltf.extension("VRM").get("humanoid", {}).get("humanBones", [])
        table = {str(entry.get("bone")).lower(): entry for entry in listed}
    else:
        humanoid = (gltf.extension("VRMC_vrm") or gltf.extension(ANIMATION)).get("humanoid", {})
        table = {name.lower(): entry for name, entry in humanoid.get("humanBones", {}).items()}
    if is_vrm0(gltf) or any("thumbintermediate" in name for name in table):
        table = {_as_in_vrm1(name): entry for name, entry in table.items()}
    unwanted = EYES if gltf.format == "vrma" else ()
    nodes = {b: table.get(b.lower(), {}).get("node") for b in BONES if b not in unwanted}
    count = len(gltf.document.get("nodes", []))
    return {bone: node for bone, node in nodes.items() if type(node) is int and 0 <= node < count}


def _as_in_vrm1(bone: str) -> str:
    side, thumb, joint = bone.partition("thumb")
    return side + _OLD_THUMB.get(thumb + joint, thumb + joint)
