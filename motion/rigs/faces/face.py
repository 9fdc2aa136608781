"""`Face`: a table from our curves to a character's own controls, and how a clip plays on it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ... import rotations as rot
from ...arrays import LEFT, Floats
from ...body.bones import BONE
from ...clip import Clip
from . import gaze
from .controls import JAW, Controls, Morph, Ranges, Table
from .expressions import as_played, within_the_rules
from .signals import EMOTIONS, signals

JAW_TURN = np.radians(20.0)
"""How far a jaw bone opens at 1."""


@dataclass(frozen=True, eq=False)
class Face:
    """Make one with `find_face`."""

    controls: Controls = field(default_factory=Controls)
    table: Table = field(default_factory=dict)
    own: Table = field(default_factory=dict)
    """The rows that names or a mapping gave. The table's others are mixed from these."""
    eyes: str | None = None
    """What it looks with: "bones" or "shapes"."""
    in_vrma: "Face | None" = None
    """A VRM's face by its expressions alone, which are all that a .vrma can move."""

    def __bool__(self) -> bool:
        return bool(self.table or self.eyes)

    @cached_property
    def used(self) -> list[str]:
        """The controls that the table moves."""
        return list(dict.fromkeys(control for row in self.table.values() for control in row))

    @cached_property
    def morphs(self) -> list[Morph]:
        """The morphs that those move."""
        return sorted({m for control in self.used for m in self.controls.binds.get(control, ())})

    @cached_property
    def _steady(self) -> list[str]:
        """The emotions that would flicker if they gave way to the lips, or have none to mind."""
        drawn = [name for name, e in self.controls.expressions.items() if e.binary]
        return drawn if "viseme_aa" in self.table else list(EMOTIONS)

    @property
    def ranges(self) -> Ranges | None:
        """How its eyes follow the gaze. None is for bones that turn as ours do."""
        look_at, by_bones = self.controls.look_at, self.eyes == "bones"
        if look_at and look_at.by_bones == by_bones:
            return look_at.ranges
        return None if by_bones else gaze.AS_SHAPES

    @cached_property
    def _matrix(self) -> Floats:
        """The table, as (controls that are `used`, its curves)."""
        rows = [[row.get(control, 0.0) for row in self.table.values()] for control in self.used]
        return np.reshape(rows, (len(self.used), len(self.table)))

    def levels(self, clip: Clip) -> dict[str, Floats]:
        """Return how far each control is moved at each frame, from 0 to 1."""
        curves = clip.poses.curves
        given = signals(curves, self.table, clip.frames, clip.fps, self._steady)
        if self.eyes == "shapes":
            given |= gaze.looks(gaze.eyes_of(clip), self.ranges or gaze.AS_SHAPES)
        rows = np.reshape([given[curve] for curve in self.table], (-1, clip.frames))
        levels = dict(zip(self.used, (self._matrix @ rows).clip(0.0, 1.0), strict=True))
        return within_the_rules(levels, self.controls.expressions, curves, clip.fps)

    def weights(self, clip: Clip) -> dict[Morph, Floats]:
        """Return the weight of each of its `morphs` at each frame."""
        if not self.morphs:
            return {}
        sums = {morph: np.zeros(clip.frames) for morph in self.morphs}
        for control, level in as_played(self.levels(clip), self.controls.expressions).items():
            for morph, weight in self.controls.binds.get(control, {}).items():
                sums[morph] += weight * level
        return {morph: np.clip(values, 0.0, 1.0) for morph, values in sums.items()}

    def posed(self, clip: Clip) -> Clip:
        """Return a clip with its jaw and eye bones turned as this face needs them."""
        if JAW in self.used and (opening := self.levels(clip)[JAW]).any():
            clip = with_jaw(clip, opening)
        if self.eyes == "shapes":
            return gaze.with_eyes(clip, rot.identity(clip.frames, 2))
        if self.eyes is None:
            return clip
        eyes = gaze.eyes_of(clip)
        if self.ranges:
            eyes = gaze.turns(gaze.looks(eyes, self.ranges), gaze.IN_DEGREES, clip.frames)
        return gaze.with_eyes(clip, eyes)


NO_FACE = Face()


def with_jaw(clip: Clip, opening: Floats) -> Clip:
    """Return a clip whose jaw bone is opened further by shares of `JAW_TURN`."""
    rotations, jaw = clip.rotations.copy(), BONE["jaw"]
    rotations[:, jaw] = rot.multiply(rot.about(LEFT, opening * JAW_TURN), rotations[:, jaw])
    return replace(clip, rotations=rotations)
