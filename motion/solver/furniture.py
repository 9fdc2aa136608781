"""Taking a hand or a foot over the edge of a table or a step, and keeping it out of a wall."""

from dataclasses import replace

import numpy as np

from .. import rotations as rot
from ..arrays import FORWARD, UP, Vectors, dot, runs
from ..body.bones import SIDES, limb_bones
from ..body.flesh import FINGERTIPS, MID_FINGERS
from ..body.ik import shift_limb
from ..clip import Clip
from ..clip.easing import holding
from ..clip.scenery import Piece, furniture, scenery
from ..curves import envelope

_LIMBS = {"table": "arm", "wall": "arm", "step": "leg"}
_MARGIN, _TOUCHING = 0.03, 0.004
_EASE, _PINNED_EASE = 0.3, 0.07
"""The seconds over which a limb swerves, and settles onto what holds it."""


def clear_of_furniture(clip: Clip) -> Clip:
    """Return a clip whose limbs go round what it rests on, on their ways to goals and supports."""
    for piece in furniture(clip):
        for side in SIDES if piece.name in _LIMBS else ():
            clip = _cleared(clip, piece, side, _LIMBS[piece.name])
    return clip


def _cleared(clip: Clip, piece: Piece, side: str, limb: str) -> Clip:
    if limb == "arm" and any(prop.both for prop in clip.props):
        return clip
    face = FORWARD if piece.name == "wall" else UP
    own, half = piece.in_own_space(_extremities(clip, side, limb)), piece.size / 2
    across = (np.abs(own) * (1 - face) - half).max(axis=2) < _MARGIN * clip.rig.scale
    behind = (dot(half - own, face) * across).max(axis=1)
    held, needed = holding(clip, f"{side}_{limb}"), np.zeros(clip.frames)
    for start, stop in runs((behind > _TOUCHING * clip.rig.scale) & ~held):
        # A hand may stay under a table, unless it then comes up through it.
        neighbours = [frame for frame in (start - 1, stop) if 0 <= frame < clip.frames]
        if piece.name != "table" or across[neighbours].any():
            needed[start:stop] = behind[start:stop]
    if not needed.any():
        return clip
    if limb == "leg" and clip.contacts is not None:
        held = held | clip.contacts[:, SIDES.index(side)]
    free = 1 - envelope(held * 1.0, _PINNED_EASE * clip.fps)
    amounts = envelope(needed, _EASE * clip.fps) * free
    bones, shifts = limb_bones(side, limb), rot.rotate(piece.rotations, face) * amounts[:, None]
    return replace(clip, rotations=shift_limb(clip.rig, clip.rotations, clip.body, bones, shifts))


def _extremities(clip: Clip, side: str, limb: str) -> Vectors:
    """Return the points of a limb's end, and of what it holds, that may strike: (frames, n, 3)."""
    if limb == "leg":
        return clip.underside.soles[:, SIDES.index(side)]
    points = [
        place[side].path(clip.rig, clip.world)[:, None] for place in (MID_FINGERS, FINGERTIPS)
    ]
    for piece in scenery(clip):
        if piece.prop and piece.prop.side == side:
            points.append(np.where(piece.held(clip)[:, None, None], piece.points(), points[0]))
    return np.concatenate(points, axis=1)
