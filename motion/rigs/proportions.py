"""A character's size: its units, its floor, and a `Rig` with its proportions."""

from collections.abc import Mapping

import numpy as np

from ..arrays import UP, Vectors, length
from ..body.bones import BONE, BONES, PARENTS, SIDES
from ..body.rig import STANDARD_RIG, Rig
from .hierarchy import Hierarchy
from .skeleton import Pose
from .stance import BACKBONE, both

STATURE = 1.75
"""The standard rig's height in metres."""
CMU_UNIT = 0.0254 / 0.45

# Metres in a unit, and the statures for which it is believed. The common units get more rope.
_UNITS = [(1.0, 0.5, 4.0), (0.01, 0.8, 4.0), (0.001, 0.8, 4.0)] + [
    (unit, 1.3, 2.2) for unit in (0.0254, CMU_UNIT, 0.1, 0.3048)
]
_BELIEVED = (0.1, 12.0)
"""A file that states its unit is doubted only if the stature would then be outside this."""
_TRUNK = [BONE[bone] for bone in BACKBONE]
_STANDARD = STANDARD_RIG.positions


def leg_length(places: Vectors, bones: Mapping[str, int] = BONE) -> float:
    """Return the mean length from hip through knee to ankle."""
    joints = places[[both(bones, bone) for bone in ("UpperLeg", "LowerLeg", "Foot")]]
    return float(length(np.diff(joints, axis=0)).sum() / 2)


def stature(places: Vectors, bones: Mapping[str, int] = BONE) -> float:
    """Return how tall a person with these legs and this trunk is, in any pose."""
    return STATURE * _shoulders_to_ankles(places, bones) / _shoulders_to_ankles(_STANDARD, BONE)


def find_unit(pose: Pose, bones: Mapping[str, int], stated: float | None) -> float:
    """Return the metres in a unit: as stated, or the usual unit that gives a person's height."""
    tall = stature(pose.positions, bones)
    units = [(stated, *_BELIEVED), *_UNITS] if stated else _UNITS
    return next((unit for unit, low, high in units if low <= tall * unit <= high), STATURE / tall)


def ankle_height(
    anatomy: Hierarchy, bones: Mapping[str, int], straight: Pose, rest: Pose | None
) -> float:
    """Return how far the ankles are above the soles. Both poses are in metres, and Y-up."""
    size = stature(straight.positions, bones) / STATURE
    ankles = both(bones, "Foot")
    feet = [node for ankle in ankles for node in anatomy.subtree(ankle)]
    drop = straight.positions[ankles, 1].min() - straight.positions[feet, 1].min()
    if rest is not None:
        height = rest.positions[ankles, 1].min()
        if max(drop - 0.03 * size, 0.02 * size) < height < max(drop + 0.06 * size, 0.2 * size):
            return float(height)
    usual = _STANDARD[BONE["leftFoot"], 1] * size
    return float(np.clip(drop + 0.01 * size, 0.7 * usual, 2 * usual) if drop > 0 else usual)


def make_rig(bones: Mapping[str, int], straight: Pose, ankles: float) -> Rig:
    """Return the rig of a T-pose in our axes and units, with its ankles that far above y = 0."""
    known = np.array([bone in bones for bone in BONES])
    places = straight.positions[[bones.get(bone, 0) for bone in BONES]]
    places = places - places[0]
    places += (ankles - places[both(BONE, "Foot"), 1].min()) * UP
    size = stature(places) / STATURE

    # The trunk is stretched between its known bones, and the shoulders stand in for a neck.
    shoulders = both(BONE, "UpperArm")
    if not known[_TRUNK[-2:]].any():
        above = _STANDARD[BONE["neck"]] - _STANDARD[shoulders].mean(axis=0)
        places[BONE["neck"]] = places[shoulders].mean(axis=0) + above * size
        known[BONE["neck"]] = True
    anchors = [bone for bone in _TRUNK if known[bone]]
    for bone in _TRUNK[: _TRUNK.index(anchors[-1])]:
        level, levels = _STANDARD[bone, 1], _STANDARD[anchors, 1]
        places[bone] = [np.interp(level, levels, values) for values in places[anchors].T]
        known[bone] = True

    for side in SIDES:
        collar, arm, toes = (BONE[side + bone] for bone in ("Shoulder", "UpperArm", "Toes"))
        if not known[collar]:
            width = length(np.subtract(*places[shoulders]) / 2) / abs(_STANDARD[arm, 0])
            places[collar] = places[arm] - STANDARD_RIG.offsets[arm] * width
        if not known[toes]:
            places[toes] = places[PARENTS[toes]] + STANDARD_RIG.offsets[toes] * size
            places[toes, 1] = min(_STANDARD[toes, 1] * size, ankles)
        known[[collar, toes]] = True
    for bone in np.flatnonzero(~known):
        places[bone] = places[PARENTS[bone]] + STANDARD_RIG.offsets[bone] * size
    places.flags.writeable = False
    return Rig(places)


def _shoulders_to_ankles(places: Vectors, bones: Mapping[str, int]) -> float:
    trunk = places[both(bones, "UpperArm")] - places[both(bones, "UpperLeg")]
    return leg_length(places, bones) + float(length(trunk.mean(axis=0)))
