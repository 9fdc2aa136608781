"""Quaternion maths, batched over leading axes. Quaternions are `xyzw` and angles are radians.

SciPy has all of this and the tests compare against it, but importing it would take longer than
scoring a clip. A clip's arrays are so small that NumPy's time goes by the call more than by the
element, so these functions make as few calls as they can.
"""

import math

import numpy as np

from .arrays import (
    Floats,
    Quats,
    Vectors,
    cross,
    dot,
    length,
    mapped,
    sine_and_cosine,
    unit,
    wrapped,
)
from .twins import twinned

IDENTITY = np.array([0.0, 0.0, 0.0, 1.0])
_CONJUGATE = np.array([-1.0, -1.0, -1.0, 1.0])
_FEW = 800
"""Up to this many numbers, it pays to form every product of two components in one array."""


def identity(*shape: int) -> Quats:
    """Return a new array of identity rotations: shape -> (*shape, 4)."""
    rotations = np.zeros((*shape, 4))
    rotations[..., 3] = 1.0
    return rotations


@twinned
def multiply(a: Quats, b: Quats) -> Quats:
    """Return the rotation that applies `b` and then `a`."""
    if b.ndim == 1:
        return mapped(a, b.dot(PRODUCTS))
    if a.ndim == 1:
        return mapped(b, a.dot(_PRODUCTS_OF_SECOND))
    if a.size <= _FEW and b.size <= _FEW:
        return mapped(mapped(a, _EACH_4) * mapped(b, _ALL_4), _INTO_PRODUCT)
    return _multiply_many(a, b)


def _multiply_many(a: Quats, b: Quats) -> Quats:
    # As two complex numbers each, the product takes 4 multiplications of arrays instead of 16.
    (a_xy, a_zw), (b_xy, b_zw) = _as_complex(a), _as_complex(b)
    xy = a_zw.conj() * b_xy - a_xy * b_zw
    product = np.empty((*xy.shape, 2), complex)
    product[..., 0] = xy * 1j
    product[..., 1] = (a_zw * b_zw + a_xy.conj() * b_xy) * -1j
    return product.view(float)


def _as_complex(rotations: Quats) -> tuple[np.ndarray, np.ndarray]:
    pairs = np.ascontiguousarray(rotations, float).view(complex)
    return pairs[..., 0], pairs[..., 1]


def inverse(rotations: Quats) -> Quats:
    return rotations * _CONJUGATE


PRODUCTS: Floats = _multiply_many(np.eye(4)[:, None], np.eye(4))
"""(4, 4, 4): `multiply(a, b)` is the sum of `a[i] * b[j] * PRODUCTS[i, j]`."""
MATRICES: Floats = np.einsum("ick,kjr,j->ijrc", PRODUCTS[:, :3], PRODUCTS[..., :3], _CONJUGATE)
"""(4, 4, 3, 3): a rotation's matrix is the sum of `q[i] * q[j] * MATRICES[i, j]`."""

# `a @ _EACH_4` repeats each component, and `b @ _ALL_4` the whole, so their product has every pair.
_EACH_4, _ALL_4 = np.eye(4).repeat(4, axis=1), np.tile(np.eye(4), 4)
_EACH_3, _ALL_3 = np.eye(4).repeat(3, axis=1), np.tile(np.eye(3), 4)
_INTO_PRODUCT, _PRODUCTS_OF_SECOND = PRODUCTS.reshape(16, 4), PRODUCTS.swapaxes(0, 1).copy()
_INTO_SHIFT = (MATRICES - np.eye(4)[..., None, None] * np.eye(3)).transpose(0, 3, 1, 2)
_INTO_SHIFT = _INTO_SHIFT.reshape(12, 12)
_INTO_YXZ = np.einsum("yxi,izr->rxyz", PRODUCTS[1::2, ::3], PRODUCTS[:, 2:]).reshape(4, 8)
_INTO_CROSS_AND_DOT = (PRODUCTS[:3, :3] * -_CONJUGATE).reshape(9, 4)


