"""The legs under a performance: the feet stay where the base has them, in a natural stance."""

from dataclasses import replace
from functools import lru_cache
from random import Random

import numpy as np

from ..motion import Clip
from ..motion import rotations as rot
from ..motion.arrays import UP, Floats, Quats, Vectors
from ..motion.blending import PARTS
from ..motion.body.bones import FEET
from ..motion.body.kinematics import WorldPose
from ..motion.body.rig import Rig
from ..motion.solver import plant_feet
from .pulses import ACTORS_KEPT, controls

_WIDER, _STAGGER, _TOES_OUT = 0.036, 0.03, 9.0
"""Metres and degrees for each foot. Captured speakers stand 22-30 cm apart, 2-9 cm out of line."""
KNEES_OUT = controls({"hip.rotation": _TOES_OUT})
"""Turns the knees with the toes."""


def on_its_feet(clip: Clip, base: WorldPose, seed: int, at_ease: Floats, standing: Floats) -> Clip:
    """Plant a clip's feet where its base has them, set apart as far as it is `at_ease`.

    The stance is fixed to each foot, so it holds through every step without a slide.
    """
    if len(base.positions) == 1 and at_ease.min() == at_ease.max():
        return plant_feet(clip, *_still_stance(base, clip.rig, seed, float(at_ease[0])), standing)
    return plant_feet(clip, *_stance(base, clip.rig, seed, at_ease), standing)


@lru_cache(maxsize=ACTORS_KEPT)
def _still_stance(base: WorldPose, rig: Rig, seed: int, at_ease: float) -> tuple[Vectors, Quats]:
    return _stance(base, rig, seed, np.array([at_ease]))


def _stance(base: WorldPose, rig: Rig, seed: int, at_ease: Floats) -> tuple[Vectors, Quats]:
    """Return where the ankles are, and how the feet are turned: (frames, 2, ...)."""
    dice, sides = Random(f"{seed} stance"), np.array([1.0, -1.0])
    forward = dice.choice([-1, 1]) * dice.uniform(0.5, 1.2) * _STAGGER
    apart = sides[:, None] * (dice.uniform(0.7, 1.3) * _WIDER, 0.0, forward) * rig.stride
    apart = rot.rotate(rot.about(UP, base.foot_headings), apart * at_ease[:, None, None])
    out = sides * _TOES_OUT + dice.uniform(-2.5, 2.5)
    turn = rot.about(UP, np.radians(out) * at_ease[:, None])
    return base.positions[:, FEET] + apart, rot.multiply(turn, base.rotations[:, FEET])


def with_legs_of(base: Clip, clip: Clip) -> Clip:
    """Return a clip that moves only from the spine up."""
    rotations = np.where(PARTS["legs"][:, None], base.rotations, clip.rotations)
    return replace(clip, rotations=rotations, root=base.root)
