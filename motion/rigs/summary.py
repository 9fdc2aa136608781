"""What was made of a skeleton, for people and programs, and as a mapping file to edit."""

from collections.abc import Mapping
from typing import Any

from .. import rotations as rot
from ..arrays import FORWARD, UP, dot
from ..body.bones import BONES
from .bone_map import BoneMap
from .faces.abilities import means
from .faces.face import NO_FACE, Face
from .overrides import AXES, VERSION, Overrides
from .proportions import stature
from .stance import nearest_axis


def summarise(bone_map: BoneMap) -> dict[str, Any]:
    """Return what was found of a skeleton, as JSON."""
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


def summarise_face(face: Face) -> dict[str, Any]:
    """Return what a face can do, and with which controls, as JSON."""
    used = {*face.used, *(morph.control for morph in face.morphs)}
    return {
        "can": means(face),
        "eyes": face.eyes,
        "curves": face.table,
        "unused": [control for control in face.controls.binds if control not in used],
    }


def as_mapping(bone_map: BoneMap, given: Overrides, face: Face = NO_FACE) -> dict[str, Any]:
    """Return a mapping file that changes nothing until it is edited."""
    summary = summarise(bone_map)
    rows = {curve: _as_written(row) for curve, row in face.own.items()}
    square = dot(rot.rotate(bone_map.turn, AXES[summary["forward"]]), FORWARD) > 1 - 1e-9
    return {
        "version": VERSION,
        # A stated "up" holds for the motion too, which may have another than the skeleton.
        "up": given.up,
        "forward": summary["forward"] if square else None,
        "unit": summary["unit"],
        "bones": {bone: summary["bones"].get(bone) for bone in BONES},
    } | ({"face": rows} if rows else {})


def _as_written(row: Mapping[str, float]) -> str | Mapping[str, float] | None:
    return next(iter(row)) if list(row.values()) == [1.0] else row or None


def _reference(bone_map: BoneMap, bone: str) -> str | int:
    """Return a node's name, or its index where the name would lead to another node."""
    node, skeleton = bone_map.bones[bone], bone_map.skeleton
    name = skeleton.names[node]
    return (
        name
        if name and next(n for n in skeleton.order if skeleton.names[n] == name) == node
        else node
    )
