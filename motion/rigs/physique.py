"""Measuring a character's flesh on its mesh, against the same measures of the mannequin."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..arrays import Floats, Indices, Vectors, cross, length
from ..body.bones import BONE, SIDES, limb_bones, subtree
from ..body.build import TRUNK, Build
from ..body.flesh import SOLIDS
from ..body.rig import STANDARD_RIG, Rig
from ..mannequin import mannequin

_SAMPLES = 30_000
_FEWEST = 12
_THINNEST, _THICKEST = 0.3, 8.0
"""A part more unlike the rest of the body than this is a prop, or wrongly weighted."""
_DEEPEST_HEAD = 1.5
"""In widths."""
_X, _Y, _Z = range(3)


@dataclass(frozen=True, eq=False)
class Surface:
    """Points spread evenly over a body in its T-pose, in our space."""

    points: Vectors
    bones: Indices
    """(points,): the bone that moves each the most."""

    @classmethod
    def of(cls, corners: Vectors, bones: Indices) -> "Surface":
        """Sample triangles by their area: (triangles, 3, 3), (triangles, 3)."""
        areas = length(cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
        total = np.cumsum(areas)
        chosen = np.searchsorted(total, (np.arange(_SAMPLES) + 0.5) / _SAMPLES * total[-1])
        # Steps of two irrational sizes fill a square evenly, and the same way every time.
        u, v = (np.arange(_SAMPLES) * np.array([[0.7548776662], [0.5698402910]])) % 1
        u, v = np.where(u + v > 1, (1 - u, 1 - v), (u, v))
        weights = np.stack([1 - u - v, u, v], axis=-1)
        points = np.einsum("nk,nki->ni", weights, corners[chosen])
        return cls(points, bones[chosen, weights.argmax(axis=1)])


def measure(rig: Rig, surface: Surface) -> Build:
    """Return a rig's build, with each part stretched to fill the box that its surface fills."""
    stretch, shift = rig.build.stretch.copy(), rig.build.shift.copy()
    own, standard = _boxes(rig, surface), _boxes(STANDARD_RIG, _standard_surface())
    for (bone, axis), (low, high) in own.items():
        standard_low, standard_high = standard[bone, axis]
        ratio = (high - low) / (standard_high - standard_low)
        if _THINNEST < ratio / rig.scale < _THICKEST:
            stretch[bone, axis], shift[bone, axis] = ratio, low - ratio * standard_low
    for side in SIDES:
        foot = BONE[side + "Foot"]
        sole = surface.points[np.isin(surface.bones, subtree(foot)), _Y]
        if len(sole) >= _FEWEST and (height := rig.positions[foot, _Y] - sole.min()) > 0:
            stretch[foot, _Y] = height / STANDARD_RIG.positions[foot, _Y]
    return Build(stretch, shift)


def hand_size(rig: Rig, surface: Surface, hand: int) -> float:
    """Return how far a hand's mesh reaches from the wrist, where the mannequin's is 1."""

    def reach(rig: Rig, surface: Surface) -> float:
        along = surface.points[np.isin(surface.bones, subtree(hand)), _X] - rig.positions[hand, _X]
        return float(np.percentile(np.abs(along), 98)) if len(along) >= _FEWEST else 0.0

    return reach(rig, surface) / reach(STANDARD_RIG, _standard_surface()) or rig.scale


@cache
def _standard_surface() -> Surface:
    mesh = mannequin()
    return Surface.of(mesh.positions[mesh.triangles], mesh.bones[mesh.triangles, 0])


def _boxes(rig: Rig, surface: Surface) -> dict[tuple[int, int], Floats]:
    """Return from where to where each bone's flesh reaches along some axes, in the bone's space."""
    boxes = {}

    def flesh(bone: int, bones: list[int]) -> Vectors:
        return surface.points[np.isin(surface.bones, bones)] - rig.positions[bone]

    def record(bone: int, points: Vectors, *axes: int) -> None:
        for axis in axes if len(points) >= _FEWEST else ():
            boxes[bone, axis] = np.percentile(points[:, axis], (2, 98))

    def near(points: Vectors, axis: int, middle: float, reach: float) -> Vectors:
        return points[np.abs(points[:, axis] - middle) < reach]

    legs = [BONE[side + "UpperLeg"] for side in SIDES]
    clavicles = [BONE[side + "Shoulder"] for side in SIDES]
    for solid in SOLIDS:
        if (bone := solid.centre.bone) in TRUNK:
            height, reach = solid.centre.offset(rig)[_Y], 0.04 * rig.build.stretch[bone, _Y]
            record(bone, near(flesh(bone, TRUNK + legs + clavicles), _Y, height, reach), _X, _Z)

    # Plaits and buns stick out behind, so a head goes by its front, and is never much deeper.
    head = BONE["head"]
    skull = flesh(head, subtree(head))
    record(head, face := skull[skull[:, _Z] > 0], _Y)
    if (head, _Y) in boxes:
        low, high = boxes[head, _Y]
        band = _Y, 0.45 * low + 0.55 * high, 0.2 * (high - low)
        record(head, near(face, *band), _X)
        record(head, near(skull, *band), _Z)
        if (head, _X) in boxes and (head, _Z) in boxes:
            back, front = boxes[head, _Z]
            boxes[head, _Z][0] = max(back, front - _DEEPEST_HEAD * np.ptp(boxes[head, _X]))

    for side in SIDES:
        for limb, along, around in (("arm", _X, _Y), ("leg", _Y, _X)):
            upper, lower, end = limb_bones(side, limb)
            for bone, child in ((upper, lower), (lower, end)):
                middle = rig.offsets[child, along] / 2
                points = near(flesh(bone, [bone]), along, middle, abs(middle) / 2)
                record(bone, points, around, _Z)
        hand, foot = BONE[side + "Hand"], BONE[side + "Foot"]
        palm = flesh(hand, [hand])
        record(hand, palm[np.abs(palm[:, _X]) < 0.1 * rig.build.stretch[hand, _X]], _Y)
        record(foot, flesh(foot, subtree(foot)), _Z)
    return boxes
