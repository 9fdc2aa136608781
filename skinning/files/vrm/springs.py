"""Swinging bones as VRM's spring bones, with colliders for the body."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ....motion.arrays import UP, Vectors, cross, dot, length, unit
from ....motion.rigs.skeleton import world_matrices
from ....motion.rigs.swing.chains import Chains
from ....motion.rigs.swing.colliders import gaps

_RATE = 60
"""VRM's springs depend on the player's frame rate. These are for so many frames a second."""
_DRAG = 0.45
"""With less, a chain cracks like a whip. With more, it streams out behind a walk."""
_THINNEST = 0.3
"""A collider that would have to shrink below this share of its size is left out."""
_STRIDE = 0.6
"""The metres by which a collider may come nearer than it rests."""


def add_springs(extension: dict[str, Any], chains: Chains) -> None:
    """Add to a `VRMC_springBone`. The file is in metres, Y up."""
    settings, names = _settings(chains), chains.bone_map.skeleton.names
    known: list[dict[str, Any]] = extension.setdefault("colliders", [])
    for bones in _strands(chains):
        joints = [{"node": int(chains.nodes[bone])} | settings[bone] for bone in bones]
        joints.append(joints[-1] | {"node": int(chains.tips[bones[-1]])})
        spring = {"name": names[joints[0]["node"]], "joints": joints}
        if own := list(_colliders(chains, bones)):
            known += [collider for collider in own if collider not in known]
            groups = extension.setdefault("colliderGroups", [])
            groups.append({"name": spring["name"], "colliders": sorted({*map(known.index, own)})})
            spring["colliderGroups"] = [len(groups) - 1]
        extension.setdefault("springs", []).append(spring)
    if not known:
        del extension["colliders"]


def _strands(chains: Chains) -> list[list[int]]:
    """Return unbranched runs of bones. A fork can be in only one spring, so it joins one."""
    strands: dict[int, list[int]] = {}
    for bone in np.sort(np.unique(chains.nodes, return_index=True)[1]).tolist():
        strands[bone] = [*strands.pop(int(chains.parents[bone]), []), bone]
    return list(strands.values())


def _settings(chains: Chains) -> list[dict[str, Any]]:
    springs, (starts, tips) = chains.springs, chains.ends
    # VRM's stiffness is a speed toward the rest pose, which is added in each frame.
    counts = (chains.lines * chains.lines.sum(axis=1)[:, None]).max(axis=0)
    own = (2 * np.pi * springs.frequency * chains.paces) ** 2 * chains.spans * counts**0.5
    # There each bone follows the one above, and their lags add up: so all are as quick as a root.
    roots = chains.lines.argmax(axis=1)
    stiffness = own[roots] / _RATE
    # Its gravity would bend the rest pose too, so only what already hangs gets any.
    hanging = np.maximum(-dot(unit(tips - starts), UP), 0.0) ** 8
    fields = {
        "hitRadius": springs.thickness * chains.bone_map.rig.scale,
        "stiffness": stiffness * (1 - springs.limpness * hanging / 2),
        "gravityPower": stiffness * springs.limpness * hanging / 2,
        "dragForce": np.full(len(tips), _DRAG),
    }
    rows = np.column_stack(list(fields.values())).round(4).tolist()
    return [dict(zip(fields, row, strict=True)) | {"gravityDir": [0, -1, 0]} for row in rows]


def _colliders(chains: Chains, bones: list[int]) -> Iterator[dict[str, Any]]:
    """Yield the capsules that a strand can meet, each thin enough to leave its rest pose alone."""
    bone_map, colliders, tips = chains.bone_map, chains.colliders, chains.ends[1, bones]
    scale, springs = bone_map.rig.scale, chains.springs
    # VRM has no sheets, so the legs are moved toward a cape's bones as far as that is broad.
    outward = tips.mean(axis=0) - bone_map.to_ours(
        bone_map.skeleton.rest.positions[bone_map.nodes[0]]
    )
    sideways, breadth = unit(cross(UP, outward)), springs.breadth[bones[0]] * scale
    aside = dot(tips.mean(axis=0) - colliders.ends.mean(axis=1), sideways).clip(-breadth, breadth)
    ends = colliders.ends + aside[:, None, None] * sideways
    distances = length(gaps(tips, ends, tips, np.zeros(len(tips)))).min(axis=0)
    radii = np.minimum(colliders.radii, distances - springs.thickness[bones].max() * scale)
    near = (
        distances - radii < min(chains.lengths[bones].sum(), _STRIDE * scale) + _STRIDE * scale / 2
    )
    to_own = np.linalg.pinv(world_matrices(bone_map.skeleton)[colliders.nodes])
    for index in np.flatnonzero(near & (radii > _THINNEST * colliders.radii)):
        places: Vectors = bone_map.to_file(ends[index])
        offset, tail = (places @ to_own[index, :3, :3].T + to_own[index, :3, 3]).round(4).tolist()
        shape = {"offset": offset, "radius": float(np.floor(radii[index] * 1e3) / 1e3)}
        yield {
            "node": int(colliders.nodes[index]),
            "shape": {"sphere": shape} if offset == tail else {"capsule": shape | {"tail": tail}},
        }
