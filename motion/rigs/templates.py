"""A skeleton for a clip that has only its bones' names and rotations, as Unity's clips do.

A rotation means nothing without the axes of its bone. Two sets of axes are common enough to try.
"""

from dataclasses import replace

import numpy as np

from .. import rotations as rot
from ..arrays import FORWARD, UP, Quats
from ..body.bones import BODY_BONES, BONE, BONES, PARENTS
from ..body.limits import EXTREME, excess
from ..body.rig import STANDARD_RIG
from ..errors import KinesicError
from ..formats.study import rig as mixamo
from .bones import REQUIRED, find_bones
from .overrides import Overrides
from .skeleton import Skeleton, Take
from .stance import both, sampled

_GIVE = "A .anim holds no skeleton: give the character that it was made for with --skeleton FILE."
_MOST_EXCESS = 2.0
"""Axes fit a clip if its joints are on average within these degrees of what a body can do."""


def assume_skeleton(skeleton: Skeleton, take: Take) -> tuple[Skeleton, tuple[str, ...]]:
    """Return the skeleton with a rest pose, and a note if that had to be assumed."""
    bones = _bones_by_name(skeleton)
    if all(bones[bone] in take.translations for bone in REQUIRED[1:]):
        return skeleton, ()
    take = sampled(take)
    fits = {name: _dressed(skeleton, bones, axes) for name, axes in _axes().items()}
    misfits = {name: _misfit(dressed, bones, take) for name, dressed in fits.items()}
    name = min(misfits, key=misfits.__getitem__)
    if misfits[name] > _MOST_EXCESS:
        raise KinesicError(f"The bones' axes are neither Mixamo's nor VRM's. {_GIVE}")
    note = f"The bones are taken to have {name}'s axes and usual proportions. {_GIVE}"
    return _resized(fits[name], bones, take), (note,)


def _bones_by_name(skeleton: Skeleton) -> dict[str, int]:
    # With every bone one step long, only the names and the tree have a say.
    steps = np.tile(UP, (len(skeleton.names), 1))
    try:
        found = find_bones(skeleton, skeleton.posed(skeleton.rotations, steps), Overrides())
    except KinesicError:
        found = None
    if found is None or found.by != "names":
        raise KinesicError(f"The clip's curves do not name a whole humanoid's limbs. {_GIVE}")
    return found.bones


def _axes() -> dict[str, Quats]:
    """Return each convention's world rotations in the T-pose: (bones, 4)."""
    known = dict(zip(mixamo.JOINT_BONES.tolist(), mixamo.WORLD_REST, strict=True))
    axes = rot.identity(len(BONES))
    for bone, name in enumerate(BONES):
        axes[bone] = known.get(bone, axes[PARENTS[bone]])
        if name.endswith(("Toes", "Metacarpal")):
            along = FORWARD if name.endswith("Toes") else STANDARD_RIG.offsets[bone + 1]
            axes[bone] = rot.multiply(rot.arc(rot.rotate(axes[bone], UP), along), axes[bone])
    return {"VRM": rot.identity(len(BONES)), "Mixamo": axes}


def _dressed(skeleton: Skeleton, bones: dict[str, int], axes: Quats) -> Skeleton:
    """Return the skeleton resting in the standard rig's T-pose, with these axes."""
    bone_of = {node: BONE[bone] for bone, node in bones.items()}
    places, world = np.zeros((len(skeleton.names), 3)), rot.identity(len(skeleton.names))
    for node in skeleton.order[1:]:
        parent = skeleton.parents[node]
        places[node], world[node] = places[parent], world[parent]
        if node in bone_of:
            places[node], world[node] = STANDARD_RIG.positions[bone_of[node]], axes[bone_of[node]]
    parents = np.maximum(skeleton.parents, 0)
    offsets = rot.rotate(rot.inverse(world[parents]), places - places[parents])
    return replace(
        skeleton, translations=offsets, rotations=skeleton.to_local(world), declared=bones
    )


def _misfit(skeleton: Skeleton, bones: dict[str, int], take: Take) -> float:
    """Return the mean degrees by which the joints would pass their limits."""
    body = [BONE[bone] for bone in bones if 0 < BONE[bone] < BODY_BONES]
    nodes = [bones[BONES[bone]] for bone in body]
    local = np.stack(
        [
            np.broadcast_to(take.rotations.get(n, skeleton.rotations[n]), (take.frames, 4))
            for n in nodes
        ],
        axis=1,
    )
    rest = skeleton.rest.rotations
    ours = rot.multiply(
        rot.multiply(rest[skeleton.parents[nodes]], local), rot.inverse(rest[nodes])
    )
    return float(np.maximum(excess(ours, body, EXTREME), 0.0).mean())


def _resized(skeleton: Skeleton, bones: dict[str, int], take: Take) -> Skeleton:
    """Scale the skeleton until its feet reach the floor from where the clip puts its hips."""
    places = skeleton.play(take, [bones["hips"], *both(bones, "Foot")]).positions[..., 1]
    legs = places[:, 0] - places[:, 1:].min(axis=1) + STANDARD_RIG.positions[BONE["leftFoot"], 1]
    size = float(np.quantile(places[:, 0] / np.maximum(legs, 0.1), 0.2))
    if bones["hips"] not in take.translations or not 0.1 < size < 10 or abs(size - 1) < 0.08:
        return skeleton
    return replace(skeleton, translations=skeleton.translations * size)
