"""What a capture's motion shows of its elbows, where its skeleton's rest misleads."""

from collections.abc import Mapping

import numpy as np

from .. import rotations as rot
from ..arrays import FORWARD, LEFT, UP, Quats, across, dot, length, unit
from ..body.bones import BONE, SIDES
from .skeleton import Pose, Skeleton, Take
from .stance import sampled

# All in degrees.
_BENT = 24.0
"""An elbow that is bent this far shows which way its hinge lies."""
_STEADY, _MIRRORED = 5.0, 10.0
_LEAST_ROLL, _MOST_ROLL = 8.0, 50.0
_SHUT = 160.0
"""Where the forearm meets the upper arm."""


def with_true_elbows(
    skeleton: Skeleton, bones: Mapping[str, int], straight: Pose, take: Take, *, posed: bool
) -> Pose:
    """Roll the upper arms until the elbows bend straight ahead. CMU's rest 30° off that.

    Only hinges that hold still through a take are believed. They must also mirror each other,
    unless the skeleton was `posed`, so that each arm's roll into the T was only a guess.
    """
    arms = [[bones[side + bone] for bone in ("UpperArm", "LowerArm", "Hand")] for side in SIDES]
    rolls = [_roll_of_hinge(skeleton, arm, straight, sampled(take)) for arm in arms]
    if not posed and not (all(rolls) and np.ptp(rolls) < _MIRRORED):
        return straight
    rotations = straight.rotations.copy()
    for (upper, lower, _), roll in zip(arms, rolls, strict=True):
        along = unit(straight.positions[lower] - straight.positions[upper])
        turn = rot.about(along * np.sign(along[0]), np.radians(roll))
        rotations[upper] = rot.multiply(turn, rotations[upper])
    return Pose(straight.positions, rotations)


def _roll_of_hinge(skeleton: Skeleton, nodes: list[int], straight: Pose, take: Take) -> float:
    """Return the degrees above straight ahead that an elbow bends, or 0 if that is not clear."""
    arm = skeleton.play(take, nodes)
    to_t = rot.multiply(straight.rotations[nodes[0]], rot.inverse(arm.rotations[:, 0]))
    upper, lower = rot.rotate(to_t[:, None], unit(np.diff(arm.positions, axis=1))).swapaxes(0, 1)
    folds = across(lower, upper)
    folds = folds[length(folds) > np.sin(np.radians(_BENT))]
    if not len(folds):
        return 0.0
    angles = np.degrees(np.arctan2(folds[:, 1], folds[:, 2]))
    strays = np.abs(angles - np.median(angles))
    steady = np.quantile(strays, 0.7) < _STEADY
    usual = float(np.mean(angles) if angles.std() < _STEADY else np.median(angles))
    return usual if steady and _LEAST_ROLL < abs(usual) < _MOST_ROLL else 0.0


def without_overfolding(rotations: Quats) -> Quats:
    """Open elbows that a converter has folded past shut: (frames, bones, 4) -> the same.

    The first frame is the T-pose that the converter took for straight. Any bend that an elbow has
    there was added to every frame, so up to that much is taken off. Daz's figures have 17°.
    """
    rotations = rotations.copy()
    for side, sign in zip(SIDES, (1, -1), strict=True):
        elbow = rotations[:, BONE[side + "LowerArm"]]
        forearm = rot.rotate(elbow, sign * LEFT)
        bend = np.degrees(np.arctan2(-dot(forearm, FORWARD), -sign * dot(forearm, LEFT))) + 180
        added = bend[0] if bend[0] < 90 else 0.0
        excess = np.clip(np.where(bend < 270, bend - _SHUT, 0.0), 0.0, added)
        elbow[:] = rot.multiply(rot.about(sign * UP, np.radians(excess)), elbow)
    return rotations
