"""Moving vertices with their bones: linear blending, as glTF defines it, and dual quaternions."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.transform import Rotation

from ..motion import rotations as rot
from ..motion.arrays import Floats, Vectors, length


def carry(matrices: Floats, points: Vectors) -> Vectors:
    """Apply each matrix to its own point: (..., 3, 4), (..., 3) -> (..., 3)."""
    return np.einsum("...ij,...j->...i", matrices[..., :3], points) + matrices[..., 3]


def linear(vertices: Vectors, weights: Floats, matrices: Floats) -> Vectors:
    """Blend the bones' matrices: (n, 3), (n, bones), (bones, 3, 4) -> (n, 3)."""
    return carry((weights @ matrices.reshape(-1, 12)).reshape(-1, 3, 4), vertices)


def dual_quaternion(vertices: Vectors, weights: Floats, matrices: Floats) -> Vectors:
    """As `linear`, but each blend is a rigid motion, so bent and twisted limbs keep their girth."""
    real = Rotation.from_matrix(matrices[..., :3]).as_quat()
    dual = rot.multiply(np.pad(matrices[..., 3], ((0, 0), (0, 1))), real) / 2
    # q and -q are one rotation; each vertex blends those on the side of its strongest bone.
    signed = weights * np.where(real @ real.T < 0, -1, 1)[weights.argmax(axis=1)]
    real, dual = signed @ real, signed @ dual
    size = length(real)[:, None]
    real, dual = real / size, dual / size
    return rot.rotate(real, vertices) + 2 * rot.multiply(dual, rot.inverse(real))[:, :3]


Blend = Callable[[Vectors, Floats, Floats], Vectors]
BLENDS: dict[str, Blend] = {"linear": linear, "dual-quaternion": dual_quaternion}
