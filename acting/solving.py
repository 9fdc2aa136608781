"""Solving a gesture on a character: once, for all the actors that are that character.

A solve takes as long as rendering a minute of talk, so each is kept, at a tenth of its size, for as
long as its document is in use.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from ..motion import Clip, Document
from ..motion.arrays import Floats, Mask, unit
from ..motion.body.rig import STANDARD_RIG, Rig
from ..motion.rigs.retargeting import on_rig

_MOST_CHARACTERS = 64
"""The whole library takes about 12 MB on each."""
_STILL = 1e-7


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


def kept(document: Document, rig: Rig, form: Hashable, make: Callable[[], Clip]) -> Clip:
    """Return some `form` of a gesture on a rig, which is made only the first time."""
    forms = _known(rig).setdefault(document, {})
    return (forms.get(form) or forms.setdefault(form, _Packed.of(make()))).clip()


@lru_cache(maxsize=_MOST_CHARACTERS)
def _known(rig: Rig) -> WeakKeyDictionary[Document, dict[Hashable, _Packed]]:
    return WeakKeyDictionary()
