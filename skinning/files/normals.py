"""Normals and tangents of length 1, as glTF requires and many exporters do not write them."""

from typing import Any

import numpy as np

from ...motion import rotations as rot
from ...motion.arrays import FORWARD, LEFT, UP, Vectors, cross, length, unit
from ...motion.files.gltf.builder import VERTICES, GlbBuilder
from ...motion.files.gltf.document import Gltf, parse_gltf, well_formed
from ..scene import triangles_of

_SLACK = 5e-4


def with_unit_normals(glb: bytes) -> bytes:
    """Return a GLB with every normal and tangent scaled to 1. One with no direction gets one."""
    gltf = parse_gltf(glb)
    builder, changed = GlbBuilder(gltf.document, gltf.binary or b""), False
    with well_formed("mesh"), np.errstate(all="ignore"):
        for primitive in (p for mesh in builder.document["meshes"] for p in mesh["primitives"]):
            attributes, normals = primitive["attributes"], None
            for name in ("NORMAL", "TANGENT"):
                if name not in attributes or "bufferView" not in gltf.item(
                    "accessors", attributes[name]
                ):
                    continue
                values = gltf.accessor(attributes[name]).astype(float)
                sizes = length(values[:, :3])
                if not (np.abs(sizes - 1) < _SLACK).all():
                    lost = ~np.isfinite(sizes) | (sizes < 1e-9)
                    if lost.any():
                        values[lost, :3] = _stand_ins(gltf, primitive, normals)[lost]
                    values[:, :3] = unit(values[:, :3])
                    values[:, 3:] = np.where(values[:, 3:] < 0, -1, 1)
                    attributes[name], changed = builder.accessor(values, target=VERTICES), True
                normals = values
    return builder.to_bytes() if changed else glb


def _stand_ins(gltf: Gltf, primitive: dict[str, Any], normals: Vectors | None) -> Vectors:
    """Return each vertex's normal from its faces or, given the `normals`, a tangent across it."""
    if normals is not None:
        return rot.rotate(rot.arc(np.broadcast_to(FORWARD, normals.shape), normals), LEFT)
    points = gltf.accessor(primitive["attributes"]["POSITION"]).astype(float)
    triangles = triangles_of(gltf, primitive, len(points))
    a, b, c = points[triangles.T]
    sums = np.zeros(points.shape)
    np.add.at(sums, triangles, unit(cross(b - a, c - a))[:, None])
    return np.where(length(sums)[:, None] > 1e-6, sums, UP)