def to_matrix(rotations: Quats) -> Floats:
    """Return matrices that turn column vectors: (..., 4) -> (..., 3, 3)."""
    rows = np.ascontiguousarray(rotations.reshape(-1, 4).T)
    terms = (rows[:, None] * rows).reshape(16, -1)
    return (terms.T @ MATRICES.reshape(16, 9)).reshape(*rotations.shape[:-1], 3, 3)


@twinned
def rotate(rotations: Quats, vectors: Vectors) -> Vectors:
    """Turn vectors: (..., 4), (..., 3) -> (..., 3)."""
    if rotations.size <= _FEW and vectors.size <= _FEW:
        each = mapped(rotations, _EACH_3)
        terms = mapped(each * mapped(vectors, _ALL_3), _INTO_SHIFT)
        return vectors + mapped(each * terms, _ALL_3.T)
    axis = rotations[..., :3]
    twice = 2 * cross(axis, vectors)
    return vectors + rotations[..., 3:] * twice + cross(axis, twice)


def normalise(quaternions: Floats) -> Quats:
    """Scale to unit length. All zeros, which is no rotation at all, becomes the identity."""
    size = length(quaternions)[..., None]
    if (size > 1e-9).all():
        return quaternions / size
    return np.where(size > 1e-9, quaternions / np.maximum(size, 1e-9), IDENTITY)


def canonical(rotations: Quats) -> Quats:
    """Of q and -q, which are one rotation, return the one that turns by at most half a turn."""
    return rotations * np.where(rotations[..., 3:] < 0, -1.0, 1.0)


def continuous(rotations: Quats) -> Quats:
    """Choose signs along the first axis so that every step takes the short way round."""
    # An exact half turn has no short way, so it keeps the direction in which it was written.
    flips = dot(rotations[1:], rotations[:-1]) < -1e-6
    if not flips.any():
        return rotations.astype(float)
    signs = np.where(flips, -1.0, 1.0).cumprod(axis=0)[..., None]
    return np.concatenate([rotations[:1], rotations[1:] * signs])


@twinned
def from_rotvec(vectors: Vectors) -> Quats:
    """Return the turn about each vector by its length: (..., 3) -> (..., 4)."""
    angles = np.maximum(length(vectors), 1e-300)[..., None]
    sine, cosine = sine_and_cosine(angles * 0.5)
    return np.concatenate([vectors * (sine / angles), cosine], axis=-1)


def to_rotvec(rotations: Quats) -> Vectors:
    """Return axis times angle, the angle within 0..pi: (..., 4) -> (..., 3)."""
    axis, w = rotations[..., :3], rotations[..., 3]
    sine = length(axis)
    angles = np.arctan2(sine, np.abs(w)) * np.where(w < 0, -2.0, 2.0)
    return axis * (angles / np.maximum(sine, 1e-12))[..., None]


@twinned
def about(axis: Vectors, angles: Floats | float) -> Quats:
    """Return turns about a unit `axis`: (3,) or (..., 3), (...) -> (..., 4)."""
    angles = np.asarray(angles, float)[..., None]
    if axis.ndim > 1 or not (size := math.hypot(*(way := axis.tolist()))):
        return from_rotvec(axis * angles)
    cosine_and_sine = np.exp(np.multiply(angles, 0.5j * size, order="C")).view(float)
    return mapped(cosine_and_sine, np.array([(0, 0, 0, 1), (*(x / size for x in way), 0)]))


