"""Names for the arrays that the package passes around. Each function gives its own shapes."""

import mmap
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .twins import twinned

Floats: TypeAlias = NDArray[np.floating]
Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]

Vectors: TypeAlias = Floats
"""(..., 3) in glTF's space: metres, Y up, the character facing +Z with its left at +X."""

Quats: TypeAlias = Floats
"""(..., 4) unit quaternions, `xyzw`."""

LEFT, UP, FORWARD = np.eye(3)
FLAT = np.array([1.0, 0.0, 1.0])
"""Multiplies a vector into the plane of the floor."""

_NEXT = np.array([1, 2, 0])
_FEW = 1000
"""Up to this many numbers, the way with the fewest calls into NumPy is the quickest."""

# Once glibc has seen a block of 4 MiB freed, it keeps smaller ones for the next array. Until then
# it gives them back to the system, and faulting them in again takes longer than the arithmetic.
np.empty(2**19)


def stowed(values: np.ndarray, kind: type[np.generic]) -> np.ndarray:
    """Return a copy to keep for some seconds, in pages that go back to the system with it.

    On the heap, a crowd's copies leave holes among the arrays that come and go, and it creeps up.
    """
    pages = mmap.mmap(-1, values.size * np.dtype(kind).itemsize or 1, access=mmap.ACCESS_COPY)
    copy = np.ndarray(values.shape, kind, pages)
    copy[...] = values
    return copy


def mapped(values: Floats, matrix: Floats) -> Floats:
    """Return `values @ matrix` as one product, where NumPy would make one for each leading row."""
    if values.ndim < 3:
        return values.dot(matrix)
    return values.reshape(-1, len(matrix)).dot(matrix).reshape(values.shape[:-1] + matrix.shape[1:])


def dot(a: Floats, b: Floats) -> Floats:
    """Return the dot product along the last axis."""
    if a.size < _FEW / 2:
        return np.vecdot(a, b)
    if a.shape[-1] > 4 or not a.flags.c_contiguous:
        return np.einsum("...i,...i->...", a, b)
    terms = a * b
    return mapped(terms, np.ones(terms.shape[-1], terms.dtype))


@twinned
def length(vectors: Floats) -> Floats:
    """Return the length along the last axis."""
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """Scale to length 1 along the last axis. A zero vector stays zero."""
    return vectors / np.maximum(length(vectors), 1e-12)[..., None]


@twinned
def cross(a: Vectors, b: Vectors) -> Vectors:
    """Return the cross product; on arrays of a clip's size, twice as fast as `np.cross`."""
    if max(a.size, b.size) < _FEW:
        return (a * b.take(_NEXT, -1) - a.take(_NEXT, -1) * b).take(_NEXT, -1)
    ax, ay, az, bx, by, bz = a[..., 0], a[..., 1], a[..., 2], b[..., 0], b[..., 1], b[..., 2]
    x = ay * bz - az * by
    out = np.empty((*x.shape, 3))
    out[..., 0], out[..., 1], out[..., 2] = x, az * bx - ax * bz, ax * by - ay * bx
    return out


def across(vectors: Vectors, axis: Vectors) -> Vectors:
    """Return the part of `vectors` that is perpendicular to the unit `axis`."""
    return vectors - axis * dot(vectors, axis)[..., None]


def sine_and_cosine(angles: Floats) -> tuple[Floats, Floats]:
    """Return both from one tangent, which NumPy works out several times as fast as either."""
    if angles.size < _FEW / 4:
        return np.sin(angles), np.cos(angles)
    tangent = np.tan(angles * 0.5)
    twice = 2 / (1 + tangent * tangent)
    return tangent * twice, twice - 1


def paces(path: Floats) -> Floats:
    """Return the step a frame along the first axis, as `np.gradient` does at thrice the cost."""
    steps = np.empty_like(path)
    steps[1:-1] = (path[2:] - path[:-2]) / 2
    steps[0], steps[-1] = path[1] - path[0], path[-1] - path[-2]
    return steps


def wrapped(angles: Floats, period: float = 2 * np.pi) -> Floats:
    """Return angles from half a `period` below 0 to just short of half above it."""
    return angles - period * np.floor(angles / period + 0.5)


def unwrapped(angles: Floats, period: float = 2 * np.pi) -> Floats:
    """Return angles that count on along the first axis, where they would jump by a `period`."""
    if (np.abs(angles[1:] - angles[:-1]) < period / 2).all():
        return angles
    return np.unwrap(angles, period=period, axis=0)


def without_repeats(frames: Floats) -> tuple[Floats, Indices]:
    """Return the frames that differ from the one before, and the index that gives them all back."""
    changes = np.ones(len(frames), dtype=bool)
    changes[1:] = (frames[1:] != frames[:-1]).any(axis=tuple(range(1, frames.ndim)))
    return frames[changes], changes.cumsum() - 1


def runs(mask: Mask) -> list[tuple[int, int]]:
    """Return each unbroken stretch of True in a 1-D mask as (start, stop), stop exclusive."""
    padded = np.zeros(len(mask) + 2, dtype=bool)
    padded[1:-1] = mask
    edges = (padded[1:] != padded[:-1]).nonzero()[0].tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def longest_run(mask: Mask) -> tuple[int, int]:
    """Return the longest of `runs`, or (0, 0)."""
    return max(runs(mask), key=lambda run: run[1] - run[0], default=(0, 0))


def accumulate(steps: Floats) -> Floats:
    """Return the path that starts at 0 and takes these steps: (n - 1, ...) -> (n, ...)."""
    return np.concatenate([np.zeros_like(steps[:1]), steps.cumsum(axis=0)])


def distances_along(path: Floats) -> Floats:
    """Return the distance along a path from its start to each of its points: (n, d) -> (n,)."""
    return np.cumsum(length(np.diff(path, axis=0, prepend=path[:1])))


def interpolated(marks: Floats, known: Floats, points: Floats) -> Floats:
    """Return a path at some `marks` (n,), from its `points` (k, d) at the `known` ones (k,)."""
    return np.stack([np.interp(marks, known, values) for values in points.T], axis=1)
