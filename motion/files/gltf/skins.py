"""A glTF's skins: the poses in which its meshes were bound, and the joints of each vertex."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ...arrays import Floats, Indices
from ...errors import KinesicError
from ...rigs.bind_pose import Skin
from ...rigs.limits import MAX_NODES
from .document import Gltf, well_formed

_MOST_SKINS = 32


@dataclass(frozen=True, eq=False)
class Skinning:
    """The joints that move a primitive's vertices. A rigid one has its own node as the only one."""

    nodes: Indices
    """(joints,)"""
    unbind: Floats
    """(joints, 4, 4), or (1, 4, 4) for all: the inverse bind matrices."""
    slots: Indices
    """(vertices, n): each vertex's joints, with their `weights`, which sum to 1."""
    weights: Floats

    @property
    def movers(self) -> Indices:
        """(vertices,): the node that moves each the most."""
        return self.nodes[self.slots[np.arange(len(self.slots)), self.weights.argmax(axis=1)]]


def skins_of(gltf: Gltf) -> tuple[Skin, ...]:
    """Return the skins that meshes use. One whose matrices cannot be read has no joints."""
    nodes, holders = gltf.document.get("nodes", []), {}
    for node in gltf.skeleton.order:
        if type(skin := nodes[node].get("skin")) is int:
            holders.setdefault(skin, node)
    return tuple(_skin(gltf, skin, node) for skin, node in islice(holders.items(), _MOST_SKINS))


def skinning_of(gltf: Gltf, node: int, attributes: dict[str, int], vertices: int) -> Skinning:
    """Return what moves a primitive of a node's mesh, which has so many `vertices`."""
    holder, unbind = gltf.item("nodes", node), np.eye(4)[None]
    if not ("skin" in holder and "JOINTS_0" in attributes):
        shape = vertices, 1
        return Skinning(np.array([node]), unbind, np.zeros(shape, np.intp), np.ones(shape))
    skin = gltf.item("skins", holder["skin"])
    nodes = np.array(skin["joints"])
    if "inverseBindMatrices" in skin:
        unbind = gltf.accessor(skin["inverseBindMatrices"])[: len(nodes)]
    sets = [n for n in "01" if f"JOINTS_{n}" in attributes]
    slots, weights = (
        np.hstack([gltf.accessor(attributes[f"{kind}_{n}"]) for n in sets])
        for kind in ("JOINTS", "WEIGHTS")
    )
    return Skinning(nodes, unbind, slots, weights / weights.sum(axis=1, keepdims=True))


def _skin(gltf: Gltf, index: int, holder: int) -> Skin:
    with suppress(KinesicError), well_formed("skin"), np.errstate(all="ignore"):
        joints, accessor = (gltf.item("skins", index)[k] for k in ("joints", "inverseBindMatrices"))
        if len(joints) <= gltf.count(accessor) <= MAX_NODES:
            unbind = gltf.accessor(accessor)[: len(joints)].reshape(len(joints), 4, 4)
            return Skin(joints, np.linalg.inv(unbind), holder)
    return Skin([], np.zeros((0, 4, 4)), holder)
