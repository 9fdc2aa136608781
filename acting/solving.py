"""Solving a gesture on a character: once, for all the actors that are that character.

A solve takes as long as rendering a minute of talk, so each is kept, at a tenth of its size, for as
long as its document is in use.
"""

from collections.abc import Callable, Hashable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from ..motion import Clip, Document
from ..motion import rotations as rot
from ..motion.arrays import UP, Floats, Mask, Vectors, length, unit
from ..motion.body.bones import BONE, THIGHS
from ..motion.body.flesh import PLACES
from ..motion.body.rig import STANDARD_RIG, Rig
from ..motion.rigs.retargeting import on_rig
from .offsets import standing
from .pulses import ACTORS_KEPT

_MOST_CHARACTERS = 64
"""The whole library takes about 12 MB on each."""
_MOST_DRAFTS = 32
_POLISHED = "solved", True
_STILL, _SAME_REST = 1e-7, np.radians(1.0)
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


@lru_cache(maxsize=_MOST_DRAFTS)
def drafted(document: Document) -> Document:
    """Return a twin of a gesture, to work out its frames on.

    A document keeps those for life, and they are many times the size of its keys.
    """
    return replace(document)


def solved(document: Document, rig: Rig, polish: bool) -> Clip:
    """Return a gesture as it plays alone on a rig."""

    def solve() -> Clip:
        original = None if rig is STANDARD_RIG else solved(document, STANDARD_RIG, polish)
        return on_rig(drafted(document), rig, polish=polish, original=original)

    return kept(document, rig, ("solved", polish), solve)


def is_solved(document: Document, rig: Rig) -> bool:
    """Say whether a gesture can be had at once, with polish."""
    return _POLISHED in _known(rig).get(document, ())


def forms_of(document: Document, rig: Rig) -> dict[Hashable, Clip]:
    """Return all that is `kept` of a gesture on a rig."""
    return {form: packed.clip() for form, packed in [*_known(rig).get(document, {}).items()]}


def adopt(document: Document, rig: Rig, forms: Mapping[Hashable, Clip]) -> None:
    """Keep the `forms_of` a gesture that has been worked out elsewhere."""
    packed = {form: _Packed.of(replace(clip, rig=rig)) for form, clip in forms.items()}
    _known(rig)[document] = packed | _known(rig).get(document, {})


def borrowed(document: Document, rig: Rig) -> Document:
    """Return a gesture's twin that plays on a rig with the mannequin's angles, with no new solve.

    A touch may miss by some centimetres.
    """
    forms: dict[Hashable, Clip] = {_POLISHED: solved(document, STANDARD_RIG, polish=True)}
    # Other forms are joined to the pose of rest, which a stout body has in its own way.
    rests = (standing(each).rotations[0] for each in (rig, STANDARD_RIG))
    if rot.angle_between(*rests).max() < _SAME_REST:
        forms = forms_of(document, STANDARD_RIG)
    adopt(twin := copy(document), rig, {form: _lent(own, rig) for form, own in forms.items()})
    return twin


def _lent(own: Clip, rig: Rig) -> Clip:
    root = rig.positions[0] + (own.root - STANDARD_RIG.positions[0]) * rig.stride
    clip = replace(own, rig=rig, root=root)
    lowest, wanted = (each.underside.bearing.min(axis=1) for each in (clip, own))
    return replace(clip, root=root + np.outer(wanted * rig.stride - lowest, UP))


def kept(document: Document, rig: Rig, form: Hashable, make: Callable[[], Clip]) -> Clip:
    """Return some `form` of a gesture on a rig, which is made only the first time."""
    forms = _known(rig).setdefault(document, {})
    return (forms.get(form) or forms.setdefault(form, _Packed.of(make()))).clip()


@lru_cache(maxsize=_MOST_CHARACTERS)
def _known(rig: Rig) -> WeakKeyDictionary[Document, dict[Hashable, _Packed]]:
    return WeakKeyDictionary()


@lru_cache(maxsize=ACTORS_KEPT)
def stand_in(rig: Rig) -> Rig:
    """Return the rig whose gestures do for another's from afar: the standard one, if alike."""
    is_alike = length(_landmarks(rig) - _landmarks(STANDARD_RIG)).max() < _ALIKE
    return STANDARD_RIG if is_alike else rig


def _landmarks(rig: Rig) -> Vectors:
    """Return the places of the upper body, from between the shoulders and at the standard size."""
    places = [rig.positions[p.bone] + p.offset(rig) for p in PLACES.values() if p.bone < THIGHS[0]]
    return (places - rig.positions[BONE["leftUpperArm"]] * (0, 1, 1)) / rig.scale
