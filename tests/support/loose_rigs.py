"""The mannequin's skeleton and mesh, rigged in the ways that free packs and rigging tools leave."""

import numpy as np

from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BODY_BONES, BONE, BONES, PARENTS, swap_sides
from kinesic.motion.body.rig import STANDARD_RIG
from kinesic.motion.files.gltf.builder import INDICES, VERTICES, GlbBuilder
from kinesic.motion.mannequin import mannequin
from support.skeletons import names_in

BODY = BONES[:BODY_BONES]


def mmd_names(limb="肩 腕 ひじ 手首 足 ひざ 足首 つま先", pattern="{side}{}"):
    limbs = [
        pattern.format(name, side=side, letter=letter)
        for side, letter in ("左L", "右R")
        for name in limb.split()
    ]
    return ["下半身", "上半身", "上半身2", "上半身3", "首", "頭", *limbs]


class Rigging:
    """Nodes by keys, which for bones are their standard names. The right mirrors the left."""

    def __init__(self, names="unreal"):
        names = names_in(names) if isinstance(names, str) else names
        self.names = dict(zip(BODY, names, strict=True)) | {"root": "root"}
        self.parents = {bone: BONES[PARENTS[BONE[bone]]] for bone in BODY}
        self.parents |= {"hips": "root", "root": None}
        self.places = dict(zip(BODY, STANDARD_RIG.positions, strict=False)) | {"root": np.zeros(3)}
        self.weighted = {}

    def hang(self, parent, *keys):
        for key in keys:
            self.parents |= {key: parent, swap_sides(key): swap_sides(parent)}
        return self

    def add(self, key, name, parent, place, weights_of=None):
        """`name` has {} for L or R. `place` is a point, or the key of a node that is there."""
        place = self.places[place] if isinstance(place, str) else np.array(place, float)
        for own, letter, x in ((swap_sides(key), "R", -1), (key, "L", 1)):
            self.names[own], self.places[own] = name.format(letter), place * (x, 1, 1)
        if weights_of:
            self.weighted |= {weights_of: key, swap_sides(weights_of): swap_sides(key)}
        return self.hang(parent, key)

    def cut(self, key, name, above, share):
        """Put a twist bone between a node and its parent."""
        start = self.places[parent := self.parents[above]]
        self.add(key, name, parent, start + share * (self.places[above] - start))
        return self.hang(key, above)

    def nameless(self):
        self.names = {key: f"Bone.{number:03}" for number, key in enumerate(self.names)}
        return self

    def node(self, key):
        return list(self.names).index(key)

    def glb(self, *, turns=None, moves=None, space=None):
        """Return the file. `turns` are rotation vectors, and they and `moves` pose its nodes.

        `space` is the quaternion that takes the mesh's own space to the world, on the mesh's node.
        """
        builder, keys, mesh = GlbBuilder(), list(self.names), mannequin()
        for key in keys:
            offset = self.places[key] - self.places.get(self.parents[key], 0)
            node = {"name": self.names[key]}
            node["translation"] = (offset + (moves or {}).get(key, 0)).tolist()
            node["rotation"] = rot.from_rotvec(np.array((turns or {}).get(key, [0.0] * 3))).tolist()
            children = [self.node(child) for child in keys if self.parents[child] == key]
            builder.add("nodes", node | ({"children": children} if children else {}))
        owners = list(range(len(BONES)))
        for bone in range(BODY_BONES, len(BONES)):
            owners[bone] = owners[PARENTS[bone]]
        slots = np.array([self.node(self.weighted.get(BONES[b], BONES[b])) for b in owners])
        space = rot.IDENTITY if space is None else space
        unbind = np.tile(np.eye(4), (len(keys), 1, 1))
        unbind[:, :3, :3], unbind[:, :3, 3] = rot.to_matrix(space), [-self.places[k] for k in keys]
        alone, points = np.array([1, 0, 0, 0]), rot.rotate(rot.inverse(space), mesh.positions)
        attributes = {
            "POSITION": builder.accessor(points, target=VERTICES, bounds=True),
            "JOINTS_0": builder.accessor(slots[mesh.bones] * alone, "u1", target=VERTICES),
            "WEIGHTS_0": builder.accessor(np.tile(alone, (len(points), 1)), target=VERTICES),
        }
        corners = builder.accessor(mesh.triangles.ravel(), "u2", target=INDICES)
        builder.add("meshes", {"primitives": [{"attributes": attributes, "indices": corners}]})
        builder.add("skins", {"joints": list(range(len(keys)))})
        builder.document["skins"][0]["inverseBindMatrices"] = builder.accessor(unbind)
        body = builder.add("nodes", {"mesh": 0, "skin": 0, "rotation": space.tolist()})
        builder.document["scene"] = builder.add("scenes", {"nodes": [self.node("root"), body]})
        return builder.to_bytes()
