"""What speaks against a bone map: the nodes' own names, and a build that is no person's."""

from collections.abc import Mapping

import numpy as np

from ..arrays import dot, unit
from ..body.bones import SIDES
from .names import FINGERS, TRUNK_PARTS, is_appendage, meaning
from .skeleton import Pose, Skeleton
from .stance import both, stands

SWAPPED = "The bones that are named left are on the body's right, so the sides are swapped."

_MAY_BE_CALLED = {
    "UpperArm": ("shoulder", "arm", "upperarm"),
    "LowerArm": ("arm", "forearm"),
    "Hand": ("arm", "forearm", "hand", *FINGERS),
    "UpperLeg": ("hip", "thigh", "leg"),
    "LowerLeg": ("leg", "shin"),
    "Foot": ("leg", "shin", "foot"),
}
_MOST_NAMED = 3


def against_the_names(skeleton: Skeleton, bones: Mapping[str, int], *, sides: bool) -> list[str]:
    """Return a note if nodes are named as other parts than they are taken for, or other `sides`."""
    expected: dict[str, tuple[str | None, tuple[str, ...]]] = {
        side + bone: (side, parts) for bone, parts in _MAY_BE_CALLED.items() for side in SIDES
    }
    expected |= {"hips": (None, TRUNK_PARTS[:2]), "head": (None, TRUNK_PARTS[1:])}
    odd = []
    for bone, (side, parts) in expected.items():
        name = skeleton.names[bones[bone]] if bone in bones else ""
        said = meaning(name)
        wrong_part = said.part not in parts if said.part else is_appendage(name)
        if wrong_part or (sides and side and said.side not in (side, None)):
            odd.append(f"{skeleton.label(bones[bone])} as {bone}")
    if not odd:
        return []
    more = f", and {len(odd) - _MOST_NAMED} more" * (len(odd) > _MOST_NAMED)
    return [
        f"The bone map goes against the names: it takes {', '.join(odd[:_MOST_NAMED])}{more}. "
        "Check it with `kinesic rig`, and correct it in a mapping file."
    ]


def against_a_person(bones: Mapping[str, int], pose: Pose, *, guessed: bool) -> list[str]:
    """Return a note if a body is on all fours, or is not upright and its limbs were `guessed`."""
    hips, ankles, shoulders, wrists = (
        pose.positions[both(bones, bone)].mean(axis=0)
        for bone in ("UpperLeg", "Foot", "UpperArm", "Hand")
    )
    legs = hips - ankles
    lean = np.degrees(np.arccos(np.clip(dot(unit(shoulders - hips), unit(legs)), -1, 1)))
    on_all_fours = lean > 55 and dot(wrists - ankles, legs) < 0.3 * dot(legs, legs)
    if not (on_all_fours or (guessed and not stands(bones, pose))):
        return []
    return [
        "This may not be a humanoid: it does not stand as a person does, with its trunk over its "
        "legs. Clips are made for people, and will stand an animal up on its hind legs."
    ]
