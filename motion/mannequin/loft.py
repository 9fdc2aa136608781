"""Modelling by lofting: stretch a skin over rings of points, then mirror and weld the pieces."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import FORWARD, LEFT, UP, Floats, Indices, Vectors, cross, unit
from ..body.bones import BONE, BONES, MIRROR_BONES
from ..body.face import PAIRED
from ..curves import smoothstep
from .mesh import Mesh

HOLE = -1
"""In place of a paint: leave this quad out."""
_MIDLINE = 0.016
"""Metres to each side of the middle, over which a left shape gives way to the right one."""


@dataclass(frozen=True, eq=False)
class Patch:
    """A piece of the left half of a body."""

    positions: Vectors
    """(vertices, 3)"""
    weights: Floats
    """(vertices, bones)"""
    triangles: Indices
    paints: Indices
    shapes: Mapping[str, Vectors] = field(default_factory=dict[str, Vectors])
    """Offsets (vertices, 3) by the name of a shape, less its `Left` or `Right`."""


def ramp(values: Floats, start: float, end: float) -> Floats:
    """Rise smoothly from 0 at `start` to 1 at `end`, which may be the smaller."""
    return smoothstep((values - start) / (end - start))


def bind(points: Vectors, first: str, **shares: Floats) -> Floats:
    """Give points to the bone `first`, then let each further bone take its share of the whole.

    (..., 3), and shares (...) within 0..1 -> weights (..., bones).
    """
    weights = np.zeros((*points.shape[:-1], len(BONES)))
    left_over = np.ones(points.shape[:-1])
    for bone, share in reversed(shares.items()):
        weights[..., BONE[bone]] = left_over * share
        left_over = left_over * (1 - share)
    weights[..., BONE[first]] = left_over
    return weights


def outline(angles: Floats, squareness: Floats | float = 2.0) -> tuple[Floats, Floats]:
    """Return the cosine and sine of a unit circle that grows squarer as `squareness` passes 2."""
    cos, sin = np.cos(angles), np.sin(angles)
    radius = (np.abs(cos) ** squareness + np.abs(sin) ** squareness) ** (-1 / squareness)
    return cos * radius, sin * radius


def around(sides: int) -> Floats:
    """Return the angles of a ring's corners, starting from 0."""
    return np.arange(sides) * (2 * np.pi / sides)


def upright_rings(rows: Floats, angles: Floats, squareness: float = 2.0) -> Vectors:
    """Return level rings about x = 0, with angles running from the front toward the left.

    Rows (..., 4) are y, half the width, the front's z and the back's z. They broadcast against
    `angles`, and the result has their common shape and then 3.
    """
    y, half_width, front, back = np.moveaxis(rows, -1, 0)
    cos, sin = outline(angles, squareness)
    z = (front + back) / 2 + cos * (front - back) / 2
    return np.stack(np.broadcast_arrays(half_width * sin, y, z), axis=-1)


def ellipsoid(centre: ArrayLike, radii: ArrayLike, sides: int, bands: int) -> Vectors:
    """Return rings from the pole at -Z to the pole at +Z: -> (bands + 1, sides, 3)."""
    latitude = np.linspace(-np.pi / 2, np.pi / 2, bands + 1)[:, None, None]
    angles = around(sides)[:, None]
    circle = np.cos(angles) * LEFT + np.sin(angles) * UP
    sphere = np.cos(latitude) * circle + np.sin(latitude) * FORWARD
    return np.asarray(centre) + sphere * np.asarray(radii)


def loft(
    rings: Vectors,
    weights: Floats,
    paints: ArrayLike,
    *,
    closed: bool = True,
    shapes: Mapping[str, Vectors] | None = None,
) -> Patch:
    """Join rings (rings, corners, 3) with quads. A ring shrunk to a point closes an end.

    The outside is outside when the corners go round the direction of the loft by the right-hand
    rule. `weights` is (rings, corners, bones); `paints` broadcasts over the quads. `shapes` are
    offsets of the rings.
    """
    index = np.arange(rings.shape[0] * rings.shape[1]).reshape(rings.shape[:2])
    if closed:
        index = np.concatenate([index, index[:, :1]], axis=1)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    triangles = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    painted = np.broadcast_to(np.asarray(paints, dtype=np.intp), a.shape).ravel().repeat(2)
    kept = painted != HOLE
    flat_weights = weights.reshape(-1, len(BONES))
    offsets = {name: way.reshape(-1, 3) for name, way in (shapes or {}).items()}
    return Patch(rings.reshape(-1, 3), flat_weights, triangles[kept], painted[kept], offsets)


