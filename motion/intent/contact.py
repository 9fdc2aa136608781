"""How near a part is to resting on something, and how high the body is on its toes."""

import numpy as np

from ..arrays import Floats, Mask, Vectors
from ..body.bones import SIDES
from ..body.pads import PADS
from .measures import AbsentError, Measures
from .solids import Solids

SURFACES = ("floor", "seat", "table", "step", "wall", "bar")
RESTING, TIPTOE = 0.04, 0.03
"""The metres within which a part rests on a surface, and by which heels are up on tiptoe."""

_KNEE_RESTING = 0.08
"""A knee that was keyed to within these metres of the floor is seen to be on it."""
_OPPOSITE = {"back": "chest", "chest": "back"}
_BEARING, _KNEELING = 0.02, 0.2
"""The metres above the floor at which toes bear no weight, and under which a knee may."""


def gap(body: Measures, part: str, surface: str) -> Floats:
    """Return the metres from a part's skin to the nearest of one of `SURFACES`: (frames,)."""
    if surface == "floor":
        return _gap(body, part, None).clip(0)
    things = [Solids.of([p], body.clip) for p in body.scenery if not p.prop and p.name == surface]
    if not things:
        raise AbsentError(f"the clip has no {surface}: none of its supports is on one")
    return np.min([np.abs(_gap(body, part, thing)) for thing in things], axis=0)


def rests_on(body: Measures, part: str, surface: str) -> Mask:
    """Return when a part is on a surface, which is never if the clip has none."""
    try:
        return gap(body, part, surface) <= (_KNEE_RESTING if part.endswith("knee") else RESTING)
    except AbsentError:
        return np.zeros(body.clip.frames, dtype=bool)


def _gap(body: Measures, part: str, thing: Solids | None) -> Floats:
    def off(points: Vectors) -> Floats:
        return thing.gaps(points) if thing else points[:, 1]

    if part not in PADS:
        return off(body.point(part))
    rig, pad = body.clip.rig, PADS[part]
    balls = zip(pad.centres(rig, body.clip.body).swapaxes(0, 1), pad.flesh(rig), strict=True)
    nearest = np.min([off(at / rig.scale) - radius / rig.scale for at, radius in balls], axis=0)
    if part in _OPPOSITE:
        # The back and the chest are one ball of flesh. The side that is turned away is not on it.
        nearest += (off(body.point(part)) - off(body.point(_OPPOSITE[part]))).clip(0)
    return nearest


def heel_rise(body: Measures) -> Floats:
    """Return the metres by which the lowest heel is up, while the toes alone bear the body."""
    toes, heels, knees = (
        np.array([body.point(f"{side}_{part}")[:, 1] for side in SIDES])
        for part in ("toes", "heel", "knee")
    )
    standing = (toes.min(axis=0) < _BEARING) & (knees.min(axis=0) > _KNEELING)
    upright = body.line("trunk")[:, 1] > 0.5
    return np.where(standing & upright, heels.min(axis=0).clip(0), 0.0)
