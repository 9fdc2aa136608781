"""A glTF's skins: the poses in which its meshes were bound, and the joints of each vertex."""

from contextlib import suppress
from itertools import islice

import numpy as np

from ...arrays import Floats, Indices
from ...errors import KinesicError
from ...rigs.bind_pose import Skin
from ...rigs.limits import MAX_NODES
from .document import Gltf, well_formed

_MOST_SKINS = 32


def skins_of(gltf: Gltf) -> tuple[Skin, ...]:
    """Return the skins that meshes use. One whose matrices cannot be read has no joints."""
    nodes, holders = gltf.document.get("nodes", []), {}
    for node in gltf.skeleton.order:
        if type(skin := nodes[node].get("skin")) is int:
            holders.setdefault(skin, node)
    return tuple(_skin(gltf, skin, node) for skin, node in islice(holders.items(), _MOST_SKINS))


def influences(gltf: Gltf, attributes: dict[str, int]) -> tuple[Indices, Floats]:
    """Return each vertex's slots in its skin, and their weights, which sum to 1: (n, 4 or 8)."""
    sets = [n for n in "01" if f"JOINTS_{n}" in attributes]
    slots, weights = (
        np.hstack([gltf.accessor(attributes[f"{kind}_{n}"]) for n in sets])
        for kind in ("JOINTS", "WEIGHTS")
    )
    return slots, weights / weights.sum(axis=1, keepdims=True)


def _skin(gltf: Gltf, index: int, holder: int) -> Skin:
    with suppress(KinesicError), well_formed("skin"), np.errstate(all="ignore"):
        joints, accessor = (gltf.item("skins", index)[k] for k in ("joints", "inverseBindMatrices"))
        if len(joints) <= gltf.count(accessor) <= MAX_NODES:
            unbind = gltf.accessor(accessor)[: len(joints)].reshape(len(joints), 4, 4)
            return Skin(joints, np.linalg.inv(unbind), holder)
    return Skin([], np.zeros((0, 4, 4)), holder)