def rigid(rings: Vectors, bone: str, paint: int, *, closed: bool = True) -> Patch:
    """Loft a piece of one colour that moves with one bone."""
    return loft(rings, bind(rings, bone), paint, closed=closed)


def assemble(left_half: Sequence[Patch]) -> Mesh:
    """Add the right half, and weld the points that coincide so that seams neither show nor open."""
    half = _join(left_half)
    whole = _join([half, _mirror(half)])

    grid = np.rint(whole.positions * 1e5 + 0.123).astype(np.int64) @ (2**40, 2**20, 1)
    _, first, welded = np.unique(grid, return_index=True, return_inverse=True)
    triangles = welded[whole.triangles]
    has_area = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
    used, triangles = np.unique(triangles[has_area], return_inverse=True)
    triangles = triangles.reshape(-1, 3)
    positions = whole.positions[first[used]]

    weights = _sum_by(welded, whole.weights)[used]
    bones = np.argsort(-weights, axis=1, kind="stable")[:, :4]
    weights = np.take_along_axis(weights, bones, axis=1)
    weights[weights < 0.005 * weights[:, :1]] = 0.0
    return Mesh(
        positions=positions,
        normals=_smooth_normals(positions, triangles),
        bones=np.where(weights > 0, bones, 0),
        weights=weights / weights.sum(axis=1, keepdims=True),
        triangles=triangles,
        paints=whole.paints[has_area],
        shapes=_sided({name: way[first[used]] for name, way in whole.shapes.items()}, positions),
    )


def _join(patches: Sequence[Patch]) -> Patch:
    starts = np.cumsum([0, *(len(patch.positions) for patch in patches[:-1])])
    names = dict.fromkeys(name for patch in patches for name in patch.shapes)
    return Patch(
        np.concatenate([patch.positions for patch in patches]),
        np.concatenate([patch.weights for patch in patches]),
        np.concatenate([p.triangles + start for p, start in zip(patches, starts, strict=True)]),
        np.concatenate([patch.paints for patch in patches]),
        {
            name: np.concatenate([p.shapes.get(name, 0 * p.positions) for p in patches])
            for name in names
        },
    )


def _mirror(patch: Patch) -> Patch:
    return Patch(
        patch.positions * (-1, 1, 1),
        patch.weights[:, MIRROR_BONES],
        patch.triangles[:, ::-1],
        patch.paints,
        {name: offsets * (-1, 1, 1) for name, offsets in patch.shapes.items()},
    )


def _sided(shapes: Mapping[str, Vectors], positions: Vectors) -> dict[str, Vectors]:
    """Split each shape that ARKit pairs into a left and a right one, which add up to it."""
    left = ramp(positions[:, :1], -_MIDLINE, _MIDLINE)
    halves = {"Left": left, "Right": 1 - left}
    return {
        name + side: offsets * share
        for name, offsets in shapes.items()
        for side, share in (halves if name in PAIRED else {"": 1.0}).items()
    }


def _smooth_normals(positions: Vectors, triangles: Indices) -> Vectors:
    corners = positions[triangles]
    out, back = np.roll(corners, -1, axis=1) - corners, np.roll(corners, 1, axis=1) - corners
    # Weighting by the sine of each corner keeps a quad's diagonal from tilting the result.
    return unit(_sum_by(triangles.ravel(), cross(unit(out), unit(back)).reshape(-1, 3)))


def _sum_by(groups: Indices, rows: Floats) -> Floats:
    """Add up the rows of each group: (n,), (n, d) -> (groups, d)."""
    return np.stack([np.bincount(groups, column) for column in rows.T], axis=1, dtype=float)
