"""`Base`: the bottom layer of a performance, which has the posture and the legs."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from ..motion import Clip, parse
from ..motion import rotations as rot
from ..motion.blending import follow_on, hold, inertialize, layer
from ..motion.body.rig import Rig
from ..motion.clip import FPS, Poses
from ..motion.library import Library
from ..motion.rigs.retargeting import on_rig
from ..motion.solver import polish as add_polish
from .moves import Move, required_move
from .plan import Stance
from .postures import Posture
from .track import Track

_SETTLE_SECONDS = 0.8
_SAME_TURN, _SAME_PLACE = np.radians(0.5), 0.002
"""No one would see a cut between poses that differ by less."""


@lru_cache(maxsize=64)
def standing(rig: Rig) -> Clip:
    """Return two frames of a rig at rest at the origin."""
    return on_rig(parse({"name": "standing", "duration": 1 / FPS, "tracks": []}), rig)


class Base:
    """Plays a plan's stances on a `track`, each from where the last one leaves the body."""

    def __init__(self, library: Library, rig: Rig, polish: bool) -> None:
        self.track = Track(standing(rig).poses[:1])
        self._library, self._rig, self._polish = library, rig, polish
        self._held: dict[Stance, Clip] = {}
        """For each stance that has been played, the pose in which it leaves the body."""

    def follow(self, stances: list[Stance]) -> None:
        """Play those that are new, which must all come after those that are not."""
        held, known, self._held = standing(self._rig), self._held, {}
        for stance in stances:
            held = self._held[stance] = known.get(stance) or self._play(stance, held)

    def _play(self, stance: Stance, held: Clip) -> Clip:
        played = self.track.clip(stance.start - 3, stance.start, self._rig)
        pieces: list[Poses] = []
        goals = []
        if stance.act:
            move = stance.act.move.clip(self._rig, self._polish)
            played = inertialize(played, played.duration, move)
            pieces, goals = [played.poses[:-1]], list(played.goals)
            ending = hold(played, 1 / FPS)
            if stance.posture is Posture.STANDING:
                ending = follow_on(ending, standing(self._rig))
            held = held if _same_pose(ending, held) else ending
        if not _same_pose(played, held):
            settling = inertialize(played, played.duration, hold(held, _SETTLE_SECONDS))
            pieces.append(settling.poses[:-1])
        poses = Poses.join(pieces or [held.poses[:1]])
        # What holds in the pose that the body stays in, such as a hand on a knee, goes on holding.
        goals = goals or [replace(goal, end=len(poses) / FPS) for goal in held.goals]
        rest = required_move(stance.rest, self._library)
        self.track.put(stance.start, poses, _loop(held, stance.posture, rest, self._polish), goals)
        return held


def _same_pose(a: Clip, b: Clip) -> bool:
    turned = rot.angle_between(a.rotations[-1], b.rotations[-1]).max()
    return bool(turned < _SAME_TURN and np.abs(a.root[-1] - b.root[-1]).max() < _SAME_PLACE)


@lru_cache(maxsize=256)
def _loop(held: Clip, posture: Posture, move: Move, polish: bool) -> Poses:
    """Return a move as a loop that starts and ends in a held pose."""
    loop = move.clip(held.rig, polish)
    if posture is Posture.STANDING:
        return follow_on(held, loop).poses[:-1]
    lowered = layer(replace(hold(held, loop.duration), goals=()), loop, ["head"])
    return (add_polish(lowered) if polish else lowered).poses[:-1]
