"""Random changes of build and of rest pose, from lifelike to cartoon."""

from functools import cache

import numpy as np

from ...motion import rotations as rot
from ...motion.arrays import FORWARD, LEFT, UP, Floats
from ...motion.body.bones import BONE, BONES, SIDES, subtree
from ..skeleton import FittedSkeleton


def restyle(skeleton: FittedSkeleton, random: np.random.Generator, style: float) -> Floats:
    """Return matrices (bones, 3, 4) for new proportions and a new T or A pose.

    `style` is 0 for the same proportions, and 1 for as much change as cartoons have.
    """
    lengths, girths = _scales(random, style)
    axes = skeleton.axes.copy()
    axes[:6] = UP
    along = axes[:, :, None] * axes[:, None, :]
    stretch = lengths[:, None, None] * along + girths[:, None, None] * (np.eye(3) - along)
    stretch[:6, 2] *= np.exp(random.normal(0, 0.15 * style))
    matrices = skeleton.chain(rot.to_matrix(_rest_pose(skeleton, random)) @ stretch)
    # A head grows up from the chin, which is below its joint.
    head = BONE["head"]
    skull = skeleton.tails[head, 1] - skeleton.joints[head, 1]
    matrices[head, 1, 3] += 0.35 * skull * max(lengths[head] - 1, 0)
    return matrices


def _scales(random: np.random.Generator, style: float) -> tuple[Floats, Floats]:
    """Return how much longer and how much thicker each bone gets, alike on both sides."""
    logs = np.zeros((2, len(BONES)))

    def vary(names: str, length: float, girth: float, spread: float, even: bool = False) -> None:
        noise = random.normal(0, spread, 1 if even else 2)
        logs[:, _named(names)] += style * (np.array([length, girth]) + noise)[:, None]

    # Big heads come with short limbs, and small ones with long legs. Brawn goes with either.
    cute = random.uniform(-0.25, 1.0)
    stout = random.uniform(-0.7, 1.1) * max(cute, 0.5)
    brawny = random.uniform(0, 1) * (random.random() < 0.25)
    stumpy = cute * random.uniform(0.3, 1.3)
    vary("head", 1.15 * cute, 1.25 * cute, 0.15, even=True)
    vary("head", 0, 0, 0.1)
    vary("neck", -0.5 * cute - 0.4 * brawny, 0.3 * stout + 0.3 * brawny, 0.3)
    vary("hips spine chest Chest", 0, 0.45 * stout, 0.15)
    vary("hips spine", 0, 0, 0.12)
    vary("chest Chest", 0.1 * brawny, 0.35 * brawny, 0.08)
    vary("Shoulder", 0.1 * cute + 0.25 * brawny, 0.2 * cute + 0.3 * brawny, 0.2)
    vary("Arm", -0.1 * cute + 0.1 * brawny, 0.6 * stout + 0.5 * brawny + 0.05, 0.17)
    vary("LowerArm", 0, 0.1, 0.12)
    vary("Leg", -stumpy - 0.15 * brawny, 0.45 * stout + 0.15 * brawny, 0.17)
    vary("LowerLeg", 0, 0.1, 0.12)
    vary("Hand Thumb Index Middle Ring Little", 0.2, 0.35, 0.25, even=True)
    vary("Foot Toes", 0.05, 0.3, 0.2)
    return np.exp(logs[0]), np.exp(logs[1])


@cache
def _named(words: str) -> list[int]:
    return [bone for bone, name in enumerate(BONES) if any(w in name for w in words.split())]


def _rest_pose(skeleton: FittedSkeleton, random: np.random.Generator) -> Floats:
    """Return each bone's turn in the world, to a pose in which a modeller might leave a mesh."""
    level = random.random() < 0.5
    droop = random.normal(2, 4) if level else random.uniform(10, 72)
    bend = abs(random.normal(0, 4 if level else 18))
    swing, spread, lean = random.normal(0, 5), random.uniform(-2, 7), random.normal(0, 2)
    crouch = abs(random.normal(0, 12)) * (random.random() < 0.3)
    turns = skeleton.to_t_pose.copy()
    for side, sign in zip(SIDES, (1, -1), strict=True):
        for name, axis, degrees in (
            ("LowerArm", UP, -sign * bend),
            ("UpperArm", UP, -sign * swing),
            ("UpperArm", FORWARD, -sign * droop),
            ("Shoulder", FORWARD, sign * (6 - droop / 8)),
            ("UpperLeg", FORWARD, sign * spread),
            ("UpperLeg", LEFT, lean - 1 - crouch),
            ("LowerLeg", LEFT, 2 * crouch),
        ):
            bones = subtree(BONE[side + name])[
                : {"Shoulder": 1, "UpperLeg": 2, "LowerLeg": 1}.get(name)
            ]
            turns[bones] = rot.multiply(rot.about(axis, np.radians(degrees)), turns[bones])
    return turns
