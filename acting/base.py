"""`Base`: the bottom layer of a performance, which has the posture and the legs."""

from collections.abc import Hashable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..motion import Clip
from ..motion import rotations as rot
from ..motion.arrays import UP
from ..motion.blending import follow_on, hold
from ..motion.blending.joining import inertialize, inertialize_onto
from ..motion.body.flesh import PLACES
from ..motion.body.rig import Rig
from ..motion.clip import FPS, Poses, frame_at
from ..motion.clip.span import Span
from ..motion.library import Library
from ..motion.library.gesture import Gesture
from ..motion.rigs.retargeting import on_rig
from .acts import Stance
from .base_pose import BasePose
from .footing import Footing
from .moves import Move
from .offsets import standing
from .placed import Placed
from .postures import Posture
from .solving import kept, solved
from .track import Track

_SETTLE_SECONDS, _JOIN_SECONDS = 0.8, 0.3
_BEFORE = 3
"""The frames from which a join takes the body's speed."""
_SAME_TURN, _SAME_PLACE = np.radians(0.5), 0.002
"""No one would see a cut between poses that differ by less."""
_BUILT_IN = Library([])


def own_loop(library: Library, name: str, rig: Rig) -> Clip | None:
    """Return the user's own "idle", "talk" or "listen" as a loop on a rig, if they have one."""
    return (gesture := _own_gesture(library, name)) and _loop_on(gesture, rig)


@lru_cache(maxsize=64)
def _own_gesture(library: Library, name: str) -> Gesture | None:
    return next((g for g in library if g.name == name and not g.built_in), None)


@lru_cache(maxsize=128)
def _loop_on(gesture: Gesture, rig: Rig) -> Clip:
    return on_rig(gesture.loop(), rig)


class _Still(NamedTuple):
    """The pose in which a base last held still, kept for as long as its `state` is the same."""

    state: Hashable
    pose: BasePose
    has_spans: bool
    """Whether it sits on something, or a hand rests somewhere."""


