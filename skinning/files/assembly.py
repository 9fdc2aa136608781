"""Turning the polygons of OBJ and FBX into glTF."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...motion.arrays import Floats, Indices, Vectors, cross, dot, length, unit
from ...motion.files.gltf.builder import INDICES, VERTICES, GlbBuilder
from ...motion.rigs.limits import require_finite

_MOST_WORK = 1e9
"""Clipping ears takes cubic time. Past this sum of cubes, concave polygons are cut as fans."""


def triangulate(sizes: Indices, corners: Vectors) -> tuple[Indices, Indices]:
    """Cut polygons, whose corners follow one another. Return triangles, and each one's polygon."""
    starts, counts = np.cumsum(sizes) - sizes, (sizes - 2).clip(0)
    polygons, firsts = np.arange(len(sizes)).repeat(counts), np.cumsum(counts) - counts
    second = starts[polygons] + np.arange(len(polygons)) - firsts[polygons] + 1
    triangles = np.column_stack([starts[polygons], second, second + 1])
    a, b, c = corners[triangles.T]
    faces, normals = cross(b - a, c - a), np.zeros((len(sizes), 3))
    np.add.at(normals, polygons, faces)
    folded = dot(unit(faces), unit(normals[polygons])) < -0.5
    concave = np.unique(polygons[folded])
    concave = concave[np.argsort(sizes[concave], kind="stable")]
    for polygon in concave[np.cumsum((sizes[concave] + 20.0) ** 3) < _MOST_WORK].tolist():
        ring = np.arange(int(sizes[polygon])) + starts[polygon]
        rows = slice(firsts[polygon], firsts[polygon] + counts[polygon])
        triangles[rows] = _ears(ring, corners, normals[polygon])
    return triangles, polygons


def _ears(ring: Indices, corners: Vectors, normal: Vectors) -> list[Indices]:
    ears = []
    while len(ring) > 2:
        candidates = np.column_stack([np.roll(ring, 1), ring, np.roll(ring, -1)])
        points = corners[candidates]
        inward = cross(np.broadcast_to(normal, points.shape), np.roll(points, -1, axis=1) - points)
        depths = inward @ corners[ring].T - dot(inward, points)[..., None]
        slack = 1e-9 * np.abs(depths).max()
        convex = dot(inward[:, 0], points[:, 2] - points[:, 0]) > 0
        ear = int(np.argmax(convex & ~(depths > slack).all(axis=1).any(axis=1)))
        ears.append(candidates[ear])
        ring = np.delete(ring, ear)
    return ears


def add_primitive(
    builder: GlbBuilder, attributes: Mapping[str, Floats], triangles: Indices, material: int | None
) -> dict[str, Any]:
    """Store triangles over values given for each corner. Corners that are alike become a vertex."""
    attributes = {name: values[triangles.ravel()] for name, values in attributes.items()}
    require_finite(attributes.values(), "The mesh")
    if "NORMAL" in attributes:
        if length(attributes["NORMAL"]).all():
            attributes["NORMAL"] = unit(attributes["NORMAL"])
        else:
            del attributes["NORMAL"]
    rows = np.ascontiguousarray(np.hstack(list(attributes.values())))
    _, first, corners = np.unique(rows.view(f"V{rows.strides[0]}").ravel(), True, True)
    # In the order of first use, which keeps neighbours near one another.
    order = np.argsort(first)
    stored = {
        name: builder.accessor(
            values[first[order]],
            "u2" if name.startswith("JOINTS") else "f4",
            target=VERTICES,
            bounds=name == "POSITION",
        )
        for name, values in attributes.items()
    }
    indices = builder.accessor(np.argsort(order)[corners], "u4", target=INDICES)
    primitive = {"attributes": stored, "indices": indices}
    return primitive | ({} if material is None else {"material": material})
