"""`Build`: how one character's flesh differs from the standard rig's, part by part."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Indices, Vectors, length
from .bones import BONE, BONES, SIDES, STANDARD_POSITIONS, limb_bones, subtree

TRUNK = [BONE[name] for name in ("hips", "spine", "chest", "upperChest")]

_STANDARD = STANDARD_POSITIONS
_THINNEST, _THICKEST = 0.4, 2.5
"""Bones alone may not make a part more unlike the rest of the body than this."""


@dataclass(frozen=True, eq=False, repr=False)
class Build:
    """For each bone, the stretch along x, y and z and then the shift that fit its flesh.

    Both are (bones, 3), in the bone's own space, which in the T-pose has the world's axes.
    """

    stretch: Vectors
    shift: Vectors

    def carry(self, bones: int | Indices, offsets: Vectors) -> Vectors:
        """Return where points on the standard rig's bones are on this character's."""
        return offsets * self.stretch[bones] + self.shift[bones]


def from_bones(positions: Vectors, scale: float) -> Build:
    """Return the build that the joints' `positions` imply, on a character of that `scale`."""
    stretch, shift = np.full((len(BONES), 3), scale), np.zeros((len(BONES), 3))
    if positions is _STANDARD:
        return Build(stretch, shift)

    def ratio(own: float, standard: float) -> float:
        return float(np.clip(own / standard, _THINNEST * scale, _THICKEST * scale))

    def span(a: int, b: int) -> float:
        own, standard = (float(length(at[a] - at[b])) for at in (positions, _STANDARD))
        return ratio(own, standard)

    for side in SIDES:
        (arm, elbow, hand), (leg, knee, foot) = limb_bones(side, "arm"), limb_bones(side, "leg")
        stretch[BONE[side + "Shoulder"], 0] = span(BONE[side + "Shoulder"], arm)
        stretch[arm, 0], stretch[elbow, 0] = span(arm, elbow), span(elbow, hand)
        stretch[subtree(hand)] = span(hand, BONE[side + "MiddleProximal"])
        stretch[leg, 1], stretch[knee, 1] = span(leg, knee), span(knee, foot)
        toes = BONE[side + "Toes"]
        stretch[foot, 2] = ratio(*(at[toes, 2] - at[foot, 2] for at in (positions, _STANDARD)))
        stretch[foot, 1] = positions[foot, 1] / _STANDARD[foot, 1]

    # Rigs divide the spine as they please, so the trunk goes by the four joints at its corners.
    arms, legs = ([BONE[side + part] for side in SIDES] for part in ("UpperArm", "UpperLeg"))
    (low, high), (standard_low, standard_high) = (
        (at[legs].mean(axis=0), at[arms].mean(axis=0)) for at in (positions, _STANDARD)
    )
    tall = ratio((high - low)[1], (standard_high - standard_low)[1])
    wide = span(*arms)
    stretch[TRUNK] = wide, tall, (wide + tall) / 2
    along = (_STANDARD[TRUNK, 1:2] - standard_low[1]) / (standard_high - standard_low)[1]
    off_line = _STANDARD[TRUNK] - standard_low - along * (standard_high - standard_low)
    shift[TRUNK] = low + along * (high - low) + off_line * stretch[TRUNK] - positions[TRUNK]
    return Build(stretch, shift)
