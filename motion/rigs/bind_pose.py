"""The rest of a skeleton whose nodes were saved in a pose: the one that its mesh was bound in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .. import rotations as rot
from ..arrays import UP, Floats, dot, length, unit
from .limits import LARGEST
from .proportions import leg_length
from .skeleton import Pose, Skeleton, world_matrices
from .stance import BACKBONE, both, stands

_SAME_ANGLE, _SAME_PLACE = np.radians(3.0), 0.02
"""Poses that differ by less are one. The place is a share of the legs' length."""


@dataclass(frozen=True, eq=False)
class Skin:
    """Where a mesh's joints were when it was bound."""

    joints: Sequence[int]
    matrices: Floats
    """(joints, 4, 4): from each joint's space to the mesh's."""
    holder: int | None = None
    """The mesh's node. None says that the mesh's space is the world."""


def bind_poses(skeleton: Skeleton, skins: Sequence[Skin]) -> Iterator[Skeleton]:
    """Yield the skeleton as it was bound, unless it is saved so, in each place that it may stand.

    glTF does not say where the mesh's space is. Exporters use the world, the mesh's node, or the
    armature's; the last resort is to leave the top joint where it is.
    """
    skins = [skin for skin in skins if len(skin.joints) and _is_sound(skin.matrices)]
    saved = world_matrices(skeleton)
    if not skins:
        return
    first, *others = sorted(skins, key=lambda skin: -len(skin.joints))
    bound = dict(zip(first.joints, first.matrices, strict=True))
    for skin in others:
        own = dict(zip(skin.joints, skin.matrices, strict=True))
        shared = next((node for node in own if node in bound), None)
        if shared is not None:
            to_first = bound[shared] @ np.linalg.inv(own[shared])
            bound = {node: to_first @ matrix for node, matrix in own.items()} | bound
        elif skin.holder is None:
            bound |= own
    nodes = [node for node in skeleton.order if node in bound]
    if not _is_sound(saved[skeleton.with_ancestors(nodes)]):
        return
    moves = saved[nodes] @ np.linalg.inv([bound[node] for node in nodes])
    if np.abs(moves - moves[0]).max() < 1e-3 * np.abs(moves[0, :3]).max():
        return

    spaces = [np.eye(4)]
    if first.holder is not None:
        above = skeleton.lineage(nodes[0])[:-1]
        spaces += [saved[node] for node in (first.holder, *above[::-1][:4])]
        spaces.sort(key=lambda space: np.abs(space - moves[0])[:3, :3].round(3).sum())
    for space in [*spaces, moves[0]]:
        if np.isclose(np.linalg.det(space), np.linalg.det(moves[0]), rtol=0.05, atol=0):
            yield _resting(skeleton, {node: space @ bound[node] for node in nodes})


def is_the_rest(bound: Skeleton, saved: Skeleton, bones: Mapping[str, int]) -> bool:
    """Return whether a bind pose is a better rest than the one that the nodes are saved in.

    It is not if they differ only by limbs that were brought nearer to the T, as engines like them.
    """
    if not stands(bones, bound.rest):
        return False
    trunk = [bones[bone] for bone in BACKBONE if bone in bones]
    turned = rot.angle_between(bound.rest.rotations[trunk], saved.rest.rotations[trunk]).max()
    moved = length(bound.rest.positions[trunk] - saved.rest.positions[trunk]).max()
    return bool(
        turned > _SAME_ANGLE
        or moved > _SAME_PLACE * leg_length(bound.rest.positions, bones)
        or (_off_the_t(bones, saved.rest) > _off_the_t(bones, bound.rest) + 2 * _SAME_ANGLE).any()
    )


def is_on_its_feet(skeleton: Skeleton, bones: Mapping[str, int]) -> bool:
    """Return whether a skeleton rests upright on the floor of a world that has Y up."""
    places = skeleton.rest.positions
    ankles, shoulders = (places[both(bones, bone)].mean(axis=0) for bone in ("Foot", "UpperArm"))
    return bool(dot(unit(shoulders - ankles), UP) > 0.9 and 0 <= ankles[1] < 0.25 * shoulders[1])


def _off_the_t(bones: Mapping[str, int], pose: Pose) -> Floats:
    """Return the radians by which each long bone misses its direction in the T-pose."""
    arms, legs = (
        pose.positions[[both(bones, bone) for bone in limb]]
        for limb in (("UpperArm", "LowerArm", "Hand"), ("UpperLeg", "LowerLeg", "Foot"))
    )
    outward, down = unit(arms[0] - arms[0, ::-1]), unit((legs[0] - arms[0]).mean(axis=0))
    along = [dot(unit(np.diff(arms, axis=0)), outward), dot(unit(np.diff(legs, axis=0)), down)]
    return np.arccos(np.clip(along, -1, 1))


def _resting(skeleton: Skeleton, world: Mapping[int, Floats]) -> Skeleton:
    """Return a skeleton with some nodes turned and moved to these matrices. Scales stay."""
    rotations, translations = skeleton.rotations.copy(), skeleton.translations.copy()
    placed = {-1: np.eye(4)}
    for node in skeleton.with_ancestors(world):
        above, scale = placed[int(skeleton.parents[node])], skeleton.scales[node]
        if node in world:
            wanted = np.linalg.solve(above, world[node])
            translations[node] = wanted[:3, 3]
            turn = rot.from_matrix(unit(wanted[:3, :3].T).T * np.sign(scale))
            rotations[node] = turn if dot(turn, rotations[node]) >= 0 else -turn
        local = np.eye(4)
        local[:3, :3], local[:3, 3] = rot.to_matrix(rotations[node]) * scale, translations[node]
        placed[node] = above @ local
    return replace(skeleton, rotations=rotations, translations=translations, saved=skeleton)


def _is_sound(matrices: Floats) -> bool:
    return bool(
        (np.abs(matrices) < LARGEST).all() and (np.linalg.cond(matrices[:, :3, :3]) < 1e6).all()
    )
