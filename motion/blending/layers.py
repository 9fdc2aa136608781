"""One clip over another, by body part, so that a seated or walking character can wave."""

from collections.abc import Sequence

import numpy as np

from .. import rotations as rot
from ..arrays import Mask
from ..body.bones import BONE, BONES, SIDES, limb_bones, subtree
from ..body.joints import JOINT_OF
from ..clip import Clip, frame_times
from ..clip.goal import Goal
from ..curves import smoothstep
from ..document import Document, as_clip
from ..errors import KinesicError, unknown
from .timeline import contacts_at, delayed, outside

_LAYER_EASE = 0.3


def _mask(bones: list[int]) -> Mask:
    return np.isin(np.arange(len(BONES)), bones)


PARTS: dict[str, Mask] = {
    "legs": _mask([0, *(b for side in SIDES for b in subtree(limb_bones(side, "leg")[0]))]),
    "trunk": _mask([bone for bone, joint in JOINT_OF.items() if joint.kind == "spine"]),
    "head": _mask(subtree(BONE["neck"])),
} | {f"{side}_arm": _mask(subtree(BONE[side + "Shoulder"])) for side in SIDES}
"""The parts of the body that a layer takes whole. The legs come with the pelvis and the root."""


def parts_of(clip: Clip) -> list[str]:
    """Return the parts in which a clip's author animated anything."""
    return [name for name, bones in PARTS.items() if (clip.animated & bones).any()]


def layer(
    base: Clip | Document,
    over: Clip | Document,
    parts: Sequence[str] | None = None,
    start: float = 0.0,
) -> Clip:
    """Play some `parts` of `over` on `base`, from `start` seconds. `base` keeps its legs.

    By default those are the parts that `over` animates. A `base` that is too short holds its end.
    """
    base, over = as_clip(base), as_clip(over)
    named = [parts] if isinstance(parts, str) else parts_of(over) if parts is None else parts
    parts = [part for part in named if part != "legs"]
    for part in parts:
        if part not in PARTS:
            raise KinesicError(f"There is {unknown('part', part, list(PARTS)[1:])}")
    bones = np.any([_mask([]), *(PARTS[part] for part in parts)], axis=0)
    times = frame_times(max(base.duration, start + over.duration), base.fps)
    (under, root), (top, _) = base.sample(times), over.sample(times - start)

    ease = min(_LAYER_EASE, over.duration / 3)
    amount = smoothstep(np.minimum(times - start, start + over.duration - times) / ease)
    rotations = rot.slerp(under, top, amount[:, None] * bones)

    def is_taken(goal: Goal) -> bool:
        return goal.chain in parts

    kept = [
        piece
        for goal in base.goals
        for piece in (outside(goal, start, start + over.duration) if is_taken(goal) else [goal])
    ]
    # A point in the world was chosen for a character who stands at the origin.
    carried = [delayed(goal, start) for goal in over.goals if is_taken(goal) and goal.point is None]
    return Clip(
        f"{over.name} while {base.name}",
        float(times[-1]),
        rotations,
        root,
        base.animated | bones,
        None if base.contacts is None else contacts_at(base, times),
        (*kept, *carried),
        rig=base.rig,
    )
