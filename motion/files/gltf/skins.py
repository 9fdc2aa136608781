"""The poses in which a glTF's meshes were bound."""

from contextlib import suppress
from itertools import islice

import numpy as np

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


def _skin(gltf: Gltf, index: int, holder: int) -> Skin:
    with suppress(KinesicError), well_formed("skin"), np.errstate(all="ignore"):
        joints, accessor = (gltf.item("skins", index)[k] for k in ("joints", "inverseBindMatrices"))
        if len(joints) <= gltf.count(accessor) <= MAX_NODES:
            unbind = gltf.accessor(accessor)[: len(joints)].reshape(len(joints), 4, 4)
            return Skin(joints, np.linalg.inv(unbind), holder)
    return Skin([], np.zeros((0, 4, 4)), holder)
