"""`BoneMap`: a skeleton understood as a person."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import rotations as rot
from ..arrays import Indices, Quats, Vectors
from ..body.bones import BONES
from ..body.rig import Rig
from ..errors import KinesicError
from .bones import Found, find_bones
from .overrides import Overrides
from .proportions import ankle_height, find_unit, make_rig
from .skeleton import Pose, Skeleton, Take
from .stance import find_turn, stands, typical_pose
from .t_pose import straighten, with_true_elbows


@dataclass(frozen=True, eq=False)
class BoneMap:
    """A bone whose world rotation in a clip is `q` puts its node at `q * t_pose[node]`.

    That is in our space. `rot.inverse(turn)` before it gives the file's world, and
    `skeleton.to_local` the node's own rotation.
    """

    skeleton: Skeleton
    bones: Mapping[str, int]
    """The node of each of our `BONES` that the character has. Hips, arms and legs are certain."""
    turn: Quats
    """(4,): from the file's world to ours, in which the character stands up Y and faces +Z."""
    scale: float
    """The metres in one unit of the file's world."""
    shift: Vectors
    """(3,): what then puts the floor at y = 0 and the resting hips over the origin, in metres."""
    t_pose: Quats
    """(nodes, 4): each node's world rotation in a true T-pose, in our space."""
    rig: Rig
    """The character's own proportions, in metres. Bones that it lacks are filled in."""
    found_by: str
    """One of "table", "names", "shape" and "mapping"."""
    rest_pose: str
    """One of "T", "A", "arms down" and "none", which is when the bones lie along an axis."""
    notes: tuple[str, ...] = ()

    @cached_property
    def nodes(self) -> Indices:
        """(bones,): each bone's node in the order of `BONES`, or -1."""
        return np.array([self.bones.get(bone, -1) for bone in BONES])

    def to_ours(self, points: Vectors) -> Vectors:
        """Move points from the file's world into our space: (..., 3) -> (..., 3)."""
        return rot.rotate(self.turn, points) * self.scale + self.shift

    def to_file(self, points: Vectors) -> Vectors:
        """Undo `to_ours`."""
        return rot.rotate(rot.inverse(self.turn), (points - self.shift) / self.scale)


def map_bones(
    skeleton: Skeleton, overrides: Overrides | None = None, motion: Callable[[], Take] | None = None
) -> BoneMap:
    """Work out a skeleton's bones, axes, units and T-pose.

    `motion` is asked for a take if the skeleton rests in no pose that a person could stand in, or
    if it states no unit, as motion capture does not, whose rest is only roughly a T.
    """
    overrides = overrides or Overrides()
    found, pose, take = _find_in_a_pose(skeleton, overrides, motion)
    bones = found.bones
    turn = find_turn(skeleton, bones, pose, take, overrides)
    scale = overrides.unit or find_unit(pose, bones, skeleton.unit)
    pose = Pose(rot.rotate(turn, pose.positions) * scale, rot.multiply(turn, pose.rotations))
    straight, rest_pose = straighten(skeleton, bones, pose, take, turn)

    if skeleton.unit is None and motion and not take:
        straight = with_true_elbows(skeleton, bones, straight, motion())

    # A pose from the motion may stand anywhere, so it says nothing of the origin or the floor.
    ankles = ankle_height(skeleton, bones, straight, None if take else pose)
    rig = make_rig(bones, straight, ankles)
    shift = np.zeros(3)
    if not take:
        shift = -pose.positions[bones["hips"]]
        shift[1] = ankles - min(pose.positions[bones[f], 1] for f in ("leftFoot", "rightFoot"))
    return BoneMap(
        skeleton,
        bones,
        turn,
        scale,
        shift,
        straight.rotations,
        rig,
        found.by,
        rest_pose,
        found.notes,
    )


def _find_in_a_pose(
    skeleton: Skeleton, overrides: Overrides, motion: Callable[[], Take] | None
) -> tuple[Found, Pose, Take | None]:
    """Return the bones, a pose that is a person's, and the take if the pose came from that."""
    try:
        found = find_bones(skeleton, skeleton.rest, overrides)
        if stands(found.bones, skeleton.rest) or motion is None:
            return found, skeleton.rest, None
    except KinesicError:
        if motion is None:
            raise
    take = motion()
    pose = typical_pose(skeleton, take)
    return find_bones(skeleton, pose, overrides), pose, take
