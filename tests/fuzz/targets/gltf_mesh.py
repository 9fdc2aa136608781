import base64
import json

import numpy as np

from kinesic.motion.body.bones import BODY_BONES, BONES, PARENTS
from kinesic.motion.body.rig import STANDARD_RIG
from kinesic.motion.files.gltf.builder import GlbBuilder
from kinesic.motion.files.gltf.document import parse_gltf
from kinesic.skinning.surface import Surface
from support.meshes import box, read_and_weight

EXAMPLES = 60


def crate(rigged):
    builder, (vertices, triangles) = GlbBuilder(), box((0, 0.9, 0), (0.3, 0.9, 0.2))
    normals = Surface(vertices, triangles).normals
    values = {"POSITION": vertices, "NORMAL": normals, "TANGENT": np.c_[normals, [1] * 8]}
    attributes = {name: builder.accessor(each) for name, each in values.items()}
    primitive = {"attributes": attributes, "indices": builder.accessor(triangles.ravel(), "u2")}
    morphed = primitive | {"targets": [{"POSITION": attributes["NORMAL"]}]}
    builder.add("meshes", {"primitives": [morphed, {"attributes": attributes, "mode": 5}]})
    for bone in range(BODY_BONES if rigged else 0):
        children = np.flatnonzero(np.equal(PARENTS[:BODY_BONES], bone)).tolist()
        place = (STANDARD_RIG.offsets if bone else STANDARD_RIG.positions)[bone].round(2).tolist()
        builder.add("nodes", {"name": BONES[bone], "translation": place, "children": children})
    node = {"mesh": 0, "scale": [-2, 2, 2]}
    if rigged:
        attributes["JOINTS_0"] = builder.accessor(np.tile([0, 1, 0, 0], (8, 1)), "u2")
        attributes["WEIGHTS_0"] = builder.accessor(np.tile([0.5, 0.5, 0, 0], (8, 1)))
        unbind = np.tile(np.eye(4), (BODY_BONES, 1, 1))
        unbind[:, :3, 3] = -STANDARD_RIG.positions[:BODY_BONES]
        skin = {"joints": list(range(BODY_BONES)), "inverseBindMatrices": builder.accessor(unbind)}
        node["skin"] = builder.add("skins", skin)
    builder.add("scenes", {"nodes": sorted({0, builder.add("nodes", node)})})
    return builder.to_bytes()


def as_text(glb):
    gltf = parse_gltf(glb)
    gltf.document["buffers"][0]["uri"] = f"data:;base64,{base64.b64encode(gltf.binary).decode()}"
    return json.dumps(gltf.document).encode()


def seeds():
    return [crate(False), as_text(crate(False)), as_text(crate(True))]


def read(data, folder):
    read_and_weight(folder / "mesh.glb", data)
