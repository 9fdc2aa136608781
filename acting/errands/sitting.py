"""Sitting down on a seat of any height, and getting up from it."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from ...motion import Clip, Document, parse
from ...motion.arrays import FLAT, Vectors, length
from ...motion.body.bones import FEET, SHINS, SIDES, THIGHS
from ...motion.body.pads import PADS
from ...motion.body.rig import Rig
from ...motion.clip import FPS, frame_at
from ...motion.clip.easing import timed_goals
from ...motion.clip.targets import miss
from ..footing import Footing
from ..making_do import CannotDo
from ..placed import Placed, with_arms_clear
from ..postures import Posture

_LANDS, _SETTLED = 1.15, 2.0
_THIGHS = (38.0, 118.0)
"""The degrees from hanging between which thighs can sit with the feet on the floor."""
_SHINS = 7.0
_RISES_IN = 1.7


def seat_from_feet(height: float, rig: Rig) -> Vectors:
    """Return where the hips land, from where the body stood."""
    clip = _sat(round(height, 3), rig)[1]
    return PADS["hips"].centres(rig, clip.body[-1:])[0, 0] * FLAT


def sit(name: str, footing: Footing, height: float, rig: Rig) -> Placed:
    """Return the move that sits down from a footing, on a seat just behind it."""
    document, clip = _sat(round(height, 3), rig)
    down = footing.put(clip)
    backward = down.poses.at(np.linspace(down.frames - 1, 0, frame_at(_RISES_IN) + 1))
    up = Placed(
        "stand-up",
        document,
        solved=Clip.of("", backward, rig=rig),
        ends=footing,
        stroke=frame_at(_RISES_IN - 0.4),
        between=(Posture.SEATED, Posture.STANDING),
    )
    return Placed(
        name,
        document,
        solved=down,
        ends=None,
        stroke=frame_at(_LANDS),
        between=(Posture.STANDING, Posture.SEATED),
        way_up=up,
    )


@lru_cache(maxsize=32)
def _sat(height: float, rig: Rig) -> tuple[Document, Clip]:
    thigh = _thigh_angle(height, rig)
    deep = min(thigh / 90, 1.1)
    lean = 26 * deep
    keys = {
        "pelvis.bend": [(0.1, 0), (0.7, lean), (1.05, lean), (1.65, -4), (2, -3)],
        "spine.bend": [(0.15, 0), (0.8, 15 * deep), (1.2, 19 * deep), (1.75, 7), (2, 8)],
        "head.bend": [(0, 0), (0.3, 9), (0.85, -14 * deep), (1.3, -6), (2, -3)],
    }
    limbs = {
        "hip.flexion": [
            (0.1, 0),
            (0.7, lean + 0.63 * thigh),
            (1.1, min(lean + 0.97 * thigh, 130)),
            (1.65, thigh - 4),
            (2, thigh - 3),
        ],
        "knee.flexion": [(0.1, 0), (0.6, 0.7 * thigh), (1.1, thigh + 5), (2, thigh + _SHINS)],
        "shoulder.flexion": [(0, 0), (0.15, -2), (0.8, 34 * deep), (1.2, 30 * deep), (1.7, 22)],
        "shoulder.abduction": [(0, 0), (0.8, 12), (1.6, 5)],
        "elbow.flexion": [(0, 0), (0.2, 2), (0.9, 42 * deep), (1.6, 42 * deep)],
        "elbow.pronation": [(0.3, 0), (1.3, 75)],
    }
    keys |= {f"{side}_{name}": own for side in SIDES for name, own in limbs.items()}
    on_thighs = {"start": 1.55, "end": _SETTLED}
    document = parse(
        {
            "duration": _SETTLED,
            "tracks": [{"channel": c, "keys": [*map(list, own)]} for c, own in keys.items()],
            "goals": [
                {"part": f"{side}_hand", "target": f"{side}_thigh", "offset": [out, 0.014, 0.03]}
                | on_thighs
                for side, out in zip(SIDES, (0.015, -0.015), strict=True)
            ],
            "supports": [
                {"part": "hips", "on": "seat", "height": height, "start": _LANDS, "end": _SETTLED}
            ],
        },
        "anatomical",
    )
    clip = with_arms_clear(document.clip(rig))
    # On a high seat the thighs slope away from the hands, which then only hang toward them.
    met = [
        timed.goal
        for side in SIDES
        for timed in timed_goals(clip, f"{side}_arm")
        if miss(timed.goal, clip, timed.held).max() < 0.01
    ]
    return document, replace(clip, goals=tuple(met), duration=(clip.frames - 1) / FPS)


def _thigh_angle(height: float, rig: Rig) -> float:
    thigh, shin = (float(length(rig.offsets[bones[0]])) for bones in (SHINS, FEET))
    pad = PADS["hips"]
    above_joint = rig.build.carry(pad.bones, pad.offsets)[0, 1] - rig.offsets[THIGHS[0], 1]
    joint = height + pad.flesh(rig)[0] - above_joint
    knee = rig.positions[FEET[0], 1] + shin * np.cos(np.radians(_SHINS))
    angle = float(np.degrees(np.arccos(np.clip((joint - knee) / thigh, -1, 1))))
    if not _THIGHS[0] <= angle <= _THIGHS[1]:
        raise CannotDo(f"a seat at {height:.2g} m is too {'high' if angle < 90 else 'low'} for it")
    return angle
