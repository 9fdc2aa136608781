"""Putting clips together: one after another, and one over another."""

from dataclasses import replace

import numpy as np

from . import rotations as rot
from .arrays import Floats, Mask
from .body.joints import JOINT_OF
from .body.skeleton import BONE, BONES, SIDES, limb_bones, subtree
from .clip import Clip, frame_times
from .curves import smoothstep
from .goal import Goal
from .solver.support import FLAT
from .solver.targets import facing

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


def crossfade(first: Clip, second: Clip, seconds: float = 0.25) -> Clip:
    """Play `second` after `first`, from where that ends, overlapping them by `seconds`."""
    seconds = min(seconds, first.duration, second.duration)
    start = first.duration - seconds
    second = follow_on(first, second)
    times = frame_times(start + second.duration, first.fps)
    (before, from_root), (after, to_root) = first.sample(times), second.sample(times - start)
    amount = smoothstep((times - start) / max(seconds, 1e-9))[:, None]
    return Clip(
        f"{first.name}, then {second.name}",
        float(times[-1]),
        rot.slerp(before, after, amount),
        from_root + (to_root - from_root) * amount,
        first.animated | second.animated,
        _contacts(first, times, amount < 1, second, times - start, amount > 0),
        (
            *(replace(g, end=min(g.end, start)) for g in first.goals if g.start < start),
            *(_delayed(goal, start) for goal in second.goals),
        ),
        rig=first.rig,
    )


def follow_on(first: Clip, second: Clip) -> Clip:
    """Turn and move `second` so that it starts where `first` ends, facing the same way."""
    turn = rot.multiply(facing(first.posture[-1:])[0], rot.inverse(facing(second.posture[:1])[0]))
    shift = (first.root[-1] - rot.rotate(turn, second.root[0])) * FLAT
    rotations = second.rotations.copy()
    rotations[:, 0] = rot.multiply(turn, rotations[:, 0])

    def moved(goal: Goal) -> Goal:
        if goal.point is None:
            return goal
        return replace(goal, point=tuple((rot.rotate(turn, np.array(goal.point)) + shift).tolist()))

    root = rot.rotate(turn, second.root) + shift
    return replace(second, rotations=rotations, root=root, goals=tuple(map(moved, second.goals)))


def layer(base: Clip, over: Clip, parts: list[str] | None = None, start: float = 0.0) -> Clip:
    """Play some `parts` of `over` on `base`, from `start` seconds. `base` keeps its legs.

    By default those are the parts that `over` animates. A `base` that is too short holds its end.
    """
    parts = [part for part in (parts_of(over) if parts is None else parts) if part != "legs"]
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
        for piece in (_outside(goal, start, start + over.duration) if is_taken(goal) else [goal])
    ]
    # A point in the world was chosen for a character who stands at the origin.
    carried = [
        _delayed(goal, start) for goal in over.goals if is_taken(goal) and goal.point is None
    ]
    return Clip(
        f"{over.name} while {base.name}",
        float(times[-1]),
        rotations,
        root,
        base.animated | bones,
        None if base.contacts is None else _sampled_contacts(base, times),
        (*kept, *carried),
        rig=base.rig,
    )


def hold(clip: Clip, seconds: float) -> Clip:
    """Return a clip that stays in another's last pose."""
    last = np.full(len(frame_times(seconds, clip.fps)), -1)
    lasting = [
        replace(g, start=0.0, end=seconds) for g in clip.goals if g.end >= clip.duration - 1e-3
    ]
    return replace(
        clip,
        duration=seconds,
        rotations=clip.rotations[last],
        root=clip.root[last],
        contacts=None if clip.contacts is None else clip.contacts[last],
        goals=tuple(lasting),
        loop=False,
    )


def _delayed(goal: Goal, seconds: float) -> Goal:
    return replace(goal, start=goal.start + seconds, end=goal.end + seconds)


def _outside(goal: Goal, start: float, end: float) -> list[Goal]:
    pieces = replace(goal, end=min(goal.end, start)), replace(goal, start=max(goal.start, end))
    return [piece for piece in pieces if piece.end - piece.start > 0.05]


def _sampled_contacts(clip: Clip, times: Floats) -> Mask:
    assert clip.contacts is not None
    return clip.contacts[np.clip(np.rint(times * clip.fps).astype(int), 0, clip.frames - 1)]


def _contacts(
    first: Clip,
    first_times: Floats,
    in_first: Mask,
    second: Clip,
    second_times: Floats,
    in_second: Mask,
) -> Mask | None:
    """A foot is planted where every clip that has a say plants it."""
    if first.contacts is None or second.contacts is None:
        return None
    return (_sampled_contacts(first, first_times) | ~in_first) & (
        _sampled_contacts(second, second_times) | ~in_second
    )
