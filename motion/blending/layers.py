"""One clip over another, by body part, so that a seated or walking character can wave."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .. import rotations as rot
from ..arrays import Mask
from ..body.bones import BONE, BONES, SIDES, limb_bones, subtree
from ..body.joints import JOINT_OF
from ..clip import Clip, frame_times
from ..clip.goal import Goal
from ..clip.targets import target_of
from ..curves import smoothstep
from ..document import Document, as_clip
from ..errors import KinesicError, unknown
from .timeline import moment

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
    Whatever `over` does with its face comes with any parts, or with none.
    """
    base, over = as_clip(base), as_clip(over)
    if not np.isfinite(start):
        raise KinesicError(f"The start of a layer is a number of seconds; got {start}.")
    named = [parts] if isinstance(parts, str) else parts_of(over) if parts is None else parts
    parts = [part for part in named if part != "legs"]
    for part in parts:
        if part not in PARTS:
            raise KinesicError(f"There is {unknown('part', part, list(PARTS)[1:])}")
    bones = np.any([_mask([]), *(PARTS[part] for part in parts)], axis=0)
    times = frame_times(max(base.duration, start + over.duration), base.fps)
    end, ease = start + over.duration, min(_LAYER_EASE, over.duration / 3)
    amounts = smoothstep(np.minimum(times - start, end - times) / ease)
    layered = base.with_poses(
        base.poses_at(times).blend(over.poses_at(times - start), amounts, bones),
        float(times[-1]),
        name=f"{over.name} while {base.name}",
        animated=base.animated | bones,
        loop=False,
    )
    kept = [
        piece
        for span in base.spans
        for piece in (
            [*span.within(0.0, start), *span.within(end, np.inf)] if span.chain in parts else [span]
        )
    ]
    carried = [*(carried_by_body(goal, over) for goal in over.goals), *over.props]
    return layered.with_spans([*kept, *(s.delayed(start) for s in carried if s.chain in parts)])


def carried_by_body(goal: Goal, clip: Clip) -> Goal:
    """Return a goal of a clip that goes wherever the body is taken.

    A point in the world was chosen for a body at the origin, so it is measured from the chest.
    """
    if goal.carrier is not None:
        return goal
    world = moment(clip, (goal.start + goal.end) / 2, 1.0).world[:1]
    point, chest = (
        target_of(replace(goal, path=None, **changes), clip, slice(1), world)
        for changes in ({}, {"target": "chest", "offset": (0.0, 0.0, 0.0)})
    )
    way = point - chest
    offset = rot.rotate(rot.inverse(world.facing), way)[0] / clip.rig.scale
    return replace(goal, target="chest", offset=tuple(offset.tolist()))
