"""A clip's props and supports as plain solids, for whatever draws or exports them."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from .. import rotations as rot
from ..arrays import FLAT, FORWARD, LEFT, UP, Floats, Mask, Quats, Vectors, length
from .carrying import is_worn, path_of
from .clip import Clip
from .prop import Prop
from .resting import Rest, rests

_SIZES = {
    "seat": (0.44, 0.0, 0.4),
    "step": (0.6, 0.0, 0.32),
    "table": (1.0, 0.04, 0.6),
    "wall": (1.3, 2.1, 0.04),
    "bar": (0.03, 1.1, 0.03),
}
"""Metres. What has no height of its own reaches down to the floor."""
_STAND, _ON_THE_FLOOR = (0.22, 0.02, 0.22), 0.15
_LINE = np.linspace((0, -0.5, 0), (0, 0.5, 0), 21)
_LATTICE = np.array(list(product((-0.5, -0.25, 0.0, 0.25, 0.5), repeat=3)))
_HIGH_SEAT = 0.6
_ONE_THING = 0.8
"""Parts that rest within these metres of each other, at one height, share a table or a wall."""


@dataclass(frozen=True, eq=False, repr=False)
class Piece:
    """A solid about its middle. A stick and a cup are round about their y, with the tip at +y."""

    name: str
    """A prop's own name, or else what a support is `on`."""
    shape: Literal["stick", "cup", "ball", "box"]
    size: Vectors
    """(3,): metres along its own axes, on the clip's rig."""
    middles: Vectors
    """(frames, 3)"""
    rotations: Quats
    """(frames, 4)"""
    present: Mask
    """(frames,)"""
    prop: Prop | None = None

    def held(self, clip: Clip) -> Mask:
        """Return the frames in which it is in the hand."""
        taken, released = (self.prop.taken, self.prop.released) if self.prop else (1, 0)
        return (taken <= clip.times) & (clip.times <= released)

    def points(self) -> Vectors:
        """Return points all through it, in the world: (frames, n, 3)."""
        rounded = _LATTICE[length(_LATTICE) < 0.51]
        samples = {"stick": _LINE, "box": _LATTICE}.get(self.shape, rounded)
        return self.middles[:, None] + rot.rotate(self.rotations[:, None], samples * self.size)

    def in_own_space(self, points: Vectors) -> Vectors:
        """Return points (frames, n, 3) from its middle, along its axes."""
        return rot.rotate(rot.inverse(self.rotations)[:, None], points - self.middles[:, None])

    def depths(self, points: Vectors) -> Floats:
        """Return the metres by which the deepest of some points is in it: (frames,)."""
        own, half = self.in_own_space(points), self.size / 2
        if self.shape == "ball":
            return half[0] - length(own).min(axis=1)
        inside = half - np.abs(own)
        if self.shape != "box":
            inside[..., 0] = half[0] - length(own * FLAT)
        return inside.min(axis=2).max(axis=1)


def scenery(clip: Clip) -> list[Piece]:
    """Return a piece for each prop, and then for each thing but the floor that bears a weight."""
    props = [_prop(prop, clip) for prop in clip.props]
    stands = [stand for piece in props for stand in _stands(piece, clip)]
    return [*props, *furniture(clip), *stands]


def furniture(clip: Clip) -> list[Piece]:
    """Return a piece for each seat, table, step, wall and bar."""
    groups: list[list[Rest]] = []
    for rest in rests(clip):
        if rest.support.on != "floor":
            group = next((group for group in groups if _share(group[0], rest)), None)
            group.append(rest) if group else groups.append([rest])
    return [_surface(group, clip) for group in groups]


def _prop(prop: Prop, clip: Clip) -> Piece:
    frames = np.arange(clip.frames)
    present = (clip.frame_at(prop.start) <= frames) & (frames <= clip.frame_at(prop.end))
    size = np.array(prop.size) * clip.rig.scale
    return Piece(prop.name, prop.shape, size, *path_of(prop, clip), present, prop)


def _stands(piece: Piece, clip: Clip) -> list[Piece]:
    """Return a small table for each place above the floor at which a prop is taken or left."""
    prop, spots = piece.prop, list[Vectors]()
    if prop is None or prop.shape == "stick":
        return []
    for held, lying in ((prop.taken, prop.start), (prop.released, prop.end)):
        first, last = sorted((clip.frame_at(held), clip.frame_at(lying)))
        half = np.abs(rot.to_matrix(piece.rotations[first])[1]) @ piece.size / 2
        under = piece.middles[first] - half * UP
        stays = last > first and not np.ptp(piece.middles[first : last + 1], axis=0).any()
        if (
            stays
            and not is_worn(prop, clip, clip.frame_at(held))
            and under[1] > _ON_THE_FLOOR
            and all(length(under - s) > _STAND[0] / 2 for s in spots)
        ):
            spots.append(under)
    size = np.maximum(piece.size * (1, 0, 1), _STAND)
    return [
        Piece(
            "table",
            "box",
            size,
            np.tile(spot - size[1] / 2 * UP, (clip.frames, 1)),
            rot.identity(clip.frames),
            piece.present,
        )
        for spot in spots
    ]


def _share(one: Rest, other: Rest) -> bool:
    apart = other.spot - one.spot
    level = bool(abs(apart @ one.normal) < 0.1 and one.normal @ other.normal > 0.9)
    return one.support.on == other.support.on and level and bool(length(apart) < _ONE_THING)


def _surface(group: list[Rest], clip: Clip) -> Piece:
    rest, on = group[0], group[0].support.on
    spot, size = np.mean([r.spot for r in group], axis=0), np.array(_SIZES[on]) * clip.rig.scale
    turned, shift = clip.body.facing[rest.frames.start], np.zeros(3)
    if on == "wall":
        turned = rot.about(UP, np.arctan2(rest.normal[0], rest.normal[2]))
        # It reaches as far to each side as the body goes along it.
        gone = rot.rotate(rot.inverse(turned), clip.root - clip.root[rest.frames.start])[:, 0]
        size[0] += np.ptp(gone)
        shift = (size[1] / 2 - spot[1]) * UP - size[2] / 2 * FORWARD
        shift += (gone.min() + gone.max()) / 2 * LEFT
    elif on == "bar":
        turned = rot.multiply(turned, rot.arc(UP, LEFT))
    else:
        # A high seat, as a saddle or a bar stool is, has room for the legs under it.
        size[1] = size[1] or (
            spot[1] if spot[1] < _HIGH_SEAT * clip.rig.scale else _SIZES["table"][1]
        )
        ahead = {"table": 0.35}.get(on, 0.0) * size[2]
        shift = ahead * FORWARD - size[1] / 2 * UP
        if on == "step":
            # A landing reaches from the first foot on it to the farthest, and not over the stairs.
            spots = rot.rotate(rot.inverse(turned), np.array([r.spot for r in group]) - spot) * FLAT
            near, far = spots.min(axis=0), spots.max(axis=0)
            near[2] = spots[np.argmin([r.frames.start for r in group]), 2]
            size, shift = size + far - near, shift + (near + far) / 2
    middle, every = spot + rot.rotate(turned, shift), np.ones(clip.frames, dtype=bool)
    middles, turns = (np.tile(values, (clip.frames, 1)) for values in (middle, turned))
    return Piece(on, "stick" if on == "bar" else "box", size, middles, turns, every)
