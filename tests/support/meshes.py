"""The mannequin as a bare mesh, and as a rig to compare with."""

from functools import cache

import numpy as np

from kinesic.motion.body.skeleton import BODY_BONES, BONES, STANDARD_RIG
from kinesic.motion.files.gltf_reader import parse_gltf
from kinesic.motion.mannequin import mannequin
from kinesic.skinning import Skinned, skin
from kinesic.skinning.figure import Figure
from kinesic.skinning.files.reading import open_scene
from kinesic.skinning.files.scene import read_scene
from kinesic.skinning.model import Model
from kinesic.skinning.skeleton import BODY, FACE, fit_skeleton
from kinesic.skinning.surface import weld
from kinesic.skinning.weights import bind


@cache
def sound_figure():
    mesh = mannequin()
    surface, merged = weld(mesh.positions, mesh.triangles)
    skeleton = fit_skeleton(STANDARD_RIG.positions, ~FACE, surface.vertices)
    weights = np.zeros((len(surface), len(BONES)))
    np.add.at(weights, (merged[:, None], skeleton.owners[mesh.bones]), mesh.weights)
    return Figure(surface, skeleton, weights / weights.sum(axis=1, keepdims=True))


def obj_text(vertices=None, triangles=None):
    vertices = mannequin().positions if vertices is None else vertices
    triangles = mannequin().triangles if triangles is None else triangles
    lines = [f"v {x:.9g} {y:.9g} {z:.9g}" for x, y, z in vertices]
    return "\n".join([*lines, *(f"f {a} {b} {c}" for a, b, c in triangles + 1), ""])


def box(centre, halves):
    """Return the vertices and the triangles of a box."""
    corners = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
    quads = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    return centre + corners * np.array(halves, float), np.array(quads)[
        :, [0, 1, 2, 0, 2, 3]
    ].reshape(-1, 3)


def joined(*meshes):
    starts = np.cumsum([0, *(len(vertices) for vertices, _ in meshes)])
    triangles = [faces + start for (_, faces), start in zip(meshes, starts, strict=False)]
    return np.vstack([vertices for vertices, _ in meshes]), np.vstack(triangles)


def read_and_weight(path, content):
    """Take any mesh's file to a skinned GLB, with the standard joints unless it has its own."""
    path.write_bytes(content)
    scene = open_scene(path)
    if len(scene.gltf.armature.names) >= BODY_BONES:
        skinned = skin(path)
    else:
        model = Model.upright(scene, np.eye(3))
        skeleton = fit_skeleton(STANDARD_RIG.positions, BODY, model.surface.vertices)
        skinned = Skinned(model, bind(model.surface, skeleton), None)
    assert np.allclose(skinned.figure.weights.sum(axis=1), 1)
    assert read_scene(parse_gltf(skinned.to_glb())).patches
