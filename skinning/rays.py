"""Casting rays at triangles, with Embree."""

from importlib import import_module

import numpy as np

from ..motion.arrays import Floats, Indices, Vectors
from .extras import require


class Rays:
    """Triangles, seen from either side."""

    def __init__(self, vertices: Vectors, triangles: Indices) -> None:
        require("embreex", "skin")
        self._mesh = vertices, triangles
        self._scene = import_module("embreex.rtcore_scene").EmbreeScene()
        import_module("embreex.mesh_construction").TriangleMesh(
            self._scene, vertices.astype(np.float32), triangles.astype(np.int32)
        )

    def __reduce__(self) -> tuple[type["Rays"], tuple[Vectors, Indices]]:
        """Embree's scene cannot be pickled, and a rigged mesh may be sent between processes."""
        return Rays, self._mesh

    def cast(self, origins: Vectors, directions: Vectors) -> tuple[Floats, Indices]:
        """Return how far each unit ray (n, 3) goes and the triangle it meets, or inf and -1."""
        hits = self._scene.run(
            np.ascontiguousarray(origins, np.float32),
            np.ascontiguousarray(directions, np.float32),
            output=1,
        )
        triangles = np.where(hits["geomID"] < 0, -1, hits["primID"]).astype(np.intp)
        return np.where(triangles < 0, np.inf, hits["tfar"]), triangles
