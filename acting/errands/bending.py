"""How far a body must stoop, squat or rise for a hand to get somewhere, and stay in balance."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from ...motion import Clip
from ...motion import rotations as rot
from ...motion.arrays import UP, Floats, Vectors, length
from ...motion.blending import PARTS
from ...motion.body.bones import BODY_BONES, BONE, FEET, SHINS, SIDES, limb_bones
from ...motion.body.channels import CHANNELS, COLUMN
from ...motion.body.flesh import PLACES
from ...motion.body.kinematics import forward_kinematics
from ...motion.body.posing import STANDING, pose
from ...motion.body.rig import Rig
from ..grips import Grasp, arm_length, outward
from ..offsets import standing

_MASS = {0: 0.28, BONE["chest"]: 0.2, BONE["upperChest"]: 0.22, BONE["head"]: 0.08}
_MASS |= dict.fromkeys(SHINS, 0.08) | dict.fromkeys(FEET, 0.03)
_OFF_BALANCE = 0.06
_HUNCHES = (0.6, 0.8, 1.0)
"""The degrees by which the back bends for each that the pelvis does."""
_STRAINING = 40.0
"""The degrees of the pelvis from which the chest may twist farther, to lower a shoulder."""
_TIPTOE, _TIPTOE_RISE = -28.0, 0.06
_EASY, _FULL, _CRAMPED = 0.91, 0.99, 0.5
"""Shares of an arm's length, from the shoulder to the wrist."""
_SHRUG = 0.03
"""The metres that a shoulder adds to a reach, and half as many again to one above it."""
_WRIST_GIVES = 22.0


@dataclass(frozen=True, eq=False)
class Bends:
    """The ways in which a body can bend, with what each costs and where it puts the shoulders."""

    channels: Floats
    efforts: Floats
    shoulders: Vectors
    """(bends, sides, 3)"""


def best_bend(
    bends: Bends, grasp: Grasp, palm: Vectors, fingers: Vectors, rig: Rig, spare: float
) -> tuple[dict[str, float], float] | None:
    """Return the easiest bend that gets the leading palm to a point, and its cost; or None.

    It leaves a share of the arm's length to `spare`.
    """
    wrist = palm - fingers * abs(PLACES["left_hand"].offset(rig)[0])
    way = wrist - bends.shoulders[:, SIDES.index(grasp.side)]
    rising = np.arcsin(way[:, 1] / np.maximum(length(way), 1e-6))
    shrug = _SHRUG * rig.scale * (1 + np.sin(rising).clip(0) / 2)
    stretch = (length(way) - shrug) / arm_length(rig)
    # The elbow hangs below the line to the wrist, so the forearm is steeper than that.
    forearm = np.degrees(rising + np.arccos(stretch.clip(0, 1)))
    strain = (np.abs(forearm - grasp.pitch) - _WRIST_GIVES).clip(0) * (not grasp.from_above)
    costs = bends.efforts + (strain / 45) ** 2
    costs += 50 * (stretch - _EASY).clip(0) ** 2 + 50 * (_CRAMPED - stretch).clip(0) ** 2
    costs[stretch > _FULL - spare] = np.inf
    if not np.isfinite(costs[best := costs.argmin()]):
        return None
    values = {name: float(v) for name, v in zip(CHANNELS, bends.channels[best], strict=True) if v}
    return values, float(costs[best])


@lru_cache(maxsize=32)
def on_foot(rig: Rig, side: str | None) -> Bends:
    """Return the bends of a body that stands. The chest turns to lend the arm of one `side`."""
    legs = np.arange(0, 106, 6.0), np.arange(-9, 34, 6.0), np.arange(0, 69, 4.0)
    grid = [row for row in product(*legs, _HUNCHES, (0, 1)) if row[2] >= _STRAINING * row[4]]
    thigh, shin, pelvis, hunch, strains = np.array([*grid, (0,) * 5, (0,) * 5]).T
    toes = np.append(np.zeros(len(thigh) - 1), _TIPTOE)
    inward = -outward(side) if side in SIDES else 0.0
    named = {
        "pelvis.bend": pelvis,
        "spine.bend": np.minimum(2 + hunch * pelvis, 62),
        "spine.turn": inward * (6 + 0.3 * hunch * pelvis + 16 * strains),
        "spine.side_bend": -inward * np.minimum(0.5 * pelvis, 9 + 6 * strains),
    }
    limbs = {
        "hip.flexion": thigh + pelvis,
        "knee.flexion": thigh + shin,
        "ankle.dorsiflexion": toes,
    }
    channels = _channels(named | {f"{s}_{n}": v for s in SIDES for n, v in limbs.items()})
    world = forward_kinematics(rig, pose(channels)[:, :BODY_BONES], np.zeros((len(thigh), 3)))
    rest = standing(rig).body.positions[0]
    shift = rest[FEET].mean(axis=0) - world.positions[:, FEET].mean(axis=1)
    places = world.positions + (shift + np.outer(toes < 0, _TIPTOE_RISE * rig.stride * UP))[:, None]
    off = (places - rest)[:, list(_MASS), 2] @ list(_MASS.values()) / rig.scale - 0.015
    knee = thigh + shin
    efforts = (
        knee / 90 + (knee / 110) ** 2 + (pelvis / 36) ** 2 * (2 * hunch - 0.3) + 0.5 * (toes < 0)
    )
    efforts += strains
    # A stoop unlocks the knees.
    efforts += (off / _OFF_BALANCE) ** 2 / 3 + (0.7 * pelvis - knee).clip(0) / 30
    possible = (np.abs(off) < _OFF_BALANCE) & (thigh + pelvis <= 134) & (knee >= 0)
    return Bends(channels[possible], efforts[possible], _shoulders(places)[possible])


def from_the_waist(body: Clip, side: str | None) -> Bends:
    """Return the bends of a body whose hips and legs stay as they are in a clip's first frame."""
    grid = product(np.arange(0, 41, 4.0), np.arange(-32, 33, 8.0), np.arange(-16, 17, 8.0))
    bend, turn, lean = np.array(list(grid)).T
    channels = _channels({"spine.bend": bend, "spine.turn": turn, "spine.side_bend": lean})
    rotations = with_back_bent(body, pose(channels))[:, :BODY_BONES]
    world = forward_kinematics(body.rig, rotations, np.tile(body.root[0], (len(bend), 1)))
    lent = -6 * outward(side) if side in SIDES else 0.0
    efforts = (bend / 30) ** 2 + ((turn - lent) / 35) ** 2 + (lean / 18) ** 2
    return Bends(channels, efforts, _shoulders(world.positions))


def with_back_bent(body: Clip, written: Floats) -> Floats:
    """Return a clip's first pose, with what some `written` rotations do to back and fingers."""
    rotations, back = np.tile(body.rotations[0], (len(written), 1, 1)), PARTS["trunk"]
    bent = rot.multiply(rot.inverse(STANDING[back]), written[:, back])
    rotations[:, back] = rot.multiply(rotations[:, back], bent)
    rotations[:, BODY_BONES:] = written[:, BODY_BONES:]
    return rotations


def _channels(named: dict[str, Floats]) -> Floats:
    channels = np.zeros((len(next(iter(named.values()))), len(CHANNELS)))
    channels[:, [COLUMN[name] for name in named]] = np.transpose(list(named.values()))
    return channels


def _shoulders(places: Vectors) -> Vectors:
    return places[:, [limb_bones(side, "arm")[0] for side in SIDES]]
