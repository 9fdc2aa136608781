"""`BoneMap`: a skeleton understood as a person."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import rotations as rot
from ..arrays import Indices, Quats, Vectors
from ..body.bones import BONE, BONES
from ..body.rig import Rig
from ..errors import KinesicError
from .bind_pose import Skin, bind_poses, is_on_its_feet, is_the_rest
from .bones import Found, find_bones
from .doubts import SWAPPED, against_a_person, against_the_names
from .elbows import with_true_elbows
from .hierarchy import Hierarchy
from .overrides import Overrides
from .proportions import ankle_height, find_unit, make_rig
from .skeleton import Pose, Skeleton, Take
from .stance import find_turn, stands, typical_pose
from .t_pose import straighten


@dataclass(frozen=True, eq=False)
class BoneMap:
    """A bone whose world rotation in a clip is `q` puts its node at `q * t_pose[node]`.

    That is in our space. `rot.inverse(turn)` before it gives the file's world, and
    `skeleton.to_local` the node's own rotation.
    """

    skeleton: Skeleton
    anatomy: Hierarchy
    """What goes with what on the body: the skeleton's own tree, with any loose parts put on."""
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

    @cached_property
    def body(self) -> list[int]:
        """The hips, and every node that goes with them."""
        return self.anatomy.subtree(self.bones["hips"])

    @cached_property
    def loose(self) -> list[int]:
        """The nodes that go with another part of the body than they hang from."""
        return np.flatnonzero(self.anatomy.parents != self.skeleton.parents).tolist()

    @cached_property
    def carriers(self) -> Indices:
        """(nodes,): the index of the nearest of our bones at or above each on the body, or -1."""
        own = {node: BONE[name] for name, node in self.bones.items()}
        carriers = np.full(len(self.anatomy.names) + 1, -1)
        for node in self.anatomy.order:
            carriers[node] = own.get(node, carriers[self.anatomy.parents[node]])
        return carriers[:-1]

    def to_ours(self, points: Vectors) -> Vectors:
        """Move points from the file's world into our space: (..., 3) -> (..., 3)."""
        return rot.rotate(self.turn, points) * self.scale + self.shift

    def to_file(self, points: Vectors) -> Vectors:
        """Undo `to_ours`."""
        return rot.rotate(rot.inverse(self.turn), (points - self.shift) / self.scale)


def map_bones(
    skeleton: Skeleton,
    overrides: Overrides | None = None,
    motion: Callable[[], Take] | None = None,
    skins: Sequence[Skin] = (),
) -> BoneMap:
    """Work out a skeleton's bones, axes, units and T-pose.

    If its nodes were saved in a pose, the map's skeleton rests as its `skins` were bound. `motion`
    is asked for a take if the skeleton rests in no pose that a person could stand in, or if it is
    motion capture, whose rest is only roughly a T.
    """
    overrides = overrides or Overrides()
    skeleton = _at_rest(skeleton, overrides, skins)
    found, pose, take = _find_in_a_pose(skeleton, overrides, motion)
    bones, anatomy = found.bones, found.anatomy
    notes = [*found.notes, *against_the_names(skeleton, bones, sides=SWAPPED not in found.notes)]
    # A capture whose bones rest along an axis has no build to go by.
    if skins or not take:
        notes += against_a_person(bones, skeleton.rest, guessed=found.by == "shape")
    turn = find_turn(skeleton, bones, pose, take, overrides)
    scale = overrides.unit or find_unit(pose, bones, skeleton.unit)
    pose = Pose(rot.rotate(turn, pose.positions) * scale, rot.multiply(turn, pose.rotations))
    straight, rest_pose = straighten(skeleton, anatomy, bones, pose, take, turn)

    is_capture = skeleton.unit is None or not (skins or skeleton.declared)
    if motion and not take and is_capture:
        posed = skeleton.unit is not None and rest_pose != "T"
        # A character can be used even if its animation cannot be read.
        with suppress(KinesicError):
            straight = with_true_elbows(skeleton, bones, straight, motion(), posed=posed)

    # A pose from the motion may stand anywhere, so it says nothing of the origin or the floor.
    ankles = ankle_height(anatomy, bones, straight, None if take else pose)
    rig = make_rig(bones, straight, ankles)
    shift = np.zeros(3)
    if not take:
        shift = -pose.positions[bones["hips"]]
        shift[1] = ankles - min(pose.positions[bones[f], 1] for f in ("leftFoot", "rightFoot"))
    return BoneMap(
        skeleton,
        anatomy,
        bones,
        turn,
        scale,
        shift,
        straight.rotations,
        rig,
        found.by,
        rest_pose,
        tuple(notes),
    )


def _at_rest(skeleton: Skeleton, overrides: Overrides, skins: Sequence[Skin]) -> Skeleton:
    """Return the skeleton in its bind pose, if its nodes were saved in a worse one."""
    # VRM requires that the nodes rest in a T-pose, and its players go by them.
    if skeleton.declared or not (poses := list(bind_poses(skeleton, skins))):
        return skeleton
    try:
        bones = find_bones(poses[0], poses[0].rest, overrides).bones
    except KinesicError:
        return skeleton
    in_the_world = all(skin.holder is None for skin in skins)
    standing = (pose for pose in poses if in_the_world or is_on_its_feet(pose, bones))
    bound = next(standing, poses[-1])
    return bound if is_the_rest(bound, skeleton, bones) else skeleton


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
