"""Telling a humanoid's flesh and clothes from what stands clear of them.

What belongs to the body goes all the way round a bone, as a robe, a brim or a big head does.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.sparse.csgraph import connected_components

from ...motion.arrays import FORWARD, LEFT, Floats, Indices, Mask, Vectors, cross, unit
from ...motion.body.bones import BONE, BONES, SIDES
from ..skeleton import BODY, FittedSkeleton
from ..surface import HEIGHT, Surface

_POINTS, _SECTORS, _SLAB, _SLABS = 12_000, 16, 0.04, 75
_ARMS, _LEGS = (
    [BONE[side + name] for side in SIDES for name in names.split()]
    for names in ("UpperArm LowerArm Hand", "UpperLeg LowerLeg Foot Toes")
)
_EXTREMITIES = np.array(
    [name.endswith(("Arm", "Hand", "LowerLeg", "Foot", "Toes")) for name in BONES]
)


@dataclass(frozen=True, eq=False)
class Flesh:
    points: Vectors
    """Spread evenly over the whole surface."""
    corners: Indices
    """(points, 3): the triangle that each is on."""
    regions: Indices
    """(points,): the connected region of uncovered surface that each is in, or -1."""
    vertex_regions: Indices
    trunk: Mask
    """(points,): those on the head, trunk and thighs."""
    spine: Vectors
    """Points up the middle of the body."""

    def axis(self, points: Vectors) -> Vectors:
        """Return the middle of the body at the height of each point."""
        return _axis(self.spine, points)


def find_flesh(surface: Surface, skeleton: FittedSkeleton) -> Flesh:
    skeleton = FittedSkeleton(skeleton.joints, skeleton.tails, skeleton.present & BODY)
    spread = surface.scatter(_POINTS, np.random.default_rng(0))
    points, corners = spread @ surface.vertices, spread.indices.reshape(-1, 3).astype(np.intp)
    places, joints = np.vstack([points, surface.vertices]), skeleton.joints
    legs = joints[_LEGS].reshape(2, -1, 3).mean(axis=0)
    spine = np.vstack([legs[1:3], joints[:6][skeleton.present[:6]]])
    spine = spine[np.argsort(spine[:, 1])]

    distances = skeleton.distances(places)
    nearest = distances[:_POINTS, BODY].argmin(axis=1)
    on_arm, on_leg = (
        _on_limbs(places, distances, nearest, skeleton, bones) for bones in (_ARMS, _LEGS)
    )
    offsets = places - _axis(spine, places)
    covered = on_arm | on_leg | _on_trunk(offsets, places[:, 1], ~on_arm[:_POINTS])
    loose = _completed(surface, ~covered[_POINTS:], ((offsets[:, 2] > -0.02) & ~on_arm)[_POINTS:])

    vertex_regions = np.full(len(surface), -1)
    vertex_regions[loose] = connected_components(surface.adjacency[loose][:, loose])[1]
    regions = vertex_regions[corners].max(axis=1)
    regions[covered[:_POINTS] & ~loose[corners].all(axis=1)] = -1
    trunk = (regions < 0) & ~_EXTREMITIES[nearest]
    return Flesh(points, corners, regions, vertex_regions, trunk, spine)


def _axis(spine: Vectors, points: Vectors) -> Vectors:
    return np.stack([np.interp(points[..., 1], spine[:, 1], each) for each in spine.T], axis=-1)


def _sectors(x: Vectors, y: Vectors, count: int) -> Indices:
    return np.rint(np.arctan2(x, y) * (count / (2 * np.pi))).astype(np.intp) % count


def _on_limbs(
    places: Vectors, distances: Floats, nearest: Indices, skeleton: FittedSkeleton, bones: list[int]
) -> Mask:
    """Mark what is within a limb's girth, which is how far its skin reaches on most sides."""
    covered = np.zeros(len(places), dtype=bool)
    for bone in (bone for bone in bones if skeleton.present[bone]):
        first = unit(cross(skeleton.axes[bone], FORWARD + 0.3 * LEFT))
        own, reach = np.flatnonzero(nearest == bone), np.zeros(8)
        offsets = places[own] - skeleton.joints[bone]
        around = offsets @ first, offsets @ cross(skeleton.axes[bone], first)
        np.maximum.at(reach, _sectors(*around, len(reach)), distances[own, bone])
        covered |= distances[:, bone] < 1.4 * np.sort(reach)[2] + 0.02
    return covered


def _on_trunk(offsets: Vectors, heights: Vectors, counted: Mask) -> Mask:
    """Mark what is no farther from the body's middle than the skin on the opposite side is."""
    slabs = ((heights + HEIGHT / 4) / _SLAB).clip(0, _SLABS - 1).astype(np.intp)
    sectors, radii = _sectors(offsets[:, 0], offsets[:, 2], _SECTORS), np.hypot(*offsets.T[::2])
    reach, own = np.zeros((_SLABS, _SECTORS)), np.flatnonzero(counted)
    np.maximum.at(reach, (slabs[own], sectors[own]), radii[own])
    reach = ndimage.maximum_filter1d(reach, 3, axis=0)
    # Wings and ears are opposite one another, but do not go round.
    girths = 2.2 * np.quantile(reach, 0.3, axis=1, keepdims=True)
    reach = np.minimum(np.minimum(reach, np.roll(reach, _SECTORS // 2, axis=1)), girths)
    return radii < 1.2 * reach[slabs, sectors] + 0.02


def _completed(surface: Surface, loose: Mask, in_front: Mask) -> Mask:
    """Add to the loose vertices the patches in which a cape or a wing comes close to the body."""
    pieces, mean = surface.pieces, surface.piece_mean
    shares = mean @ loose
    # A separate piece behind the body is loose as a whole; a cap of hair around the head is not.
    heights = surface.vertices[:, 1]
    is_long = mean @ heights**2 - (mean @ heights) ** 2 > 0.12**2
    is_behind = mean @ (in_front & ~loose) < 0.15 * (1 - shares)
    loose = loose | (is_behind & (is_long | (shares > 0.25)))[pieces]
    if loose.all():
        return loose
    patches = connected_components(surface.adjacency[~loose][:, ~loose])[1]
    areas, greatest = np.bincount(patches, surface.areas[~loose])[patches], np.zeros(len(shares))
    np.maximum.at(greatest, pieces[~loose], areas)
    loose_areas = np.bincount(pieces, surface.areas * loose)
    loose[~loose] = areas < 0.5 * np.minimum(greatest, loose_areas)[pieces[~loose]]
    return loose
