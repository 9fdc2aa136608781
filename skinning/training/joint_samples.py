"""Pictures for the joints' network, made afresh for each batch from the data set's bodies."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...motion import rotations as rot
from ...motion.arrays import FORWARD, UP, Floats, Indices, Vectors, length, unit
from ...motion.body.bones import BODY_BONES, BONE, SIDES
from ...motion.body.rig import STANDARD_RIG
from ..dataset.proportions import restyle
from ..deform import carry, linear
from ..figure import Figure
from ..joints.network import framing, picture
from ..skeleton import BODY, MIRROR, TWINS, fit_skeleton
from .shapes import clutter, doll, thing

OTHER, BACK, FRONT = range(3)
_POINTS = 9000
_TURNS = Rotation.create_group("O").as_matrix()
_WRONG_TURNS = _TURNS[np.abs(_TURNS[:, 0, 0]) + _TURNS[:, 1, 1] < 1.5]
"""All but those that leave a body upright, facing the eye or away."""


class JointSamples:
    def __init__(self, figures: Sequence[Figure]) -> None:
        random = np.random.default_rng(0)
        self._bodies = []
        for figure in (_conventional(figure) for figure in figures):
            surface, spread = figure.surface, figure.surface.scatter(3 * _POINTS, random)
            weights = (spread @ figure.weights[:, :BODY_BONES]).astype(np.float32)
            points, normals = spread @ surface.vertices, spread @ surface.normals
            self._bodies.append((figure.skeleton, points, normals, weights, weights.argmax(axis=1)))

    def batch(self, size: int, random: np.random.Generator) -> tuple[Floats, Vectors, Floats]:
        """Return pictures, their joints, and each one's grade: `OTHER`, `BACK` or `FRONT`."""
        pictures, joints = [], []
        grades = random.choice([OTHER, BACK, FRONT], size, p=[0.23, 0.1, 0.67])
        for grade in grades:
            points, places = self._character(random)
            if grade != FRONT:
                points = points * (-1, 1, -1) if grade == BACK else _impostor(points, random)
            centre, half = framing(points, random.uniform(0.82, 0.97))
            centre += random.normal(0, 0.01 * half, 3)
            pictures.append(picture((points - centre) / half))
            joints.append((places - centre) / half)
        return np.array(pictures), np.array(joints, np.float32), grades.astype(np.float32)

    def _character(self, random: np.random.Generator) -> tuple[Vectors, Vectors]:
        body = self._bodies[random.integers(len(self._bodies))]
        skeleton, points, normals, weights, bones = body
        matrices = restyle(skeleton, random, random.choice([0.15, 0.45, 0.9], p=[0.4, 0.3, 0.3]))
        if random.random() < 0.3:
            points, bones = doll(skeleton, 2 * _POINTS, random)
            points = carry(matrices[bones], points)
            points = points[_thinned(matrices, bones, random)]
        else:
            kept = _thinned(matrices, bones, random)
            padding = np.abs(random.normal(0, 0.008, len(MIRROR)))[TWINS[:BODY_BONES]]
            weights = weights[kept]
            points = (
                points[kept] + normals[kept] * (weights @ padding * random.integers(3))[:, None]
            )
            points = linear(points, weights, matrices[:BODY_BONES].astype(np.float32))
        joints = skeleton.carry_joints(matrices)[:BODY_BONES]
        points = np.vstack([points, *clutter(points, joints, random)])
        if random.random() < 0.5:
            points, joints = points * (-1, 1, 1), joints[MIRROR[:BODY_BONES]] * (-1, 1, 1)
        tilt = rot.to_matrix(rot.from_rotvec(random.normal(0, (0.025, 0.04, 0.008))))
        return points @ tilt, joints @ tilt


def _conventional(figure: Figure) -> Figure:
    """Lay the trunk's joints out as the standard rig has them, down the middle of the body.

    The data set's rigs put the spine near the back, and the shoulders, hips and toes nearer to the
    skin than game rigs do.
    """
    figure = figure.with_bones(BODY)
    joints, standard = figure.skeleton.joints.copy(), STANDARD_RIG.positions
    neck, head = BONE["neck"], BONE["head"]
    legs, arms, collars, toes = (
        [BONE[side + bone] for side in SIDES]
        for bone in ("UpperLeg", "UpperArm", "Shoulder", "Toes")
    )
    low, high = joints[legs].mean(axis=0), joints[arms].mean(axis=0)
    trunk = length(high - low)
    joints[head] = joints[neck] + 0.09 * trunk * unit(joints[head] - joints[neck])
    joints[legs] += 0.08 * (low - joints[legs]) + trunk * (0.035 * FORWARD - 0.015 * UP)
    joints[head] += 0.03 * trunk * FORWARD
    joints[neck] = (joints[neck] + high) / 2
    shares = (standard[:neck, 1] - standard[0, 1]) / (standard[neck, 1] - standard[0, 1])
    hips = joints[legs].mean(axis=0) + 0.06 * (high - low)
    joints[:neck] = hips + shares[:, None] * (joints[neck] - hips)
    joints[1:neck] += 0.01 * trunk * FORWARD
    joints[arms] += 0.08 * (high - joints[arms])
    joints[collars] = 0.28 * joints[arms] + 0.36 * (joints[neck] + high) + 0.05 * trunk * FORWARD
    joints[toes, 1] /= 2
    return replace(figure, skeleton=fit_skeleton(joints, BODY, figure.surface.vertices))


def _thinned(matrices: Floats, bones: Indices, random: np.random.Generator) -> Indices:
    """Choose points so that they are still spread evenly once their bones have been scaled."""
    growth = (np.abs(np.linalg.det(matrices[..., :3])) ** (2 / 3))[bones]
    return np.flatnonzero(random.random(len(bones)) * growth.sum() < _POINTS * growth)


def _impostor(points: Vectors, random: np.random.Generator) -> Vectors:
    """Return a character seen from a wrong side, a part of one, or some other thing."""
    kind = random.random()
    if kind < 0.25:
        return points @ random.choice(_WRONG_TURNS)
    if kind < 0.3:
        return points[points[:, 1] > np.quantile(points[:, 1], random.uniform(0.55, 0.9))]
    points = thing(2 * _POINTS, random)
    if kind < 0.5:
        return points @ random.choice(_TURNS)
    # A thing is most like a person when it stands on end, with its broad side to the eye.
    depth, width, height = np.argsort(np.ptp(points, axis=0))
    return points[:, [width, height, depth]] * random.choice([-1, 1], 3) if kind < 0.8 else points
