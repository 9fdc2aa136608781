"""A gesture as it can be made with a hand that is full, or with legs that are the game's."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from ..motion import KinesicError, parse
from ..motion import rotations as rot
from ..motion.body.bones import BODY_BONES, swap_sides
from ..motion.body.channels import CHANNELS, COLUMN
from ..motion.body.posing import STANDING, measure
from ..motion.library import edits
from .aiming import with_hand
from .handling import is_for_a_cup
from .moves import ARMS, Move
from .postures import Posture

_OF_THE_LEGS = ("root", "pelvis", "hip", "knee", "ankle", "foot")
_WORTH_PLAYING, _TURNS_AWAY = np.radians(20.0), 40.0
_KEY_EVERY = 4


class CannotDo(KinesicError):
    """What was asked is understood, but this body cannot do it here. It becomes a note."""


def with_free_hands(move: Move, full: frozenset[str]) -> Move:
    """Return a move that leaves alone the arms that are `full`, or else says why it cannot."""
    arms = move.leads & ARMS
    if is_for_a_cup(move) and len(full) == 1:
        return _unjudged(move if arms & full else _mirrored(move))
    if not arms & full or move.postures[0] is not move.postures[1]:
        return move
    if full == ARMS:
        raise CannotDo("its hands are full")
    if move.joins_arms:
        raise CannotDo("it needs both hands, and one is full")
    if arms == ARMS or move.needs_legs:
        return _unjudged(move)
    if move.aim:
        return with_hand(move, "left" if "right_arm" in full else "right")
    return _mirrored(move)


@lru_cache(maxsize=64)
def _mirrored(move: Move) -> Move:
    document = parse(edits.mirrored(move.document.data), "anatomical")
    return replace(move, document=document, expect=tuple(map(swap_sides, move.expect)))


@lru_cache(maxsize=64)
def _unjudged(move: Move) -> Move:
    return replace(move, expect=())


@lru_cache(maxsize=64)
def upper_part(move: Move) -> Move:
    """Return what a move of the legs does from the spine up, unless the legs are its point."""
    draft, data = move.draft, move.document.data
    turns = any(abs(step.turn or 0) > _TURNS_AWAY for step in draft.steps)
    if move.travels or turns or set(move.postures) != {Posture.STANDING} or draft.pose.supports:
        raise CannotDo("the game has its legs")
    # The back bows for the hips.
    values, back = measure(draft.pose.rotations), CHANNELS["spine.bend"]
    bend = (values[:, COLUMN["spine.bend"]] + values[:, COLUMN["pelvis.bend"]]).clip(-20, back.high)
    keys = np.column_stack([draft.pose.times, bend])[::_KEY_EVERY].tolist()
    tracks = [t for t in data["tracks"] if _is_upper(t["channel"]) and t["channel"] != back.name]
    kept: dict[str, Any] = {name: value for name, value in data.items() if name != "steps"}
    kept["tracks"] = [*tracks, {"channel": back.name, "keys": keys}]
    kept["goals"] = [goal for goal in data.get("goals", ()) if _is_upper(goal["part"])]
    part = Move(move.name, parse(kept, "anatomical"))
    pose = part.draft.pose
    turned = rot.angle_between(pose.rotations, STANDING)[:, :BODY_BONES].max()
    if part.needs_legs or not (pose.goals or turned > _WORTH_PLAYING or bend.max() > 20):
        raise CannotDo("the game has its legs")
    return part


def _is_upper(name: str) -> bool:
    return name.partition(".")[0].rpartition("_")[2] not in _OF_THE_LEGS
