"""Standing a draft on the floor, and working out from its feet where the hips go."""

from dataclasses import replace
from functools import cache

import numpy as np

from .. import rotations as rot
from ..arrays import Floats, Mask, Quats, Vectors, accumulate, dot, length, runs
from ..body.bones import BONES, FEET, SHINS, THIGHS, TOES
from ..body.kinematics import WorldPose
from ..body.posing import STANDING
from ..body.rig import STANDARD_RIG, Rig
from ..body.support import ON_FLOOR, Underside
from ..clip import FPS, Clip
from ..clip.contacts import find_contacts
from ..clip.draft import Draft
from ..curves import smooth, smoothstep
from . import feet

_LOWER = [0, *THIGHS, *SHINS, *FEET, *TOES]


def ground(draft: Draft, rig: Rig) -> Clip:
    """Return the draft's pose with a root, and with its feet planted.

    A draft that gives the hips' whole path is taken at its word.
    """
    pose, free = draft.pose, (draft.left, draft.height, draft.forward, draft.lift)
    # Most gestures leave hips and legs at rest, and then no other part can reach the floor.
    if rig is STANDARD_RIG and all(v is None for v in free) and not pose.animated[_LOWER].any():
        for rest, stance in _stances():
            if np.abs(pose.rotations[:, _LOWER] - rest).max() < 1e-9:
                return _in_stance(pose, stance)
    return _from_the_feet(draft, rig)


@cache
def _stances() -> list[tuple[Quats, Clip]]:
    """Return each rest pose's hips and legs, and how they stand on the floor."""
    unwritten = np.zeros(len(BONES), dtype=bool)
    poses = [np.array([rest, rest]) for rest in (STANDING, rot.identity(len(BONES)))]
    drafts = [Draft(Clip("", 1 / FPS, pose, np.zeros((2, 3)), unwritten)) for pose in poses]
    return [(d.pose.rotations[0, _LOWER], _from_the_feet(d, STANDARD_RIG)) for d in drafts]


def _in_stance(pose: Clip, stance: Clip) -> Clip:
    rotations, first = pose.rotations.copy(), np.zeros(pose.frames, dtype=int)
    rotations[:, _LOWER] = stance.rotations[0, _LOWER]
    contacts = None if stance.contacts is None else stance.contacts[first]
    return replace(
        pose, rig=stance.rig, rotations=rotations, root=stance.root[first], contacts=contacts
    )


def _from_the_feet(draft: Draft, rig: Rig) -> Clip:
    clip = replace(draft.pose, rig=rig, root=np.zeros((draft.pose.frames, 3)))
    given = [
        None if v is None else v * rig.scale for v in (draft.left, draft.height, draft.forward)
    ]
    if all(values is not None for values in given):
        clip = replace(clip, root=np.array(given).T)
        world = clip.body
        contacts = find_contacts(clip, Underside.of(rig, world), longest_slip=0.03)
        return feet.bend_toes(replace(clip, contacts=contacts), world)

    lift = np.zeros(clip.frames) if draft.lift is None else draft.lift * rig.scale
    legs = feet.sound_legs(clip.rotations)
    grounded = 1 - smoothstep(lift / (0.1 * rig.scale))
    clip = replace(clip, rotations=feet.level_feet(clip, clip.body, grounded, legs))
    world = clip.body
    underside = Underside.of(rig, world)
    if (swung := feet.clear_swings(clip, world, underside, grounded, legs)) is not clip:
        clip, world = swung, swung.body
        underside = Underside.of(rig, world)

    lowest = underside.bearing.min(axis=1)
    root = accumulate(_carried_through_flight(underside.travel(world), lift > ON_FLOOR))
    root[:, 1] = lift - lowest
    for axis, values in enumerate(given):
        if values is not None:
            root[:, axis] = values

    clip = replace(clip, root=root)
    world = WorldPose(world.positions + root[:, None], world.rotations)
    contacts = find_contacts(clip, underside.shifted(root)) & legs
    settle = _settle(underside.foot_heights - lowest[:, None], clip) * legs
    return feet.bend_toes(
        feet.plant_feet(replace(clip, contacts=contacts), world, contacts, settle), world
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
