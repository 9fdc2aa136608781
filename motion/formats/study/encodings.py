"""The two ways in which the study writes one rotation as numbers."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ... import rotations as rot
from ...arrays import Floats, Quats


class Encoding(NamedTuple):
    suffix: str
    axes: str
    decode: Callable[[Floats], Quats]
    encode: Callable[[Quats], Floats]
    """(keys, 4) -> (keys, axes), each key as near to the one before as its form allows."""


def rounded(values: Floats) -> list:
    """Return numbers ready for JSON, with no "-0.0" among them."""
    return (np.round(values, 3) + 0.0).tolist()


def _from_degrees(degrees: Floats) -> Quats:
    return rot.from_euler_yxz(np.radians(degrees))


def _to_degrees(rotations: Quats) -> Floats:
    # The half-way rotations settle which way a step of exactly half a turn goes.
    keys = rot.continuous(rotations)
    doubled = np.repeat(keys, 2, axis=0)
    degrees = np.degrees(rot.to_euler_yxz(rot.normalise(doubled[:-1] + doubled[1:])))
    # A thigh rests at z = 180, and would otherwise flicker between the two ends of the range.
    degrees[0] = np.where(degrees[0] < -150, degrees[0] + 360, degrees[0])
    return np.unwrap(degrees, period=360, axis=0)[::2]


def _to_quaternions(rotations: Quats) -> Floats:
    return rot.continuous(np.concatenate([rot.canonical(rotations[:1]), rotations[1:]]))


QUATERNIONS = Encoding("", "xyzw", rot.normalise, _to_quaternions)
DEGREES = Encoding("-deg", "xyz", _from_degrees, _to_degrees)
