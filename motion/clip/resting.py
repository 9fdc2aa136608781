"""What a support means on one clip: where its surface is, and how far the part is from it."""

from typing import NamedTuple

import numpy as np

from .. import rotations as rot
from ..arrays import FLAT, FORWARD, LEFT, UP, Floats, Mask, Vectors, dot, length
from ..body.bones import BONE, OUTWARD
from ..body.kinematics import WorldPose
from ..body.pads import PADS, Pad
from .clip import Clip
from .support import Support

_ASIDE = 0.08
"""A part that is these metres to one side, and less far ahead, has its wall at that side."""


class Rest(NamedTuple):
    """A support in frames, with the spot at which its part arrives."""

    support: Support
    frames: slice
    pad: Pad
    normal: Vectors
    """(3,): the way that the surface faces."""
    spot: Vectors
    """(3,): on the surface, under the pad's first ball."""

    def gaps(self, clip: Clip) -> Vectors:
        """Return the step from where each ball should touch to where it is: (frames, balls, 3)."""
        lowest = self.pad.centres(clip.rig, clip.body[self.frames])
        steps = lowest - self.pad.flesh(clip.rig)[:, None] * self.normal - self.spot
        off = dot(steps, self.normal)[..., None] * self.normal
        return np.where(self.anchored[:, None], steps, off)

    def miss(self, clip: Clip) -> Floats:
        """Return how far the part is from its spot: (frames,), in metres."""
        return length(self.gaps(clip)[:, 0])

    @property
    def anchored(self) -> Mask:
        """Which balls keep their place: (balls,). The others, and a back on a wall, may slide."""
        slides = self.support.on == "wall" and self.support.part in ("back", "hips")
        return (np.arange(len(self.pad.bones)) == 0) & (not slides)


def rests(clip: Clip) -> list[Rest]:
    """Return each of a clip's supports, with its surface where the clip has the part arrive."""
    return [_rest(support, clip) for support in clip.supports]


def clearance(clip: Clip) -> Floats:
    """Return the metres from the floor to the body's lowest point, at the mannequin's size."""
    return clip.underside.points[..., 1].min(axis=1) / clip.rig.scale


def supported(clip: Clip, margin: float = 0.0, parts: tuple[str, ...] = ("",)) -> Mask:
    """Return the frames within `margin` seconds of a support, of any part or of some `parts`."""
    found = np.zeros(clip.frames, dtype=bool)
    for support in clip.supports:
        if support.part.endswith(parts):
            found[clip.frames_between(support.start - margin, support.end + margin)] = True
    return found


def _rest(support: Support, clip: Clip) -> Rest:
    frames = clip.frames_between(support.start, support.end)
    pad, world = PADS[support.part], clip.body[frames.start : frames.start + 1]
    if support.on == "bar":
        pad = Pad(pad.bones[:1], pad.offsets[:1], pad.radii[:1])
    centre, flesh = pad.centres(clip.rig, world)[0, 0], pad.flesh(clip.rig)[0]
    if support.on != "wall":
        normal, spot = UP, centre * FLAT + support.level(clip.rig) * UP
    elif leaning := _leaning_on_it(support, clip):
        normal = leaning.normal
        spot = centre - dot(centre - leaning.spot, normal) * normal
    else:
        normal = rot.rotate(world.facing[0], _from_wall(support.part, centre, world))
        spot = centre - flesh * normal
    return Rest(support, frames, pad, normal, spot)


def _leaning_on_it(support: Support, clip: Clip) -> Rest | None:
    """Return the head or the shoulder that is on the wall to which a hand or an elbow goes."""
    for other in clip.supports if support.part.endswith(("hand", "elbow")) else ():
        if (
            other.on == "wall"
            and other.part.endswith(("head", "shoulder"))
            and other.overlaps(support)
        ):
            return _rest(other, clip)
    return None


def _from_wall(part: str, centre: Vectors, world: WorldPose) -> Vectors:
    """Return the way from the wall on which a part leans, as the character faces."""
    side = part.partition("_")[0]
    if part.endswith("shoulder"):
        return -OUTWARD[side]
    if part in ("back", "hips") or part.endswith("foot"):
        return FORWARD
    if part.endswith(("head", "hand", "elbow")):
        origin = world.positions[0, BONE["hips" if part == "head" else side + "UpperArm"]]
        left, _, forward = rot.rotate(rot.inverse(world.facing[0]), centre - origin)
        if abs(left) > max(forward, _ASIDE):
            return -np.sign(left) * LEFT
    return -FORWARD
