"""What was made of a skeleton, for people and programs, and as a mapping file to edit."""

from typing import Any

from .. import rotations as rot
from ..arrays import FORWARD, UP, dot
from ..body.bones import BONES
from .bone_map import BoneMap
from .overrides import AXES, VERSION, Overrides
from .proportions import stature
from .stance import nearest_axis


def summarise(bone_map: BoneMap) -> dict[str, Any]:
    up, forward = (rot.rotate(rot.inverse(bone_map.turn), axis) for axis in (UP, FORWARD))
    return {
        "found_by": bone_map.found_by,
        "up": nearest_axis(up),
        "forward": nearest_axis(forward),
        "unit": float(f"{bone_map.scale:.6g}"),
        "height": round(stature(bone_map.rig.positions), 2),
        "rest_pose": bone_map.rest_pose,
        "bones": {bone: _reference(bone_map, bone) for bone in bone_map.bones},
        "missing": [bone for bone in BONES if bone not in bone_map.bones],
    }


def as_mapping(bone_map: BoneMap, given: Overrides) -> dict[str, Any]:
    """Return a mapping file that changes nothing until it is edited."""
    summary = summarise(bone_map)
    square = dot(rot.rotate(bone_map.turn, AXES[summary["forward"]]), FORWARD) > 1 - 1e-9
    return {
        "version": VERSION,
        # A stated "up" holds for the motion too, which may have another than the skeleton.
        "up": given.up,
        "forward": summary["forward"] if square else None,
        "unit": summary["unit"],
        "bones": {bone: summary["bones"].get(bone) for bone in BONES},
    }


def _reference(bone_map: BoneMap, bone: str) -> str | int:
    """Return a node's name, or its index where the name would lead to another node."""
    node, skeleton = bone_map.bones[bone], bone_map.skeleton
    name = skeleton.names[node]
    return (
        name
        if name and next(n for n in skeleton.order if skeleton.names[n] == name) == node
        else node
    )
