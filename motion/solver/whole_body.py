"""Inverse kinematics for many points at once and over time, by the least change to a clip.

It minimises, by Gauss-Newton steps, each point's miss, each joint's change from the clip, and how
fast that change comes and goes. The last ties each frame to the next, so that a contact is eased
into and out of.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from .. import rotations as rot
from ..arrays import Floats, Indices, Mask, Vectors, cross
from ..body.bones import BODY_BONES, subtree
from ..body.joints import JOINT_OF
from ..body.kinematics import WorldPose, forward_kinematics
from ..body.limits import DIRECTIONS, NORMAL, from_angles, joint_angles, overshoot
from ..clip import Clip
from ..curves import rise

Stiffness: TypeAlias = Mapping[str, tuple[float, float, float]]
"""The cost of a squared radian of change in each kind of joint's three angles, and under "root"
of a squared metre along each axis. What is 0, or left out, is fixed."""

_HELD, _LIMIT = 3e5, 3000.0
"""The same for a metre of a point's miss, and for a radian past a joint's range."""
_UNDER_LOAD = 8.0
"""The degrees by which a joint that is no hinge goes past its normal range for a contact."""
_BRAKE, _NEAR = 0.15, 0.025
_EASE_SECONDS = 0.16
_LONGEST_STEPS, _SETTLED = np.geomspace(0.45, 0.02, 16), 2e-3
"""The most radians in each round, and those at which the search has settled."""
_AT_ONCE = 256
"""Frames, so that a long clip needs little memory."""
_UNLOCKED = 12.0
"""A straight limb cannot tell which way to give, so the search starts these degrees bent."""

_BONES = list(range(BODY_BONES))
_KINDS = [JOINT_OF[bone].kind for bone in _BONES]
_HINGES = np.array([kind in ("knee", "elbow") for kind in _KINDS])
_SHARES = np.array([JOINT_OF[b].shares[JOINT_OF[b].bones.index(b)] for b in _BONES])[:, None]
_RANGES = -overshoot(np.zeros((BODY_BONES, 3)), _BONES, NORMAL)
_ALLOWED = _SHARES * (_RANGES + _UNDER_LOAD * ~_HINGES[:, None]) - _RANGES
"""The degrees past each bound. A bone of the back or the neck has only its share of the range."""
_CARRIES = np.array([[b in moved for b in (*_BONES, -1)] for moved in map(subtree, _BONES)])
"""(bones, bones and the world): whether the first moves the second."""


@dataclass(frozen=True, eq=False, repr=False)
class Misses:
    """How far some points on the body are from where they should be, in one guess at the pose."""

    bones: Indices
    """(n,): what each point moves with."""
    points: Vectors
    """(frames, n, 3)"""
    targets: Vectors
    axes: Floats
    """(frames, n, 3, 3): projects a miss onto the directions that count, and weighs it."""
    carrier: int = -1
    """The bone that the targets move with, or -1 for none."""

    def __getitem__(self, frames: slice) -> "Misses":
        return replace(
            self, points=self.points[frames], targets=self.targets[frames], axes=self.axes[frames]
        )


Wants: TypeAlias = Callable[[WorldPose], Iterable[Misses]]


def along(directions: Vectors, when: Floats | Mask) -> Floats:
    """Return `Misses.axes` that count only along unit `directions`, as far as `when` says."""
    return when[..., None, None] * directions[..., :, None] * directions[..., None, :]


def pressure(depths: Floats) -> Floats:
    """Return how much a surface counts for points that are some metres past it.

    It brakes a point that is just short of it, which would otherwise go in and out by turns.
    """
    return np.where(depths > 0, 1.0, _BRAKE * rise(depths, (-_NEAR, 0.0)))


def least_change(clip: Clip, wants: Wants, stiffness: Stiffness) -> Clip:
    """Return the clip with what `wants` finds missing in a pose made as small as it can be."""
    table = np.array([stiffness.get(kind, (0.0, 0.0, 0.0)) for kind in _KINDS])
    free, travels = table > 0, 3 * ("root" in stiffness)
    costs = np.array([*stiffness.get("root", ()), *table[free]])
    easing = costs * (_EASE_SECONDS * clip.fps) ** 2
    written = joint_angles(clip.rotations[:, :BODY_BONES])
    allowed = np.maximum(overshoot(written, _BONES, NORMAL), _ALLOWED)
    unlocking = np.zeros_like(written)
    unlocking[:, _HINGES, 0] = np.maximum(_UNLOCKED - written[:, _HINGES, 0], 0.0)
    change = np.pad(np.radians(unlocking)[:, free], ((0, 0), (travels, 0)))

    def posed(change: Floats) -> tuple[Floats, Vectors]:
        angles = written.copy()
        angles[:, free] += np.degrees(change[:, travels:])
        return angles, clip.root + change[:, :3] * bool(travels)

    for longest in _LONGEST_STEPS:
        angles, root = posed(change)
        world = forward_kinematics(clip.rig, from_angles(angles, _BONES), root)
        wanted, axes = list(wants(world)), _axes(angles, world, free)
        curvature, slope = np.empty((*change.shape, len(costs))), costs * change
        for frames in (slice(first, first + _AT_ONCE) for first in range(0, clip.frames, _AT_ONCE)):
            rates, misses = _linearised(
                [w[frames] for w in wanted], world[frames], axes[frames], free
            )
            rates, weight = rates[..., 3 - travels :], _HELD / clip.rig.scale**2
            curvature[frames] = weight * rates.swapaxes(1, 2) @ rates + np.diag(costs)
            slope[frames] += weight * (misses[:, None] @ rates)[:, 0]
        slope -= easing * np.diff(np.pad(np.diff(change, axis=0), ((1, 1), (0, 0))), axis=0)
        over = overshoot(angles, _BONES, NORMAL) - allowed
        _add_limits(curvature[:, travels:, travels:], slope[:, travels:], over, free)
        step = _solve_in_time(curvature, easing, -slope)
        largest = np.abs(step).max(axis=1, keepdims=True)
        change += step * longest / np.maximum(largest, longest)
        if largest.max() < _SETTLED:
            break
    (angles, root), moved = posed(change), np.flatnonzero(free.any(axis=1))
    rotations = clip.rotations.copy()
    rotations[:, moved] = from_angles(angles, _BONES)[:, moved]
    return replace(clip, rotations=rotations, root=root)


def _linearised(
    wanted: list[Misses], world: WorldPose, axes: Vectors, free: Mask
) -> tuple[Floats, Floats]:
    """Return how the misses change with the root and each free angle, and the misses themselves.

    They are (frames, m, 3 + angles) and (frames, m).
    """
    joints, frames = np.nonzero(free)[0], len(axes)

    def moving(bones: Indices, points: Vectors) -> Vectors:
        turning = cross(axes[:, None], points[:, :, None] - world.positions[:, None, joints])
        sliding = np.broadcast_to(np.eye(3), (*points.shape, 3)) * (bones >= 0)[:, None, None]
        return np.concatenate([sliding, turning * _CARRIES[joints][:, bones].T[..., None]], axis=2)

    rates, misses = [], []
    for each in wanted:
        rate = moving(each.bones, each.points)
        if each.carrier >= 0:
            rate -= moving(np.full_like(each.bones, each.carrier), each.targets)
        rates.append((each.axes @ rate.swapaxes(2, 3)).reshape(frames, -1, rate.shape[2]))
        misses.append((each.axes @ (each.points - each.targets)[..., None]).reshape(frames, -1))
    return np.concatenate(rates, axis=1), np.concatenate(misses, axis=1)


def _axes(angles: Floats, world: WorldPose, free: Mask) -> Vectors:
    """Return the turn in the world for a radian more of each free angle: (frames, n, 3)."""
    joints, nudges = np.nonzero(free)[0], np.degrees(1e-4) * np.eye(4, 3, -1)
    turns = np.stack([from_angles(angles + nudge, _BONES) for nudge in nudges], axis=2)
    own = rot.multiply(rot.inverse(turns[:, joints, 0]), turns[:, :, 1:][:, free])
    return rot.rotate(world.rotations[:, joints], rot.to_rotvec(own) / 1e-4)


def _add_limits(curvature: Floats, slope: Floats, over: Floats, free: Mask) -> None:
    """Add to both what the degrees `over` (frames, bones, bounds) cost."""
    joints, angles = np.nonzero(free)
    toward = DIRECTIONS[:, angles].T
    active = (over[:, joints] > 0) * toward
    slope += _LIMIT * (np.radians(over[:, joints]) * active).sum(axis=2)
    curvature += _LIMIT * (active @ toward.T) * (joints[:, None] == joints)


def _solve_in_time(blocks: Floats, ties: Floats, wanted: Floats) -> Floats:
    """Solve for all frames at once, where `ties` (n,) pull each toward its neighbours.

    This is Thomas's algorithm for a block-tridiagonal system.
    """
    frames, tie = len(blocks), np.diag(ties)
    inverses, steps = np.empty_like(blocks), wanted.copy()
    for frame in range(frames):
        block = blocks[frame] + tie * ((frame > 0) + (frame < frames - 1))
        if frame:
            block -= ties[:, None] * inverses[frame - 1] * ties
            steps[frame] += ties * steps[frame - 1]
        inverses[frame] = np.linalg.inv(block)
        steps[frame] = inverses[frame] @ steps[frame]
    for frame in range(frames - 2, -1, -1):
        steps[frame] += inverses[frame] @ (ties * steps[frame + 1])
    return steps
