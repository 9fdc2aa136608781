"""`Rig`: the standard bones, at one character's proportions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Vectors
from .bones import BONE, PARENTS, STANDARD_POSITIONS, THIGHS
from .build import Build, from_bones


@dataclass(frozen=True, eq=False, repr=False)
class Rig:
    """Where a character's bones are when every rotation is the identity.

    That is a T-pose with the palms down, standing on y = 0 and facing +Z.
    """

    positions: Vectors
    """(bones, 3), in the order of `BONES`."""
    measured: Build | None = None
    """The character's flesh, if there was a mesh to measure."""

    @cached_property
    def offsets(self) -> Vectors:
        """(bones, 3): each bone's place in its parent's space."""
        return self.positions - np.where(PARENTS[:, None] < 0, 0.0, self.positions[PARENTS])

    @cached_property
    def scale(self) -> float:
        """The character's size, where the standard rig is 1."""
        return float(self.positions[BONE["head"], 1] / STANDARD_POSITIONS[BONE["head"], 1])

    @cached_property
    def stride(self) -> float:
        """The length of the legs, where the standard rig's is 1. The hips' travel goes by it."""
        return float(self.positions[THIGHS, 1].sum() / STANDARD_POSITIONS[THIGHS, 1].sum())

    @cached_property
    def build(self) -> Build:
        """The character's flesh: as measured, or else as its joints imply."""
        return self.measured or from_bones(self.positions, self.scale)

    def matches(self, other: "Rig") -> bool:
        """Say whether motion that is solved on one is solved on the other."""
        return self is other or (
            np.array_equal(self.positions, other.positions)
            and np.array_equal(self.build.stretch, other.build.stretch)
            and np.array_equal(self.build.shift, other.build.shift)
        )


STANDARD_RIG = Rig(STANDARD_POSITIONS)
"""A person 1.75 m tall: the mannequin, and the body on which clips are judged."""
