"""`FittedSkeleton`: our humanoid's bones inside one mesh, in whatever pose the mesh was made."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..motion import rotations as rot
from ..motion.arrays import (
    FORWARD,
    UP,
    Floats,
    Indices,
    Mask,
    Quats,
    Vectors,
    across,
    dot,
    length,
    unit,
)
from ..motion.body.bones import BODY_BONES, BONE, BONES, MIRROR_BONES, PARENTS, SIDES
from ..motion.body.kinematics import forward_kinematics
from ..motion.body.rig import STANDARD_RIG
from .deform import carry

BODY: Mask = np.arange(len(BONES)) < BODY_BONES
"""Trunk and limbs: the bones that are placed automatically."""
FACE: Mask = np.isin(BONES, ["jaw", "leftEye", "rightEye"])
"""Bones that take no weight, since a mesh's shape does not say what they should move."""
MIRROR: Indices = np.array(MIRROR_BONES)
"""Each bone's twin on the other side; a bone of the trunk is its own."""
TWINS: Indices = np.minimum(MIRROR, np.arange(len(BONES)))
"""The left one of each bone and its twin."""

_LIMBS = [
    BONE[side + name] for side in SIDES for name in ("UpperArm", "LowerArm", "UpperLeg", "LowerLeg")
]


def _successor(bone: int) -> int:
    """Return the child that a bone points at, or -1."""
    if BONES[bone].endswith("Hand"):
        return BONE[BONES[bone].replace("Hand", "MiddleProximal")]
    children = np.flatnonzero(np.equal(PARENTS, bone) & ~FACE)
    return int(children[0]) if len(children) else -1


_SUCCESSORS = [_successor(bone) for bone in range(len(BONES))]


@dataclass(frozen=True, eq=False)
class FittedSkeleton:
    """Arrays are over all of `BONES`; the rows of absent bones mean nothing."""

    joints: Vectors
    """(bones, 3): where each bone starts."""
    tails: Vectors
    """(bones, 3): where it ends."""
    present: Mask

    @cached_property
    def bones(self) -> Indices:
        return np.flatnonzero(self.present)

    @cached_property
    def owners(self) -> Indices:
        """(bones,): each bone if it is present, or else its nearest ancestor that is."""
        owners = np.arange(len(BONES))
        for bone in np.flatnonzero(~self.present):
            owners[bone] = owners[PARENTS[bone]]
        return owners

    @cached_property
    def parents(self) -> Indices:
        """(bones,): the nearest present ancestor; -1 for the hips."""
        return np.where(PARENTS < 0, -1, self.owners[PARENTS])

    @cached_property
    def axes(self) -> Vectors:
        return unit(self.tails - self.joints)

    @cached_property
    def to_t_pose(self) -> Quats:
        """(bones, 4): the turn in the world that takes each bone from its rest to the T-pose."""
        turns = rot.identity(len(BONES))
        for bone in range(1, len(BONES)):
            turns[bone] = turns[PARENTS[bone]]
            if bone in _LIMBS:
                straight = STANDARD_RIG.offsets[_SUCCESSORS[bone]]
                swing = rot.arc(rot.rotate(turns[bone], self.axes[bone]), straight)
                turns[bone] = rot.multiply(swing, turns[bone])
            elif BONES[bone].endswith("Foot"):
                turns[bone] = rot.identity()
        return turns

    def pose(self, rotations: Quats) -> Floats:
        """Return what moves the mesh, for a clip's rotations (poses, bones, 4). The hips stay put.

        The result (poses, bones, 3, 4) takes points at rest to where each bone carries them.
        """
        world = forward_kinematics(STANDARD_RIG, rotations, np.zeros(3)).rotations
        return self.chain(rot.to_matrix(rot.multiply(world, self.to_t_pose)))

    def chain(self, linear: Floats) -> Floats:
        """Add the shifts that keep bones joined: (..., bones, 3, 3) -> (..., bones, 3, 4)."""
        shifts = np.zeros(linear.shape[:-1])
        shifts[..., 0, :] = self.joints[0] - linear[..., 0, :, :] @ self.joints[0]
        for bone in self.bones[1:]:
            parent = self.parents[bone]
            gap = (linear[..., parent, :, :] - linear[..., bone, :, :]) @ self.joints[bone]
            shifts[..., bone, :] = shifts[..., parent, :] + gap
        return np.concatenate([linear, shifts[..., None]], axis=-1)[..., self.owners, :, :]

    def carry_joints(self, matrices: Floats) -> Vectors:
        """Return where each joint's parent takes it: (bones, 3, 4) -> (bones, 3)."""
        return carry(matrices[self.parents.clip(0)], self.joints)

    def nearest_points(self, points: Vectors, bones: Indices) -> Vectors:
        """Return the point on a bone that is nearest to each point: (..., 3), (...) -> (..., 3)."""
        starts, spans = self.joints[bones], (self.tails - self.joints)[bones]
        along = dot(points - starts, spans) / np.maximum(dot(spans, spans), 1e-12)
        return starts + spans * along.clip(0, 1)[..., None]

    def distances(self, points: Vectors) -> Floats:
        """Return the distance to every bone, inf for absent ones: (n, 3) -> (n, bones)."""
        distances, squares = np.full((len(BONES), len(points)), np.inf), dot(points, points)
        points, spans = np.asfortranarray(points), length(self.tails - self.joints)
        # A bone at a time, the arrays stay in the processor's cache.
        for bone in self.bones:
            joint, axis = self.joints[bone], self.axes[bone]
            along = points @ axis - joint @ axis
            reached = along.clip(0, spans[bone])
            gaps = squares - points @ (2 * joint) + joint @ joint + reached * (reached - 2 * along)
            np.sqrt(np.maximum(gaps, 1e-12), out=distances[bone])
        return distances.T

    def fold(self, weights: Floats) -> Floats:
        """Give the weights (n, bones) of absent bones to the ancestors that stand in for them."""
        return weights @ np.eye(len(BONES), dtype=weights.dtype)[self.owners]


