"""`BasePose`: what the layers need to know of a stretch of the base."""

from dataclasses import dataclass

import numpy as np

from ..motion import rotations as rot
from ..motion.arrays import UP, Floats, Vectors
from ..motion.blending import PARTS
from ..motion.body.bones import BODY_BONES, BONE
from ..motion.body.joints import FROM_T_POSE
from ..motion.body.kinematics import WorldPose, forward_kinematics
from ..motion.body.rig import Rig
from ..motion.clip import Poses
from ..motion.lazy import cached_property
from . import offsets

_UPPER = ~PARTS["legs"]

EYES = [BONE["leftEye"], BONE["rightEye"]]
EYES_ABOVE = 0.09 * UP
"""From the head's joint to where it looks from."""


@dataclass(frozen=True, eq=False)
class BasePose:
    """Each array has a row for each frame, or only one if the base holds still, as it mostly does.

    That one is then worked out once, for as long as it lasts.
    """

    poses: Poses
    rig: Rig

    @cached_property
    def world(self) -> WorldPose:
        return forward_kinematics(self.rig, self.poses.rotations[:, :BODY_BONES], self.poses.root)

    @cached_property
    def offsets(self) -> Floats:
        return offsets.of_poses(self.poses, self.rig)

    @cached_property
    def is_at_rest(self) -> bool:
        """Whether it only stands, from the spine up, so that what covers it has nothing to undo."""
        upper = self.poses.rotations[:, _UPPER] - offsets.standing(self.rig).rotations[0, _UPPER]
        return bool(np.abs(upper).max() < 1e-9)

    @cached_property
    def angles(self) -> Floats:
        """(rows, `BODY_BONES`, 3): degrees of swing and twist."""
        return FROM_T_POSE.split(self.poses.rotations[:, :BODY_BONES])

    @cached_property
    def heading(self) -> Floats:
        """The radians by which the hips are turned left."""
        return rot.twist_angle(self.poses.rotations[:, 0], UP)

    @cached_property
    def facing(self) -> Floats:
        """(rows, 3, 3): that turn, for vectors that come before it in a product."""
        return np.ascontiguousarray(rot.to_matrix(rot.about(UP, -self.heading)))

    @cached_property
    def viewpoint(self) -> Vectors:
        return self.world.locate(BONE["head"], EYES_ABOVE)

    @cached_property
    def between_eyes(self) -> Vectors:
        return self.world.locate(BONE["head"], self.rig.offsets[EYES].mean(axis=0))
