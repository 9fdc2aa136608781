"""How a skeleton stands in its file: whether in a person's pose, which way up, facing where."""

from collections.abc import Container, Mapping
from dataclasses import replace

import numpy as np

from .. import rotations as rot
from ..arrays import Quats, Vectors, across, cross, dot, length, unit
from ..body.bones import BONE, BONES, PARENTS, SIDES
from ..errors import KinesicError
from .overrides import AXES, Overrides
from .skeleton import Pose, Skeleton, Take

BACKBONE = ("hips", "spine", "chest", "upperChest", "neck", "head")

_MOST_SAMPLES = 240


def both(bones: Mapping[str, int], bone: str) -> list[int]:
    """Return the left and the right node of a bone such as "Foot"."""
    return [bones[side + bone] for side in SIDES]


def bone_above(bone: str, bones: Container[str]) -> str | None:
    """Return the nearest of some `bones` from which one hangs; None for the hips."""
    if bone == "hips":
        return None
    above = BONES[PARENTS[BONE[bone]]]
    return above if above in bones else bone_above(above, bones)


def stands(bones: Mapping[str, int], pose: Pose) -> bool:
    """Return whether a pose is a standing person's, and not bones laid along an axis."""
    joints = ("UpperLeg", "Foot", "UpperArm", "LowerArm")
    return are_upright(*(pose.positions[both(bones, bone)] for bone in joints))


def are_upright(hips: Vectors, ankles: Vectors, shoulders: Vectors, elbows: Vectors) -> bool:
    """Return whether these joints, each (2, 3) from left to right, are a standing person's."""
    up, left = unit((shoulders - hips).mean(axis=0)), unit(hips[0] - hips[1])
    return bool(
        (dot(unit(hips - ankles), up) > 0.7).all()
        and (dot(unit(elbows - shoulders), up) < 0.7).all()
        and dot(unit(shoulders[0] - shoulders[1]), left) > 0.8
        and abs(dot(up, left)) < 0.3
    )


def sampled(take: Take) -> Take:
    """Return enough of a take's frames to tell what it usually does."""
    step = -(-take.frames // _MOST_SAMPLES)
    tracks = {
        name: {node: values[::step] for node, values in getattr(take, name).items()}
        for name in ("rotations", "translations", "scales")
    }
    return replace(take, frames=len(range(0, take.frames, step)), **tracks)


def typical_pose(skeleton: Skeleton, take: Take) -> Pose:
    """Return the pose in which each joint has its mean rotation over a take."""
    take = sampled(take)
    saved = skeleton.saved or skeleton
    rotations, translations = saved.rotations.copy(), saved.translations.copy()
    for node, track in take.rotations.items():
        rotations[node] = np.linalg.eigh(track.T @ track)[1][:, -1]
    for node, track in take.translations.items():
        translations[node] = np.median(track, axis=0)
    return skeleton.posed(rotations, translations)


def nearest_axis(direction: Vectors) -> str:
    """Return the key of `AXES` that is nearest to a direction."""
    return max(AXES, key=lambda name: float(dot(AXES[name], direction)))


def find_turn(
    skeleton: Skeleton, bones: Mapping[str, int], pose: Pose, take: Take | None, given: Overrides
) -> Quats:
    """Return the rotation from the file's world to ours. `pose` is from `take`, if there is one."""
    nodes = both(bones, "UpperArm") + both(bones, "Foot")
    places = skeleton.play(sampled(take), nodes).positions if take else pose.positions[None, nodes]
    rising = (places[:, :2] - places[:, 2:]).mean(axis=(0, 1))
    axis = nearest_axis(rising)
    # An actor may lie down, and face anywhere. Files are Y-up facing +Z, or Z-up facing -Y.
    up = AXES[given.up or ("+y" if take and axis != "+z" else axis)]
    left, right = pose.positions[both(bones, "UpperLeg")]
    forward = unit(cross(left - right, up))
    if given.forward:
        forward = AXES[given.forward]
    elif take or length(forward) < 0.5:
        forward = AXES["-y" if up[2] else "+z"]
    elif dot(forward, square := AXES[nearest_axis(forward)]) > np.cos(np.radians(15)):
        forward = square
    if length(across(forward, up)) < 0.5:
        raise KinesicError('The mapping\'s "forward" is the way up. Correct it, or give "up" too.')
    return rot.from_matrix(np.array([cross(up, forward), up, forward]))
