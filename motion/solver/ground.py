"""Standing a draft on the floor, and working out from its feet where the hips go."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Mask, Vectors, dot, length, runs
from ..body.kinematics import Posture
from ..body.skeleton import Rig
from ..clip import Clip
from ..curves import smooth, smoothstep
from . import feet
from .draft import Draft
from .support import Underside, accumulate


def ground(draft: Draft, rig: Rig) -> Clip:
    """Return the draft's pose with a root, and with its feet planted.

    A draft that gives the hips' whole path is taken at its word.
    """
    clip = replace(draft.pose, rig=rig, root=np.zeros((draft.pose.frames, 3)))
    given = [
        None if v is None else v * rig.scale for v in (draft.left, draft.height, draft.forward)
    ]
    if all(values is not None for values in given):
        clip = replace(clip, root=np.array(given).T)
        posture = feet.body_posture(clip)
        contacts = feet.find_contacts(clip, Underside.of(rig, posture), longest_slip=0.03)
        return feet.bend_toes(replace(clip, contacts=contacts), posture)

    lift = np.zeros(clip.frames) if draft.lift is None else draft.lift * rig.scale
    legs = feet.sound_legs(clip.rotations)
    grounded = 1 - smoothstep(lift / (0.1 * rig.scale))
    clip = replace(clip, rotations=feet.level_feet(clip, feet.body_posture(clip), grounded, legs))
    posture = feet.body_posture(clip)
    underside = Underside.of(rig, posture)
    if (swung := feet.clear_swings(clip, posture, underside, grounded, legs)) is not clip:
        clip, posture = swung, feet.body_posture(swung)
        underside = Underside.of(rig, posture)

    lowest = underside.bearing.min(axis=1)
    root = accumulate(_carried_through_flight(underside.travel(posture), lift > feet.ON_FLOOR))
    root[:, 1] = lift - lowest
    for axis, values in enumerate(given):
        if values is not None:
            root[:, axis] = values

    clip = replace(clip, root=root)
    posture = Posture(posture.positions + root[:, None], posture.rotations)
    contacts = feet.find_contacts(clip, underside.shifted(root)) & legs
    settle = _settle(underside.foot_heights - lowest[:, None], clip) * legs
    return feet.bend_toes(
        feet.plant_feet(replace(clip, contacts=contacts), posture, contacts, settle), posture
    )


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


def _settle(heights: Floats, clip: Clip) -> Floats:
    """Return how far to lower a foot that hovers only because the angles do not quite add up."""
    hover = heights * (1 - smoothstep((heights / clip.rig.scale - 0.012) / 0.018))
    # A foot on its way up or down passes these heights too, and must not be snatched at.
    return np.minimum(heights, smooth(hover, 0.08 * clip.fps))
