"""The mannequin as a bare mesh, and as a rig to compare with."""

from functools import cache

import numpy as np
from scipy.spatial import ConvexHull

from kinesic.motion.arrays import dot, unit
from kinesic.motion.body.bones import BODY_BONES, BONES
from kinesic.motion.body.rig import STANDARD_RIG
from kinesic.motion.files.gltf.document import parse_gltf
from kinesic.motion.mannequin import mannequin
from kinesic.skinning import Skinned, skin
from kinesic.skinning.figure import Figure
from kinesic.skinning.files.reading import open_scene
from kinesic.skinning.model import Model
from kinesic.skinning.scene import read_scene
from kinesic.skinning.skeleton import BODY, FACE, fit_skeleton
from kinesic.skinning.surface import Surface, weld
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


def hull(points):
    shell = ConvexHull(points)
    faces = Surface(points, shell.simplices).face_vectors(points)
    outward = dot(faces, shell.equations[:, :3]) > 0
    return points, np.where(outward[:, None], shell.simplices, shell.simplices[:, ::-1])


def ball(centre, halves):
    return hull(centre + halves * unit(np.random.default_rng(0).normal(size=(300, 3))))


def cone(bottom, top, foot, tip):
    """Return an upright frustum between two heights, with the radii `foot` and `tip`."""
    ring = [np.array([np.cos(a), 0, np.sin(a)]) for a in np.arange(16) * np.pi / 8]
    ends = (foot, bottom), (tip, top)
    return hull(np.array([r * at + (0, y, 0) for r, y in ends for at in ring]))


def not_people():
    body, triangles = mannequin().positions, mannequin().triangles

    def legs(wide, long, height, girth, shape=box):
        corners = [(x, height / 2, z) for x in (-wide, wide) for z in (-long, long)]
        return [shape(corner, (girth, height / 2, girth)) for corner in corners]

    things = {
        "crate": [box((0, 0, 0), (1, 1, 1))],
        "ball": [ball((0, 0, 0), (1, 1, 1))],
        "post": [box((0, 0, 0), (0.1, 1, 0.1))],
        "cross": [box((0, 0.9, 0), (0.1, 0.9, 0.1)), box((0, 1.4, 0), (0.8, 0.1, 0.1))],
        "wide cross": [box((0, 0.9, 0), (0.2, 0.9, 0.1)), box((0, 1.35, 0), (0.85, 0.07, 0.07))],
        "round cross": [cone(0, 1.8, 0.15, 0.15), ball((0, 1.4, 0), (0.8, 0.07, 0.07))],
        "table": [box((0, 0.75, 0), (0.8, 0.03, 0.45)), *legs(0.7, 0.4, 0.75, 0.03)],
        "chair": [
            box((0, 0.45, 0), (0.22, 0.02, 0.22)),
            box((0, 0.7, -0.2), (0.22, 0.25, 0.02)),
            *legs(0.2, 0.2, 0.45, 0.02),
        ],
        "oak": [cone(0, 2, 0.3, 0.2), ball((0, 2.8, 0), (1.4, 1.1, 1.4))],
        "fir": [cone(0, 1, 0.2, 0.2), cone(1, 3, 1.3, 0.4), cone(2.5, 4.5, 0.9, 0.01)],
        "snowman": [ball((0, y, 0), [r] * 3) for y, r in ((0.4, 0.4), (1, 0.3), (1.45, 0.2))],
        "dog": [
            box((0, 0.6, 0), (0.18, 0.15, 0.5)),
            box((0, 0.85, 0.6), (0.1, 0.1, 0.17)),
            *legs(0.12, 0.4, 0.5, 0.05),
        ],
        "car": [
            box((0, 0.6, 0), (0.9, 0.3, 2)),
            box((0, 1.15, -0.2), (0.8, 0.25, 1)),
            *legs(0.8, 1.3, 0.6, 0.3, ball),
        ],
        "aeroplane": [
            ball((0, 0, 0), (0.45, 0.5, 4)),
            box((0, 0, 1.5), (4, 0.08, 0.5)),
            box((0, 0, -3.5), (1.2, 0.05, 0.3)),
        ],
        "head": [(body, triangles[body[triangles, 1].min(axis=1) > 1.5])],
        "couple": [(body, triangles), (body + np.array([2, 0, 0]), triangles)],
    }
    return {name: joined(*parts) for name, parts in things.items()}


def odd_people():
    body = mannequin().positions, mannequin().triangles
    pairs = [((0.11, 0.36, 0), (0.1, 0.36, 0.11)), ((0.57, 1.3, 0), (0.35, 0.1, 0.1))]
    limbs = [box(np.multiply(at, (side, 1, 1)), size) for at, size in pairs for side in (-1, 1)]
    people = {
        "robed": [body, cone(0, 1.42, 0.33, 0.15)],
        "ball gown": [body, cone(0, 1.05, 0.55, 0.14)],
        "wizard": [body, cone(0, 1.42, 0.3, 0.16), cone(1.68, 2.1, 0.25, 0.01)],
        "caped": [body, box((0, 0.85, -0.17), (0.3, 0.6, 0.01))],
        "armed": [body, box((-0.72, 1.2, 0.03), (0.02, 0.7, 0.02))],
        "blocky": [box((0, 1.06, 0), (0.22, 0.34, 0.11)), box((0, 1.6, 0), [0.2] * 3), *limbs],
    }
    return {name: joined(*parts) for name, parts in people.items()}


def read_and_weight(path, content):
    """Take any mesh's file to a skinned GLB, with the standard joints unless it has its own."""
    path.write_bytes(content)
    scene = open_scene(path)
    if len(scene.gltf.skeleton.names) >= BODY_BONES:
        skinned = skin(path)
    else:
        model = Model.upright(scene, np.eye(3))
        skeleton = fit_skeleton(STANDARD_RIG.positions, BODY, model.surface.vertices)
        skinned = Skinned(model, bind(model.surface, skeleton), None)
    assert np.allclose(skinned.figure.weights.sum(axis=1), 1)
    assert read_scene(parse_gltf(skinned.to_glb())).patches
