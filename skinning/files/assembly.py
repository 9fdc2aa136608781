"""Turning the polygons, materials and textures of OBJ and FBX into glTF."""

import io
import os
import warnings
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from PIL import Image

from ...motion.arrays import Floats, Indices, Vectors, cross, dot, length, unit
from ...motion.errors import quote
from ...motion.files.disk import read_bytes
from ...motion.files.glb import INDICES, VERTICES, GlbBuilder
from ...motion.files.gltf_reader import MAX_BYTES
from ...motion.rigs.armature import require_finite

_MOST_SIDES = 500
"""A concave polygon with more sides is cut as a fan, since clipping its ears takes cubic time."""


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
    for polygon in map(int, np.unique(polygons[folded & (sizes[polygons] <= _MOST_SIDES)])):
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
    require_finite(attributes.values(), "The mesh")
    used = triangles.ravel()
    attributes = dict(attributes)
    if "NORMAL" in attributes:
        if length(attributes["NORMAL"][used]).all():
            attributes["NORMAL"] = unit(attributes["NORMAL"])
        else:
            del attributes["NORMAL"]
    rows = np.ascontiguousarray(np.hstack([values[used] for values in attributes.values()]))
    _, first, corners = np.unique(rows.view(f"V{rows.strides[0]}").ravel(), True, True)
    # In the order of first use, which keeps neighbours near one another.
    order = np.argsort(first)
    stored = {
        name: builder.accessor(
            values[used[first[order]]],
            "u2" if name.startswith("JOINTS") else "f4",
            target=VERTICES,
            bounds=name == "POSITION",
        )
        for name, values in attributes.items()
    }
    indices = builder.accessor(np.argsort(order)[corners], "u4", target=INDICES)
    primitive = {"attributes": stored, "indices": indices}
    return primitive | ({} if material is None else {"material": material})


class Materials:
    """Adds materials to a document, with the textures that can be found in the mesh's folder."""

    def __init__(self, builder: GlbBuilder, folder: Path) -> None:
        self.notes: list[str] = []
        self._builder, self._folder = builder, folder.resolve()
        self._textures: dict[str | bytes, int | None] = {}

    def add(
        self,
        name: str,
        colour: list[float],
        glow: list[float],
        roughness: float,
        maps: Mapping[str, str | bytes],
    ) -> int:
        """`colour` is RGBA. `maps` has a path or content for "colour", "normal" or "glow"."""
        found = {
            role: {"index": index}
            for role, source in maps.items()
            if source and (index := self._texture(source)) is not None
        }
        colour, glow, (roughness,) = (
            np.nan_to_num(values).clip(0, 1).tolist() for values in (colour, glow, [roughness])
        )
        surface = {"baseColorFactor": colour, "metallicFactor": 0, "roughnessFactor": roughness}
        material = {"name": name, "pbrMetallicRoughness": surface, "emissiveFactor": glow}
        if "colour" in found:
            surface |= {
                "baseColorTexture": found["colour"],
                "baseColorFactor": [1, 1, 1, colour[3]],
            }
        if "glow" in found:
            material |= {"emissiveTexture": found["glow"], "emissiveFactor": [1, 1, 1]}
        if "normal" in found:
            material["normalTexture"] = found["normal"]
        if colour[3] < 1 or maps.get("opacity"):
            material["alphaMode"] = "BLEND"
        return self._builder.add("materials", material)

    def find(self, name: str) -> Path | None:
        """Find a file that the mesh names, in any letter case, but never outside its folder."""
        parts = PurePosixPath(name.strip('"').replace("\\", "/")).parts
        tails = [parts[start:] for start in range(len(parts))][-8:]
        for tail in (*tails, ("textures", *parts[-1:])):
            path: Path | None = self._folder
            for part in tail:
                entries = sorted(path.iterdir()) if path and path.is_dir() else []
                matches = [entry for entry in entries if entry.name.lower() == part.lower()]
                path = min(matches, key=lambda entry: entry.name != part, default=None)
            if (
                path
                and path.is_file()
                and Path(os.path.realpath(path)).is_relative_to(self._folder)
            ):
                return path
        self.notes.append(
            f"{quote(name, 200)} is not in the mesh's folder. Copy it there to keep it."
        )
        return None

    def _texture(self, source: str | bytes) -> int | None:
        if source not in self._textures:
            self._textures[source] = None
            if isinstance(source, bytes):
                self._textures[source] = self._embed(source, "An embedded texture")
            elif path := self.find(source):
                self._textures[source] = self._embed(read_bytes(path, MAX_BYTES), quote(source))
        return self._textures[source]

    def _embed(self, content: bytes, label: str) -> int | None:
        """glTF takes PNG and JPEG as they are; anything else becomes PNG."""
        try:
            with warnings.catch_warnings(action="error"), Image.open(io.BytesIO(content)) as image:
                kind = "jpeg" if image.format == "JPEG" else "png"
                if image.format not in ("JPEG", "PNG"):
                    image.convert("RGBA").save(converted := io.BytesIO(), "PNG")
                    content = converted.getvalue()
        except (OSError, ValueError, Warning, Image.DecompressionBombError):
            self.notes.append(f"{label} is no picture that can be read. Save it as PNG to keep it.")
            return None
        view = {"bufferView": self._builder.view(content), "mimeType": f"image/{kind}"}
        return self._builder.add("textures", {"source": self._builder.add("images", view)})
