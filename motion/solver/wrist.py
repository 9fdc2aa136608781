"""Turning a hand as a goal wishes, with the forearm's twist and the wrist's two swings."""

from dataclasses import dataclass, replace

import numpy as np

from .. import rotations as rot
from ..arrays import FORWARD, LEFT, UP, Floats, Indices, Quats, Vectors, across, dot, length
from ..body import ik
from ..body.channels import CHANNELS
from ..curves import rise

_PRONATION, _WRIST = CHANNELS["left_elbow.pronation"], CHANNELS["left_wrist.flexion"]
_WRIST_EASY, WRIST_MOST = (_WRIST.low + 5, _WRIST.high - 25), _WRIST.high - 2
_WRONG_WAY_PALM, _PALM_ACROSS = (180.0, 150.0), (0.0, 0.5)
_WRONG_WAY_AIM, _RELUCTANCE = (180.0, 110.0), 0.15


@dataclass(frozen=True, eq=False, repr=False)
class Wishes:
    """Which ways a hand should be turned. Each is (frames, 3), or None where any will do."""

    palm: Vectors | None = None
    fingers: Vectors | None = None
    aim: Vectors | None = None
    """Of what it holds."""
    axis: Vectors | None = None
    """(3,): the line in the hand's own space that `aim` is about."""

    @property
    def directions(self) -> dict[str, Vectors]:
        given = {"palm": self.palm, "fingers": self.fingers, "aim": self.aim}
        return {name: way for name, way in given.items() if way is not None}

    def rows(self, frames: Indices | slice) -> "Wishes":
        return replace(self, **{name: way[frames] for name, way in self.directions.items()})

    def turned(self, turn: Quats) -> "Wishes":
        return replace(self, **{n: rot.rotate(turn, way) for n, way in self.directions.items()})

    def pairs(self, along: Vectors) -> list[tuple[Vectors, Vectors]]:
        """Return each line of a hand that points `along`, and its way: the most wanted first."""
        lines = [(self.axis, self.aim), (along, self.fingers), (-UP, self.palm)]
        return [(line, way) for line, way in lines if line is not None and way is not None]


def turn_palm(palm: Vectors, along: Vectors) -> tuple[Floats, Floats]:
    """Return the pronation and wrist flexion that best face a palm this way from its forearm."""
    flexion = np.degrees(np.arcsin(np.clip(-dot(palm, along), -1.0, 1.0)))
    return _pronation(-UP, across(palm, along)), np.clip(flexion, *_WRIST_EASY)


def turn_hand(wishes: Wishes, along: Vectors, written: Floats) -> tuple[Floats, Quats]:
    """Return the pronation, and the wrist's rotation, that best meet wishes in a forearm's space.

    `written` is the pronation to keep where the wishes leave that free.
    """
    (line, way), *others = wishes.pairs(along)
    if others:
        return _turn_to_both(line, way, *others[0])
    if wishes.aim is not None:
        # The nearer either lies along the forearm, the less a turn of that helps.
        leverage = length(across(line, along)) * length(across(way, along))
        wanted = np.degrees(ik.signed_angle(across(line, along), across(way, along), LEFT))
        effort = rise(np.abs(wanted), _WRONG_WAY_AIM) * leverage / (leverage + _RELUCTANCE)
        pronation = np.clip(wanted, _PRONATION.low, _PRONATION.high) * effort * (1 + _RELUCTANCE)
    else:
        pronation = written
    way = rot.rotate(rot.about(LEFT, -np.radians(pronation)), way)
    return pronation, rot.arc(line, way)


def _turn_to_both(
    line: Vectors, way: Vectors, second_line: Vectors, second_way: Vectors
) -> tuple[Floats, Quats]:
    """As `turn_hand`. The first wish is met even where the forearm cannot turn for the second."""
    whole = rot.arc(line, way)
    second, wanted = across(rot.rotate(whole, second_line), way), across(second_way, way)
    whole = rot.multiply(rot.about(way, ik.signed_angle(second, wanted, way)), whole)
    twist = rot.about(LEFT, rot.twist_angle(whole, LEFT))
    pronation = _pronation(FORWARD, rot.rotate(twist, FORWARD))
    way = rot.rotate(rot.about(LEFT, -np.radians(pronation)), way)
    swing = rot.multiply(rot.inverse(twist), whole)
    return pronation, rot.multiply(rot.arc(rot.rotate(swing, line), way), swing)


def _pronation(line: Vectors, around: Vectors) -> Floats:
    """Return the degrees that turn a line of the hand toward a way, both square to the forearm."""
    pronation = np.degrees(ik.signed_angle(line, around, LEFT))
    # Past its limit the forearm gives up gradually, so that it does not jump to the other limit.
    effort = rise(np.abs(pronation), _WRONG_WAY_PALM)
    # It gives up too where the line is to point along it, and no turn is better than another.
    effort *= rise(length(around), _PALM_ACROSS)
    return np.clip(pronation, _PRONATION.low, _PRONATION.high) * effort
