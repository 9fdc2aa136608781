"""Quaternion maths, batched over leading axes. Quaternions are `xyzw` and angles are radians.

SciPy has all of this and the tests compare against it, but importing it would take longer than
scoring a clip. A clip's arrays are so small that NumPy's time goes by the call more than by the
element, so these functions make as few calls as they can.
"""

import numpy as np

from .arrays import Floats, Quats, Vectors, cross, dot, length, unit

IDENTITY = np.array([0.0, 0.0, 0.0, 1.0])
_CONJUGATE = np.array([-1.0, -1.0, -1.0, 1.0])


def identity(*shape: int) -> Quats:
    """Return a new array of identity rotations: shape -> (*shape, 4)."""
    rotations = np.zeros((*shape, 4))
    rotations[..., 3] = 1.0
    return rotations


def multiply(a: Quats, b: Quats) -> Quats:
    """Return the rotation that applies `b` and then `a`."""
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


PRODUCTS: Floats = multiply(np.eye(4)[:, None], np.eye(4))
"""(4, 4, 4): `multiply(a, b)` is the sum of `a[i] * b[j] * PRODUCTS[i, j]`."""
MATRICES: Floats = np.einsum("ick,kjr,j->ijrc", PRODUCTS[:, :3], PRODUCTS[..., :3], _CONJUGATE)
"""(4, 4, 3, 3): a rotation's matrix is the sum of `q[i] * q[j] * MATRICES[i, j]`."""


def to_matrix(rotations: Quats) -> Floats:
    """Return matrices that turn column vectors: (..., 4) -> (..., 3, 3)."""
    rows = np.ascontiguousarray(rotations.reshape(-1, 4).T)
    terms = (rows[:, None] * rows).reshape(16, -1)
    return (terms.T @ MATRICES.reshape(16, 9)).reshape(*rotations.shape[:-1], 3, 3)


def rotate(rotations: Quats, vectors: Vectors) -> Vectors:
    """Turn vectors: (..., 4), (..., 3) -> (..., 3)."""
    axis = rotations[..., :3]
    twice = 2 * cross(axis, vectors)
    return vectors + rotations[..., 3:] * twice + cross(axis, twice)


def normalise(quaternions: Floats) -> Quats:
    """Scale to unit length. All zeros, which is no rotation at all, becomes the identity."""
    size = length(quaternions)[..., None]
    return np.where(size > 1e-9, quaternions / np.maximum(size, 1e-9), IDENTITY)


def canonical(rotations: Quats) -> Quats:
    """Of q and -q, which are one rotation, return the one that turns by at most half a turn."""
    return rotations * np.where(rotations[..., 3:] < 0, -1.0, 1.0)


def continuous(rotations: Quats) -> Quats:
    """Choose signs along the first axis so that every step takes the short way round."""
    # An exact half turn has no short way, so it keeps the direction in which it was written.
    flips = np.where(dot(rotations[1:], rotations[:-1]) < -1e-6, -1.0, 1.0)
    return np.concatenate([rotations[:1], rotations[1:] * np.cumprod(flips, axis=0)[..., None]])


def from_rotvec(vectors: Vectors) -> Quats:
    """Return the turn about each vector by its length: (..., 3) -> (..., 4)."""
    half = length(vectors)[..., None] / 2
    scale = np.sin(half) / np.maximum(2 * half, 1e-300)
    return np.concatenate([vectors * scale, np.cos(half)], axis=-1)


def to_rotvec(rotations: Quats) -> Vectors:
    """Return axis times angle, the angle within 0..pi: (..., 4) -> (..., 3)."""
    rotations = canonical(rotations)
    sine = length(rotations[..., :3])[..., None]
    return rotations[..., :3] * (2 * np.arctan2(sine, rotations[..., 3:]) / np.maximum(sine, 1e-12))


def about(axis: Vectors, angles: Floats | float) -> Quats:
    """Return turns about a unit `axis`: (3,) or (..., 3), (...) -> (..., 4)."""
    return from_rotvec(axis * np.asarray(angles)[..., None])


def arc(start: Vectors, end: Vectors) -> Quats:
    """Return the smallest rotation that turns the direction `start` to the direction `end`."""
    start, end = unit(start), unit(end)
    axis, w = cross(start, end), 1 + dot(start, end)[..., None]
    if (w < 1e-9).any():
        # Opposite directions: any perpendicular axis will do.
        least = np.eye(3)[np.argmin(np.abs(start), axis=-1)]
        axis = np.where(w < 1e-9, cross(start, least), axis)
    return normalise(np.concatenate([axis, w], axis=-1))


def angle_between(a: Quats, b: Quats) -> Floats:
    """Return the angle of the smallest turn from `a` to `b`: (..., 4), (..., 4) -> (...)."""
    apart, together = length(a - b), length(a + b)
    return 4 * np.arctan2(np.minimum(apart, together), np.maximum(apart, together))


def slerp(a: Quats, b: Quats, amount: Floats | float) -> Quats:
    """Turn from `a` toward `b` the short way. `amount` has the leading shape: 0 is a, 1 is b."""
    step = to_rotvec(multiply(inverse(a), b))
    return multiply(a, from_rotvec(step * np.asarray(amount)[..., None]))


def twist_angle(rotations: Quats, axis: Vectors) -> Floats:
    """Return the turn about a bone's own unit `axis`, within -pi..pi: (..., 4) -> (...)."""
    rotations = canonical(rotations)
    return 2 * np.arctan2(dot(rotations[..., :3], axis), rotations[..., 3])


def from_euler_yxz(angles: Vectors) -> Quats:
    """Turn about z, then x, then y, as Unity does: (..., 3) as x, y, z -> (..., 4)."""
    (sx, sy, sz), (cx, cy, cz) = np.sin(angles.T / 2), np.cos(angles.T / 2)
    x, y = sx * cy * cz + cx * sy * sz, cx * sy * cz - sx * cy * sz
    z, w = cx * cy * sz - sx * sy * cz, cx * cy * cz + sx * sy * sz
    return np.array([x, y, z, w]).T


def to_euler_yxz(rotations: Quats) -> Vectors:
    """Undo `from_euler_yxz`, with x within ±pi/2. At either pole z is 0 and y takes the turn."""
    x, y, z, w = rotations.T
    # Half the sum and half the difference of y and z each stay exact up to the opposite pole.
    above, below = np.hypot(w + x, y - z), np.hypot(w - x, y + z)
    half_difference, half_sum = np.arctan2(y - z, w + x), np.arctan2(y + z, w - x)
    half_sum = np.where(below < 1e-7, half_difference, half_sum)
    half_difference = np.where(above < 1e-7, half_sum, half_difference)
    pitch = 2 * np.arctan2(above, below) - np.pi / 2
    angles = np.array([pitch, half_sum + half_difference, half_sum - half_difference]).T
    return (angles + np.pi) % (2 * np.pi) - np.pi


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
