"""What was made of a skeleton, for people and programs, and as a mapping file to edit."""

from typing import Any

from .. import rotations as rot
from ..arrays import FORWARD, UP, dot
from ..body.skeleton import BONES
from .humanoid import Humanoid
from .overrides import AXES, VERSION, Overrides
from .proportions import stature
from .stance import nearest_axis


def summarise(humanoid: Humanoid) -> dict[str, Any]:
    up, forward = (rot.rotate(rot.inverse(humanoid.turn), axis) for axis in (UP, FORWARD))
    return {
        "found_by": humanoid.found_by,
        "up": nearest_axis(up),
        "forward": nearest_axis(forward),
        "unit": float(f"{humanoid.scale:.6g}"),
        "height": round(stature(humanoid.rig.positions), 2),
        "rest_pose": humanoid.rest_pose,
        "bones": {bone: _reference(humanoid, bone) for bone in humanoid.bones},
        "missing": [bone for bone in BONES if bone not in humanoid.bones],
    }


def as_mapping(humanoid: Humanoid, given: Overrides) -> dict[str, Any]:
    """Return a mapping file that changes nothing until it is edited."""
    summary = summarise(humanoid)
    square = dot(rot.rotate(humanoid.turn, AXES[summary["forward"]]), FORWARD) > 1 - 1e-9
    return {
        "version": VERSION,
        # A stated "up" holds for the motion too, which may have another than the skeleton.
        "up": given.up,
        "forward": summary["forward"] if square else None,
        "unit": summary["unit"],
        "bones": {bone: summary["bones"].get(bone) for bone in BONES},
    }


def _reference(humanoid: Humanoid, bone: str) -> str | int:
    """Return a node's name, or its index where the name would lead to another node."""
    node, armature = humanoid.bones[bone], humanoid.armature
    name = armature.names[node]
    return (
        name
        if name and next(n for n in armature.order if armature.names[n] == name) == node
        else node
    )
