"""A clip's scenery as an engine needs it: one thing for each name, whichever hand has it."""

from dataclasses import replace

import numpy as np

from ..clip import Clip
from ..clip.prop import Prop
from ..clip.scenery import Piece, scenery


def things_of(clip: Clip) -> list[Piece]:
    """Return `scenery`, with the props of one name made one, unless each hand has one at once."""
    pieces = scenery(clip)
    groups: list[dict[Piece, Prop]] = []
    for piece in pieces:
        if prop := piece.prop:
            group = next((g for g in groups if all(_is_one(prop, p) for p in g.values())), None)
            if group:
                group[piece] = prop
            else:
                groups.append({piece: prop})
    return [*(_joined(group, clip) for group in groups), *(p for p in pieces if not p.prop)]


def _is_one(one: Prop, other: Prop) -> bool:
    at_once = max(one.taken, other.taken) < min(one.released, other.released)
    return one.name == other.name and not (at_once and one.side != other.side)


def _joined(group: dict[Piece, Prop], clip: Clip) -> Piece:
    """Follow, in each frame, the span that is in the hand, or else nearest in time to being so."""
    pieces, frames = list(group), np.arange(clip.frames)
    present = np.array([piece.present for piece in pieces])
    idle = np.array([prop.seconds_from_hand(clip.times) for prop in group.values()])
    chosen = np.where(present, idle, np.inf).argmin(axis=0)
    return replace(
        pieces[0],
        middles=np.array([piece.middles for piece in pieces])[chosen, frames],
        rotations=np.array([piece.rotations for piece in pieces])[chosen, frames],
        present=present.any(axis=0),
    )
