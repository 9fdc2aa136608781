"""Where the hips go: over the feet, along a written path, or into a stance at rest."""

from dataclasses import replace

import numpy as np

from ..arrays import Mask, Vectors, accumulate, dot, length, runs
from ..body.bones import FEET, SHINS, THIGHS, TOES
from ..body.support import ON_FLOOR
from ..clip import Clip
from ..clip.contacts import SURE_SLIP, with_contacts
from ..clip.draft import Draft
from . import bearing
from .feet import Footing

LOWER_BODY = np.array([0, *THIGHS, *SHINS, *FEET, *TOES])


def to_origin(clip: Clip) -> Clip:
    return replace(clip, root=np.zeros((clip.frames, 3))) if clip.root.any() else clip


def place_over_feet(draft: Draft, footing: Footing, clip: Clip) -> Clip:
    """Move the hips so that the lowest part of the body lies still on the floor."""
    lift = np.zeros(clip.frames) if draft.lift is None else draft.lift * clip.rig.scale
    underside, steps = clip.underside, clip.underside.travel(clip.body)
    spared = np.maximum(bearing.led_by_goals(clip), bearing.fidgeting(clip, steps)) * footing.legs
    if spared.any():
        underside = bearing.sparing(underside, spared, clip.rig.scale)
        steps = underside.travel(clip.body)
    root = accumulate(
        steps if draft.lift is None else _carried_through_flight(steps, lift > ON_FLOOR)
    )
    root[:, 1] = lift - underside.bearing.min(axis=1)
    for axis, values in enumerate(draft.path):
        if values is not None:
            root[:, axis] = values * clip.rig.scale
    return bearing.out_of_the_floor(clip.shifted(root), spared)


def follow_path(draft: Draft, clip: Clip) -> Clip:
    root = np.array(draft.path).T * clip.rig.scale
    return with_contacts(replace(clip, root=root, contacts=None), SURE_SLIP)


def take_stance(stance: Clip, clip: Clip) -> Clip:
    """Give every frame the hips and legs of the first frame of a `stance`."""
    rotations, first = clip.rotations.copy(), np.zeros(clip.frames, dtype=int)
    rotations[:, LOWER_BODY] = stance.rotations[0, LOWER_BODY]
    contacts = None if stance.contacts is None else stance.contacts[first]
    return clip.with_rotations(rotations, root=stance.root[first], contacts=contacts)


def _carried_through_flight(steps: Vectors, airborne: Mask) -> Vectors:
    """Replace the steps taken in the air by the speed on which take-off and landing agree.

    In a jump on the spot they disagree: the hips come forward to rise, and go back to land.
    """
    steps = steps.copy()
    for start, stop in runs(airborne[1:] | airborne[:-1]):
        ends = steps[[step for step in (start - 1, stop) if 0 <= step < len(steps)]]
        agree = len(ends) > 0 and dot(ends[0], ends[-1]) > 0
        steps[start:stop] = ends[length(ends).argmin()] if agree else 0.0
    return steps
