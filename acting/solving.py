"""Solving a gesture on a character: once, for all the actors that are that character.

A solve takes as long as rendering a minute of talk, so each is kept, at a tenth of its size, for as
long as its document is in use.
"""

from collections.abc import Callable, Hashable
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from ..motion import Clip, Document
from ..motion.arrays import UP, Floats, Mask, Vectors, length, unit
from ..motion.body.bones import BONE, THIGHS
from ..motion.body.flesh import PLACES
from ..motion.body.rig import STANDARD_RIG, Rig
from ..motion.rigs.retargeting import on_rig
from .pulses import MOST_ACTORS

_MOST_CHARACTERS = 64
"""The whole library takes about 12 MB on each."""
_STILL = 1e-7
_ALIKE = 0.15
"""Metres. A build that is farther from the standard one would have its hands in its head."""


@dataclass(frozen=True, eq=False)
class _Packed:
    still: Clip
    """With its first frame's rotations throughout."""
    moves: Mask
    rotations: Floats
    """Those of the bones that do move, in single precision."""

    @classmethod
    def of(cls, clip: Clip) -> Self:
        rotations = clip.rotations
        moves = np.ptp(rotations, axis=0).max(axis=1) > _STILL
        still = replace(clip, rotations=np.broadcast_to(rotations[0].copy(), rotations.shape))
        return cls(still, moves, rotations[:, moves].astype(np.float32))

    def clip(self) -> Clip:
        rotations = self.still.rotations.copy()
        rotations[:, self.moves] = unit(self.rotations.astype(float))
        return replace(self.still, rotations=rotations)


def solved(document: Document, rig: Rig, polish: bool) -> Clip:
    """Return a gesture as it plays alone on a rig."""

    def solve() -> Clip:
        original = None if rig is STANDARD_RIG else solved(document, STANDARD_RIG, polish)
        return on_rig(document, rig, polish=polish, original=original)

    return kept(document, rig, ("solved", polish), solve)


def is_solved(document: Document, rig: Rig) -> bool:
    """Say whether a gesture can be had at once, with polish."""
    return ("solved", True) in _known(rig).get(document, ())


def adopt(document: Document, rig: Rig, clip: Clip) -> None:
    """Keep a gesture that has been solved elsewhere, with polish."""
    kept(document, rig, ("solved", True), lambda: replace(clip, rig=rig))


def borrowed(document: Document, rig: Rig) -> Document:
    """Return a gesture's twin that plays on a rig with the mannequin's angles, with no new solve.

    A touch may miss by some centimetres.
    """
    own = solved(document, STANDARD_RIG, polish=True)
    root = rig.positions[0] + (own.root - STANDARD_RIG.positions[0]) * rig.stride
    clip = replace(own, rig=rig, root=root)
    lowest, wanted = (each.underside.bearing.min(axis=1) for each in (clip, own))
    adopt(
        twin := copy(document),
        rig,
        replace(clip, root=root + np.outer(wanted * rig.stride - lowest, UP)),
    )
    return twin


def kept(document: Document, rig: Rig, form: Hashable, make: Callable[[], Clip]) -> Clip:
    """Return some `form` of a gesture on a rig, which is made only the first time."""
    forms = _known(rig).setdefault(document, {})
    return (forms.get(form) or forms.setdefault(form, _Packed.of(make()))).clip()


@lru_cache(maxsize=_MOST_CHARACTERS)
def _known(rig: Rig) -> WeakKeyDictionary[Document, dict[Hashable, _Packed]]:
    return WeakKeyDictionary()


@lru_cache(maxsize=MOST_ACTORS)
def stand_in(rig: Rig) -> Rig:
    """Return the rig whose gestures do for another's from afar: the standard one, if alike."""
    is_alike = length(_landmarks(rig) - _landmarks(STANDARD_RIG)).max() < _ALIKE
    return STANDARD_RIG if is_alike else rig


def _landmarks(rig: Rig) -> Vectors:
    """Return the places of the upper body, from between the shoulders and at the standard size."""
    places = [rig.positions[p.bone] + p.offset(rig) for p in PLACES.values() if p.bone < THIGHS[0]]
    return (places - rig.positions[BONE["leftUpperArm"]] * (0, 1, 1)) / rig.scale