@twinned
def arc(start: Vectors, end: Vectors) -> Quats:
    """Return the smallest rotation that turns the direction `start` to the direction `end`."""
    # The cross and the dot product make twice that turn, which with no turn averages to it.
    pairs = mapped(start, _EACH_3[:3, :9]) * mapped(end, _ALL_3[:, :9])
    twice = mapped(pairs, _INTO_CROSS_AND_DOT)
    turn = twice / np.maximum(length(twice), 1e-24)[..., None] + IDENTITY
    if (opposite := turn[..., 3:] < 1e-9).any():
        # Any perpendicular axis will do.
        least = np.eye(3)[np.argmin(np.abs(start), axis=-1)]
        turn[..., :3] = np.where(opposite, cross(unit(start), least), turn[..., :3])
    return turn / length(turn)[..., None]


@twinned
def angle_between(a: Quats, b: Quats) -> Floats:
    """Return the angle of the smallest turn from `a` to `b`: (..., 4), (..., 4) -> (...)."""
    apart, together = (dot(way, way) for way in (a - b, a + b))
    farther = np.maximum(np.maximum(apart, together), 1e-30)
    return 4 * np.arctan(np.sqrt(np.minimum(apart, together) / farther))


def slerp(a: Quats, b: Quats, amount: Floats | float) -> Quats:
    """Turn from `a` toward `b` the short way. `amount` has the leading shape: 0 is a, 1 is b."""
    cosine = dot(a, b)
    half = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1.0)), 1e-9)
    sine, gone = np.sin(half), half * amount
    of_a, of_b = np.sin(half - gone) / sine, np.sin(gone) / np.where(cosine < 0, -sine, sine)
    return a * of_a[..., None] + b * of_b[..., None]


def twist_angle(rotations: Quats, axis: Vectors) -> Floats:
    """Return the turn about a bone's own unit `axis`, within -pi..pi: (..., 4) -> (...)."""
    w = rotations[..., 3]
    return np.arctan2(dot(rotations[..., :3], axis), np.abs(w)) * np.where(w < 0, -2.0, 2.0)


def from_euler_yxz(angles: Vectors) -> Quats:
    """Turn about z, then x, then y, as Unity does: (..., 3) as x, y, z -> (..., 4)."""
    halves = angles.T / 2
    x, y, z = np.array([np.sin(halves), np.cos(halves)]).swapaxes(0, 1)
    terms = (x[:, None, None] * y[:, None] * z).reshape(8, -1)
    return _INTO_YXZ.dot(terms).reshape(4, *halves.shape[1:]).T


def to_euler_yxz(rotations: Quats) -> Vectors:
    """Undo `from_euler_yxz`, with x within ±pi/2. At either pole z is 0 and y takes the turn."""
    x, y, z, w = rotations.T
    # Half the sum and half the difference of y and z each stay exact up to the opposite pole.
    a, b, c, d = w + x, y - z, w - x, y + z
    above, below = np.sqrt(a * a + b * b), np.sqrt(c * c + d * d)
    half_difference, half_sum = np.arctan2(b, a), np.arctan2(d, c)
    half_sum = np.where(below < 1e-7, half_difference, half_sum)
    half_difference = np.where(above < 1e-7, half_sum, half_difference)
    pitch = 2 * np.arctan2(above, below) - np.pi / 2
    return wrapped(np.array([pitch, half_sum + half_difference, half_sum - half_difference]).T)


def from_matrix(matrices: Floats) -> Quats:
    """Undo `to_matrix`: (..., 3, 3) -> (..., 4). Of a skewed matrix, give the nearest rotation."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(matrices, (-2, -1), (0, 1))
    # Bar-Itzhack's method: the quaternion is this matrix's leading eigenvector.
    rows = [
        [xx - yy - zz, yx + xy, zx + xz, zy - yz],
        [yx + xy, yy - xx - zz, zy + yz, xz - zx],
        [zx + xz, zy + yz, zz - xx - yy, yx - xy],
        [zy - yz, xz - zx, yx - xy, xx + yy + zz],
    ]
    return canonical(np.linalg.eigh(np.moveaxis(np.array(rows), (0, 1), (-2, -1)))[1][..., -1])
