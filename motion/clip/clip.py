"""`Clip`: motion as a full pose for every frame, whatever file or format it came from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from .. import rotations as rot
from ..arrays import Floats, Mask, Quats, Vectors
from ..body.bones import BODY_BONES, BONES, FEET, MIRROR_BONES, SHINS, TOES
from ..body.collision import arms_inside
from ..body.kinematics import WorldPose, forward_kinematics
from ..body.rig import STANDARD_RIG, Rig
from ..body.support import Underside
from ..curves import smoothstep
from ..lazy import cached_property
from .goal import Goal
from .poses import Poses
from .prop import Prop
from .span import Span
from .support import Support

FPS = 30.0
"""The rate at which keyed formats are sampled."""
_FEET = ("left_foot", "right_foot")
_SHINS, _ANKLES, _TOES = np.array([SHINS, FEET, TOES])


def frame_at(seconds: float) -> int:
    """Return the nearest frame at `FPS`."""
    return round(seconds * FPS)


def frame_times(duration: float, fps: float = FPS) -> Floats:
    """Return evenly spaced times from 0 to exactly `duration`, as near to `fps` as that allows."""
    return _evenly(duration, max(2, round(duration * fps) + 1))


def _evenly(duration: float, frames: int) -> Floats:
    times = np.arange(frames) * (duration / (frames - 1))
    times[-1] = duration
    return times


@dataclass(frozen=True, eq=False, repr=False)
class Clip:
    """Immutable motion on a rig. Its two or more frames run evenly from 0 to `duration`.

    `rotations`, `root` and `contacts` are the most used parts of its `poses`.
    """

    name: str
    duration: float
    """Seconds."""
    rotations: Quats
    """(frames, bones, 4): each bone relative to its parent. All identity is the T-pose."""
    root: Vectors
    """(frames, 3): the hips in the world."""
    animated: Mask = field(default_factory=lambda: np.ones(len(BONES), dtype=bool))
    """(bones,): the bones that the author wrote, which this clip takes over as a layer."""
    contacts: Mask | None = None
    """(frames, 2): when the left and the right foot are planted, where that is known."""
    goals: tuple[Goal, ...] = ()
    loop: bool = False
    rig: Rig = STANDARD_RIG
    props: tuple[Prop, ...] = field(default=(), kw_only=True)
    supports: tuple[Support, ...] = field(default=(), kw_only=True)
    _poses: Poses | None = field(default=None, kw_only=True)
    """The poses without their rotations, which carries curves through `dataclasses.replace`."""
    _posed: "_Posed" = field(default=None, kw_only=True)  # pyright: ignore[reportAssignmentType]
    """Carried likewise, so that a clip with the same frames on the same rig is not posed again."""

    def __post_init__(self) -> None:
        frames = len(self.rotations)
        shapes = self.rotations.shape, self.root.shape
        if frames < 2 or shapes != ((frames, len(BONES), 4), (frames, 3)):
            raise ValueError(
                f"A clip needs rotations of shape (frames, {len(BONES)}, 4) and a root of shape "
                f"(frames, 3), with two frames or more; got {shapes[0]} and {shapes[1]}."
            )
        if not self.duration > 0:
            raise ValueError(f"A clip's duration must be above 0 seconds; got {self.duration}.")
        for name in ("rotations", "root", "animated", "contacts"):
            array = getattr(self, name)
            if array is not None and array.flags.writeable:
                frozen = array.copy()
                frozen.flags.writeable = False
                object.__setattr__(self, name, frozen)
        if not (self._posed and self._posed.is_of(self)):
            object.__setattr__(self, "_posed", _Posed(self.rig, self.rotations, self.root))

    def __repr__(self) -> str:
        return f"<Clip {self.name!r}: {self.duration:g} s in {self.frames} frames>"

    @classmethod
    def of(cls, name: str, poses: Poses, **fields: Any) -> Self:
        """Return a clip that plays some poses at `FPS`."""
        return cls(name, (len(poses) - 1) / FPS, **_fields(poses), **fields)

    @cached_property
    def poses(self) -> Poses:
        """All that the clip has at each frame."""
        rest = self._poses or Poses(self.rotations, self.root)
        contacts = {name: values for name, values in rest.contacts.items() if name not in _FEET}
        if self.contacts is not None:
            contacts |= zip(_FEET, self.contacts.T, strict=True)
        return replace(rest, rotations=self.rotations, root=self.root, contacts=contacts)

    @property
    def spans(self) -> tuple[Span, ...]:
        """Its goals, props and supports."""
        return *self.goals, *self.props, *self.supports

    def with_spans(self, spans: Iterable[Span]) -> Self:
        """Return this clip with other goals, props and supports."""
        listed = list(spans)
        kinds = {"goals": Goal, "props": Prop, "supports": Support}
        return replace(
            self, **{name: tuple(s for s in listed if type(s) is k) for name, k in kinds.items()}
        )

    def frame_at(self, seconds: float) -> int:
        """Return its frame nearest a moment, which may lie outside it."""
        return round(min(max(seconds, 0.0), self.duration) * self.fps)

    def frames_between(self, start: float, end: float) -> slice:
        """Return its frames from the one nearest `start` to the one nearest `end`, both counted."""
        return slice(self.frame_at(start), self.frame_at(end) + 1)

    def fade(self, seconds: float) -> Floats:
        """Return a weight (frames,) that is 0 at both ends, and 1 from `seconds` inside them."""
        return smoothstep(np.minimum(self.times, self.duration - self.times) / seconds)

    @property
    def frames(self) -> int:
        return len(self.rotations)

    @cached_property
    def fps(self) -> float:
        return (self.frames - 1) / self.duration

    @cached_property
    def times(self) -> Floats:
        return _evenly(self.duration, self.frames)

    @property
    def world(self) -> WorldPose:
        """Every bone in world space."""
        return self._posed.world

    @property
    def posture(self) -> WorldPose:
        """The earlier name of `world`."""
        return self.world

    @property
    def body(self) -> WorldPose:
        """Trunk and limbs alone in world space, which is quicker than `world`."""
        return self._posed.body

    @property
    def underside(self) -> Underside:
        """The points of the body that can meet the floor."""
        return self._posed.underside

    @property
    def arms_inside(self) -> Floats:
        """(frames, 2): the metres by which the left and the right arm are in the body."""
        return self._posed.arms_inside

    def shifted(self, steps: Vectors) -> Self:
        """Return the clip with the body moved by `steps` (frames, 3), without posing it anew."""
        clip, known = replace(self, root=self.root + steps), vars(self._posed)
        vars(clip._posed).update(
            {name: known[name].shifted(steps) for name in ("body", "underside") if name in known}
        )
        return clip

    def with_rotations(self, rotations: Quats, **changes: Any) -> Self:
        """Return the clip with new `rotations`, which the caller gives up: they are not copied.

        Its frames keep their times, and so this is much quicker than `dataclasses.replace`.
        """
        rotations.flags.writeable = False
        clip = object.__new__(type(self))
        vars(clip).update(vars(self), rotations=rotations, **changes)
        vars(clip).pop("poses", None)
        clip.__post_init__()
        return clip

    def with_feet(self, *, ankles: Quats | None = None, toes: Quats | None = None) -> Self:
        """Return the clip with new rotations (frames, 2, 4) for these, posing only them anew."""
        rotations, positions = self.rotations.copy(), self.body.positions
        world = WorldPose(positions, self.body.rotations.copy(order="K"))
        if ankles is not None:
            rotations[:, _ANKLES] = ankles
            world.rotations[:, _ANKLES] = rot.multiply(world.rotations[:, _SHINS], ankles)
            world = WorldPose(positions.copy(order="K"), world.rotations)
            world.positions[:, _TOES] = world.locate(_ANKLES, self.rig.offsets[_TOES])
        if toes is not None:
            rotations[:, _TOES] = toes
        world.rotations[:, _TOES] = rot.multiply(world.rotations[:, _ANKLES], rotations[:, _TOES])
        clip = self.with_rotations(rotations)
        vars(clip._posed)["body"] = world
        return clip

    def sample(self, times: Floats | float) -> tuple[Quats, Vectors]:
        """Return the rotations and the root at any times, holding the ends outside the clip."""
        poses = self.poses_at(times)
        return poses.rotations, poses.root

    def poses_at(self, times: Floats | float) -> Poses:
        """Return all that the clip has at any times, holding the ends outside it."""
        return self.poses.at(np.atleast_1d(times) * self.fps)

    def resample(self, fps: float) -> Self:
        """Return the same motion at another frame rate."""
        times = frame_times(self.duration, fps)
        return self if len(times) == self.frames else self.with_poses(self.poses_at(times))

    def with_poses(self, poses: Poses, duration: float | None = None, **changes: Any) -> Self:
        """Return this clip with other frames, and with any other fields changed."""
        return replace(self, duration=duration or self.duration, **_fields(poses), **changes)

    def with_curves(self, curves: Mapping[str, Floats]) -> Self:
        """Return this clip with named curves added, each with a value for every frame."""
        added = {name: np.array(values, float) for name, values in curves.items()}
        return self.with_poses(replace(self.poses, curves={**self.poses.curves, **added}))

    def cut(self, start: float, end: float) -> Self:
        """Return the stretch between the frames nearest two moments: two frames at the least."""
        first = min(max(round(start * self.fps), 0), self.frames - 2)
        last = min(max(round(end * self.fps), first + 1), self.frames - 1)
        start, end = float(self.times[first]), float(self.times[last])
        spans = (piece.delayed(-start) for span in self.spans for piece in span.within(start, end))
        return self.with_poses(self.poses[first : last + 1], end - start, loop=False).with_spans(
            spans
        )

    def mirrored(self) -> Self:
        """Return the mirror image, with left and right exchanged."""
        image = self.with_poses(self.poses.mirrored(), animated=self.animated[MIRROR_BONES])
        return image.with_spans(span.mirrored() for span in self.spans)


@dataclass(frozen=True, eq=False, repr=False)
class _Posed:
    """Frames on a rig in world space, each part worked out when it is first asked for."""

    rig: Rig
    rotations: Quats
    root: Vectors

    def is_of(self, clip: Clip) -> bool:
        return self.rotations is clip.rotations and self.root is clip.root and self.rig is clip.rig

    @cached_property
    def world(self) -> WorldPose:
        return forward_kinematics(self.rig, self.rotations, self.root)

    @cached_property
    def body(self) -> WorldPose:
        if world := vars(self).get("world"):
            return WorldPose(world.positions[:, :BODY_BONES], world.rotations[:, :BODY_BONES])
        return forward_kinematics(self.rig, self.rotations[:, :BODY_BONES], self.root)

    @cached_property
    def underside(self) -> Underside:
        return Underside.of(self.rig, self.body)

    @cached_property
    def arms_inside(self) -> Floats:
        return arms_inside(self.rig, self.body)


def _fields(poses: Poses) -> dict[str, Any]:
    """Return the fields of a clip that hold some poses."""
    feet = [poses.contacts[foot] for foot in _FEET if foot in poses.contacts]
    contacts = np.stack(feet, axis=1) if len(feet) == len(_FEET) else None
    return {
        "rotations": poses.rotations,
        "root": poses.root,
        "contacts": contacts,
        "_poses": replace(poses, rotations=poses.rotations[:, :0].copy()),
    }
