"""The gaze layer: eyes, then head, then chest, on a target that may move."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..motion import Clip
from ..motion import rotations as rot
from ..motion.arrays import UP, Floats, Quats, Vectors
from ..motion.body.bones import BONE
from ..motion.body.kinematics import WorldPose, forward_kinematics
from ..motion.clip.span import Point
from ..motion.curves import rise
from .base_pose import EYES, EYES_ABOVE, BasePose
from .footing import wrapped
from .pulses import CONTROL
from .timeline import Timeline

TURNING = np.array(
    [
        CONTROL[name]
        for name in ("pelvis.turn", "spine.turn", "spine.bend", "head.turn", "head.bend")
    ]
)
"""The controls with which a body turns to look."""

_HEAD = BONE["head"]
_EYE_SECONDS, _HEAD_FOLLOWS, _CHEST_FOLLOWS = 0.1, (0.6, 0.12), (1.0, 0.35)
"""The seconds that each takes to turn to a new target, and by which it trails one that moves."""
_LEFT_TO_THE_EYES = 7.0
_CHEST_SHARE, _MOST_CHEST = 0.33, 32.0
_BEHIND = (160.0, 115.0)
"""The degrees off the body's facing between which a target comes into view."""
_HEAD_RANGE = np.array([(-58.0, -58.0), (58.0, 38.0)])[..., None]
_EYES_RANGE = np.array([(-30.0, -20.0), (30.0, 20.0)])[..., None]
"""The least and the most degrees left and down."""
_EYES_LET_GO = (60.0, 38.0)
_PARTNER_METRES = 1.6
_A_MOMENT = np.linspace(-0.12, 0.12, 5)


@dataclass(frozen=True)
class Focus:
    """A point that is looked at: where it is at some times, between which it moves evenly.

    With no `points`, it is someone of the character's own height, straight in front.
    """

    times: tuple[float, ...] = ()
    points: tuple[Point, ...] = ()

    @classmethod
    def on(cls, point: Point | None) -> "Focus":
        return cls((0.0,), (point,)) if point else cls()

    def at(self, times: Floats) -> Vectors:
        """Return where it is in the scene: (frames, 3)."""
        if len(self.points) == 1:
            return np.array(self.points).repeat(len(times), axis=0)
        # An average over a moment rounds the corners of the path.
        around = times[:, None] + _A_MOMENT
        axes = np.transpose(self.points)
        return np.stack([np.interp(around, self.times, axis).mean(axis=1) for axis in axes], axis=1)


def _angles(way: Vectors) -> Floats:
    """Return the degrees left and down of some directions: (frames, 3) -> (2, frames)."""
    left, up, forward = way.T
    return np.degrees([np.arctan2(left, forward), np.arctan2(-up, np.hypot(left, forward))])


def bearing(way: Vectors, heading: Floats) -> Floats:
    """As `_angles`, for one who faces `heading` radians to the left."""
    angles = _angles(way)
    angles[0] = wrapped(angles[0] - np.degrees(heading))
    return angles


def bearing_of(points: Vectors, body: WorldPose) -> Floats:
    """Return the degrees left and down from the way that a body faces to a point in each frame."""
    heading = rot.twist_angle(body.rotations[:, 0], UP)
    return bearing(points - body.locate(_HEAD, EYES_ABOVE), heading).T


def turned_to(foci: Timeline[Focus], base: BasePose, heading: Floats, times: Floats) -> Floats:
    """Return how hips, chest and head turn a base toward what it looks at: (frames, `TURNING`).

    It faces `heading` radians to the left.
    """

    def toward(focus: Focus, trails: float) -> Floats:
        own = bearing(focus.at(times - trails) - base.viewpoint, heading)
        return own * rise(np.abs(own[0]), _BEHIND)

    slow, quick = np.zeros((2, 2, len(times)))
    for angles, seconds, trails in ((slow, *_CHEST_FOLLOWS), (quick, *_HEAD_FOLLOWS)):
        for focus, share in foci.shares(times, seconds):
            angles += toward(focus, trails) * share if focus.points else 0.0
    chest = _MOST_CHEST * np.tanh(_CHEST_SHARE / _MOST_CHEST * slow) * rise(np.abs(slow), (0, 40))
    chest[1] *= 0.35
    head = quick - _LEFT_TO_THE_EYES * np.tanh(quick / 35.0) - 1.25 * chest
    return np.concatenate([0.25 * chest[:1], chest, head.clip(*_HEAD_RANGE)]).T


def partner_of(base: BasePose, heading: Floats) -> Vectors:
    """Return where the eyes are of someone of a character's own height, straight in front."""
    ahead = np.array([np.sin(heading), np.zeros_like(heading), np.cos(heading)]).T
    return base.between_eyes + _PARTNER_METRES * ahead


def eye_angles(
    clip: Clip,
    partner: Vectors,
    times: Floats,
    foci: Timeline[Focus],
    away: Floats,
    glances: Iterable[tuple[Point, Floats]],
) -> Floats:
    """Return the radians left and down that keep the eyes on their target: (2, frames).

    They are `away` (2, frames) degrees off it, and each of `glances` takes them to a point, with a
    weight in each frame.
    """
    spine = forward_kinematics(clip.rig, clip.rotations[:, : _HEAD + 1], clip.root)
    head, between = rot.to_matrix(spine.rotations[:, _HEAD]), clip.rig.offsets[EYES].sum(axis=0) / 2

    def seen(points: Vectors) -> Floats:
        return _angles(((points - spine.positions[:, _HEAD])[:, None] @ head)[:, 0] - between)

    angles = away.copy()
    for focus, share in foci.shares(times, _EYE_SECONDS):
        angles += share * seen(focus.at(times) if focus.points else partner)
    for point, weight in glances:
        angles += weight * (seen(np.array(point)) - angles) if weight.any() else 0.0
    # Eyes that cannot reach their target go with the head.
    angles *= rise(np.hypot(*angles), _EYES_LET_GO)
    return np.radians(angles.clip(*_EYES_RANGE))


def with_eyes(rotations: Quats, angles: Floats) -> Quats:
    """Return a body's rotations with both eyes turned by some `eye_angles`."""
    (left, down), (cos_left, cos_down) = np.sin(angles / 2), np.cos(angles / 2)
    eye = np.array([cos_left * down, left * cos_down, -left * down, cos_left * cos_down])
    rotations = rotations.copy()
    rotations[:, EYES] = eye.T[:, None]
    return rotations