def fit_skeleton(joints: Vectors, present: Mask, vertices: Vectors) -> FittedSkeleton:
    """Join up joints (bones, 3). The last bone of each chain runs on to the end of the mesh."""
    present = present & ~FACE
    joints = np.where(present[:, None], joints, 0.0)
    parents = FittedSkeleton(joints, joints, present).parents
    tails = joints.copy()
    for bone in np.flatnonzero(present):
        after = _SUCCESSORS[bone]
        while after >= 0 and not present[after]:
            after = _SUCCESSORS[after]
        reach = joints[bone] - joints[parents[bone]]
        if after >= 0:
            tails[bone] = joints[after]
        elif bone >= BODY_BONES:
            tails[bone] += 0.8 * reach
        else:
            tails[bone] += _tip(BONES[bone], joints[bone], reach, vertices)
    return FittedSkeleton(joints, tails, present)


def _tip(name: str, joint: Vectors, reach: Vectors, vertices: Vectors) -> Vectors:
    """Return the way from the joint of a head, hand, foot or toes to near the end of its flesh."""
    if name == "head":
        direction, longest = UP, np.inf
    elif name.endswith("Hand"):
        direction, longest = unit(reach), 1.2 * length(reach)
    elif name.endswith("Toes"):
        direction, longest = unit(across(reach, UP) + 1e-3 * FORWARD), 1.2 * length(reach)
    else:
        direction, longest = unit(FORWARD - 0.3 * UP), 0.6 * length(reach)
    along = (vertices - joint) @ direction
    aside = length(across(vertices - joint, direction))
    ahead = along[(aside < 0.04 + 0.4 * along) & (along < longest)]
    return direction * 0.9 * ahead.max(initial=0.03)
