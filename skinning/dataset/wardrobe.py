"""What game characters have and a bare body lacks: clothes, hair, props, and rigid segments."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from ...motion.arrays import Floats, Indices, Vectors, dot
from ...motion.body.bones import BONE, BONES
from ..skeleton import FittedSkeleton
from ..surface import Surface
from . import assets


class Piece(NamedTuple):
    """A weighted mesh, such as a garment."""

    vertices: Vectors
    triangles: Indices
    weights: Floats


# The bones that each garment may cover, in the order in which a longer one reaches them.
_GARMENTS = {
    "top": ("spine chest upperChest Shoulder", "UpperArm", "hips", "LowerArm"),
    "trousers": ("hips UpperLeg", "LowerLeg"),
    "boots": ("Foot Toes", "LowerLeg"),
}
# Where a prop may hang, how far from the bone's middle, and its greatest half-sizes, in metres.
_PROPS = {
    "hat": ("head", (0, 0.09, 0), (0.22, 0.12, 0.22)),
    "helmet": ("head", (0, 0, 0.02), (0.16, 0.17, 0.17)),
    "pack": ("upperChest", (0, -0.05, -0.18), (0.18, 0.22, 0.1)),
    "pouch": ("hips", (0.17, 0, 0.02), (0.06, 0.09, 0.08)),
    "pauldron": ("leftUpperArm", (-0.04, 0.08, 0), (0.1, 0.08, 0.1)),
    "staff": ("rightHand", (0, -0.03, 0.03), (0.03, 0.03, 0.5)),
}


def cut(vertices: Vectors, weights: Floats, triangles: Indices) -> Piece:
    """Return some triangles with only the vertices that they use."""
    triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
    used, corners = np.unique(triangles, return_inverse=True)
    return Piece(vertices[used], corners.reshape(-1, 3), weights[used])


def outfit(
    vertices: Vectors, weights: Floats, skeleton: FittedSkeleton, random: np.random.Generator
) -> dict[str, Piece]:
    """Return what a person wears, given all the template's vertices in that person's shape."""
    groups, worn = assets.template()[1], {}
    tights = groups["helper-tights"]
    for name, stages in _GARMENTS.items():
        if random.random() < 0.55:
            words = " ".join(stages[: random.integers(len(stages)) + 1]).split()
            covered = weights @ np.array([bone.endswith(tuple(words)) for bone in BONES]) > 0.5
            garment = cut(vertices, weights, tights[covered[tights].all(axis=1)])
            worn[name] = _loosened(garment, random.uniform(0.003, 0.03))
    for name, chance in (("skirt", 0.2), ("hair", 0.35)):
        if random.random() < chance:
            triangles = groups[f"helper-{name}"]
            heights = vertices[triangles, 1].min(axis=1)
            hem = np.quantile(heights, random.uniform(0, 0.6))
            part = cut(vertices, weights, triangles[heights >= hem])
            worn[name] = _loosened(part, random.uniform(0, 0.03))
    size = skeleton.tails[BONE["head"], 1] - vertices[:, 1].min()
    for name, (bone, offset, greatest) in _PROPS.items():
        if random.random() < 0.15:
            middle = (skeleton.joints[BONE[bone]] + skeleton.tails[BONE[bone]]) / 2
            ball = _ball()
            shape = np.sign(ball.vertices) * np.abs(ball.vertices) ** random.uniform(0.4, 1)
            placed = middle + (offset + shape * greatest * random.uniform(0.6, 1, 3)) * size / 1.7
            worn[name] = Piece(placed, ball.triangles, _rigid(BONE[bone], len(placed)))
    return worn


def segments(body: Piece) -> list[Piece]:
    """Break a body into one rigid piece for each bone, like a robot or a jointed doll."""
    owners = body.weights[body.triangles].sum(axis=1).argmax(axis=1)
    parts = []
    for bone in np.unique(owners):
        part = cut(body.vertices, body.weights, body.triangles[owners == bone])
        middle = part.vertices.mean(axis=0)
        # A little larger, so that the pieces overlap and share no vertex.
        grown = middle + 1.04 * (part.vertices - middle)
        parts.append(Piece(grown, part.triangles, _rigid(bone, len(grown))))
    return parts


def _loosened(part: Piece, gap: float) -> Piece:
    normals = Surface(part.vertices, part.triangles).normals
    return part._replace(vertices=part.vertices + gap * normals)


def _rigid(bone: int, count: int) -> Floats:
    return np.eye(len(BONES))[np.full(count, bone)]


@cache
def _ball() -> Surface:
    count = 80
    heights = np.linspace(-1, 1, count)
    turns, radii = np.arange(count) * np.pi * (3 - 5**0.5), np.sqrt(1 - heights**2)
    points = np.column_stack([radii * np.cos(turns), heights, radii * np.sin(turns)])
    triangles = ConvexHull(points).simplices.astype(np.intp)
    outward = dot(Surface(points, triangles).face_vectors(points), points[triangles[:, 0]]) > 0
    return Surface(points, np.where(outward[:, None], triangles, triangles[:, ::-1]))