class Base:
    """Plays a plan's stances on a `track`, each from where the last one leaves the body.

    Between moves it holds still, or stands in the user's own idle.
    """

    def __init__(
        self,
        library: Library,
        rig: Rig,
        polish: bool,
        start: Footing = Footing(),  # noqa: B008
        own_legs: bool = True,
    ) -> None:
        self.library, self.rig, self.polish = library, rig, polish
        self.idle = own_loop(library, "idle", rig)
        self.askew = (
            float(rot.twist_angle(self.idle.rotations[:, 0], UP).mean()) if self.idle else 0
        )
        """The radians by which that has the hips left of the way that it faces, as a soldier's."""
        self.footing = Footing() if own_legs else start
        """Where the track's origin is in the scene. A game that has the legs moves it."""
        self._origin = start.put(standing(rig)) if own_legs else standing(rig)
        self.track = Track(self._loop(self._origin, Posture.STANDING))
        self._held: dict[Stance, Clip] = {}
        """For each stance that has been played, the pose in which it leaves the body."""
        self._still: _Still | None = None

    def follow(self, stances: list[Stance]) -> None:
        """Play those that are new, and take back the last ones if they are gone."""
        held, known, self._held = self._origin, self._held, {}
        if gone := [s.start for s in known if s not in stances and s.start >= stances[0].start]:
            self.track.take_back(min(gone))
        for stance in stances:
            held = self._held[stance] = known.get(stance) or self._play(stance, held)

    @property
    def last_pose(self) -> Clip:
        """The one in which the stances that it last followed leave the body."""
        return next(reversed(self._held.values()), self._origin)

    def footing_of(self, pose: Clip) -> Footing:
        """Return where a body would stand that had its hips where a pose has them."""
        facing = float(np.degrees(rot.twist_angle(pose.rotations[0, 0], UP)))
        under_hips = Footing.at(pose.root[0], facing)
        return Footing.at(under_hips.in_scene(-standing(self.rig).root[0]), under_hips.facing)

    def eye_height(self) -> float:
        return float(PLACES["eyes"].path(self.rig, self.last_pose.body)[0, 1])

    def start_again(self, stance: Stance, pose: Clip | None = None) -> None:
        """Have been in one stance all along: in a `pose`, or where the last leaves the body."""
        self._origin = pose or list(self._held.values())[-1]
        self._held = {stance: self._origin}
        self.track = Track(self._loop(self._origin, stance.posture))

    def stretch(self, first: int, last: int, footing: Footing) -> tuple[Clip, BasePose]:
        """Return the frames from `first` to `last` as they play at a footing, and their pose."""
        rest, settled, still = self.track.rest_at(last), self.track.settled_at(last), self._still
        if len(rest) > 1 or settled > first:
            clip = footing.put(self.track.clip(first, last, self.rig))
            return clip, BasePose(clip.poses, self.rig)
        if not still or still.state != (rest, settled, footing):
            has_spans = bool(self.track.clip(settled, settled + round(FPS), self.rig).spans)
            pose = BasePose(footing.put_poses(rest), self.rig)
            still = self._still = _Still((rest, settled, footing), pose, has_spans)
        if still.has_spans:
            return footing.put(self.track.clip(first, last, self.rig)), still.pose
        poses = still.pose.poses[np.zeros(last + 1 - first, int)]
        return Clip.of("performance", poses, rig=self.rig), still.pose

    def _play(self, stance: Stance, held: Clip) -> Clip:
        """Put a stance on the track, and return the pose in which it leaves the body."""
        if not stance.act:
            return held
        move, footing = stance.act.move, self.footing_of(held)
        is_still = not self.idle and self.track.settled_at(stance.start) <= stance.start - _BEFORE
        if is_still and _stays_up(move) and _same_pose(held, footing.put(standing(self.rig))):
            clip = footing.put(self._from_standing(move))
            end = Clip.of("", clip.poses[np.array([-1, -1])], rig=self.rig)
            held = self.footing_of(end).put(standing(self.rig))
            self.track.put(stance.start, clip.poses[:-1], held.poses[:1], clip.spans)
            return held
        before = self.track.clip(stance.start - _BEFORE, stance.start, self.rig)
        poses, spans, held = self._joined(move, stance.posture, before, held)
        self.track.put(stance.start, poses, self._loop(held, stance.posture), spans)
        return held

    def _from_standing(self, move: Move) -> Clip:
        """Return a move as it leaves the pose of rest and settles in it again, as most do."""

        def join() -> Clip:
            rest = standing(self.rig)
            before = Clip.of("", rest.poses[np.zeros(_BEFORE + 1, int)], rig=self.rig)
            poses, spans, held = self._joined(move, Posture.STANDING, before, rest)
            return Clip.of("", Poses.join([poses, held.poses[:1]]), rig=self.rig).with_spans(spans)

        return kept(move.document, self.rig, ("from standing", self.polish), join)

    def _joined(
        self, move: Move, posture: Posture, before: Clip, held: Clip
    ) -> tuple[Poses, list[Span], Clip]:
        """Return a move from some frames `before` it to rest in a posture, and that rest's pose."""
        alone, placed = move.clip(self.rig, self.polish), move if isinstance(move, Placed) else None
        if placed:
            played = inertialize_onto(
                before, alone, _SETTLE_SECONDS if self.idle else _JOIN_SECONDS
            )
        elif self.idle and move.postures[0] is Posture.STANDING:
            played = inertialize_onto(before, follow_on(held, alone), _SETTLE_SECONDS)
        else:
            played = inertialize(before, before.duration, alone)
        pieces, seats = [played.poses[:-1]], played.supports if placed else ()
        if placed and placed.ends:
            held = placed.ends.put(standing(self.rig))
        elif placed and placed.arms:  # It reaches from the waist up, and comes back as it was.
            seats = [replace(seat, start=0.0, end=played.duration) for seat in before.supports]
        else:
            held = hold(played, 1 / FPS)
            held = follow_on(held, standing(self.rig)) if posture is Posture.STANDING else held
        loop = self._loop(held, posture)
        lead_in = loop[np.arange(-frame_at(_SETTLE_SECONDS), 1) % len(loop)]
        if not _same_pose(played, lead_in := Clip.of("", lead_in, rig=self.rig)):
            pieces.append(inertialize_onto(played, lead_in, _SETTLE_SECONDS).poses[:-1])
        # A seat lasts for as long as the body stays on it.
        seats = [seat.lasting() for seat in seats if posture is Posture.SEATED]
        return Poses.join(pieces), [*played.goals, *played.props, *seats], held

    def _loop(self, held: Clip, posture: Posture) -> Poses:
        if not (self.idle and posture is Posture.STANDING):
            return held.poses[:1]
        # The idle is placed as a body that stands squarely in it would be.
        marked = Poses.join([standing(self.rig).poses[:1], self.idle.poses[:-1]])
        return follow_on(held, Clip.of("", marked, rig=self.rig)).poses[1:]


def rehearse(move: Move, rig: Rig) -> None:
    """Work out all of a move that is kept for its next time on a rig."""
    solved(move.document, rig, polish=True)
    if move.needs_legs and _stays_up(move):
        Base(_BUILT_IN, rig, polish=True)._from_standing(move)


def _stays_up(move: Move) -> bool:
    return not isinstance(move, Placed) and set(move.postures) == {Posture.STANDING}


def _same_pose(a: Clip, b: Clip) -> bool:
    turned = rot.angle_between(a.rotations[-1], b.rotations[-1]).max()
    return bool(turned < _SAME_TURN and np.abs(a.root[-1] - b.root[-1]).max() < _SAME_PLACE)
