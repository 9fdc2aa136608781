"""Pictures for the joints' network, made afresh for each batch from the data set's bodies."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...motion import rotations as rot
from ...motion.arrays import FORWARD, LEFT, UP, Floats, Indices, Vectors, length, unit
from ...motion.body.skeleton import BODY_BONES, BONE, SIDES, STANDARD_RIG
from ..dataset.proportions import restyle
from ..deform import carry, linear
from ..figure import Figure
from ..joints.network import framing, picture
from ..skeleton import BODY, MIRROR, Skeleton, fit_skeleton

_POINTS = 9000
_LEFT_TWINS = np.minimum(MIRROR, np.arange(len(MIRROR)))
_TURNS = Rotation.create_group("O").as_matrix()
_WRONG_TURNS = _TURNS[np.trace(_TURNS, axis1=1, axis2=2) < 2.5]
_SPHERE = unit(np.random.default_rng(0).normal(size=(50_000, 3)))
_CUBE = _SPHERE / np.abs(_SPHERE).max(axis=1, keepdims=True)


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
        """Return pictures, their joints, and 1 for each upright humanoid seen from the front."""
        pictures, joints, humanoid = [], [], random.random(size) < 0.75
        for genuine in humanoid:
            points, places = self._character(random)
            points = points if genuine else _impostor(points, random)
            centre, half = framing(points, random.uniform(0.82, 0.97))
            centre += random.normal(0, 0.01 * half, 3)
            pictures.append(picture((points - centre) / half))
            joints.append((places - centre) / half)
        return np.array(pictures), np.array(joints, np.float32), humanoid.astype(np.float32)

    def _character(self, random: np.random.Generator) -> tuple[Vectors, Vectors]:
        body = self._bodies[random.integers(len(self._bodies))]
        skeleton, points, normals, weights, bones = body
        matrices = restyle(skeleton, random, random.choice([0.15, 0.45, 0.9], p=[0.45, 0.3, 0.25]))
        if random.random() < 0.2:
            points, bones = _doll(skeleton, random)
            points = carry(matrices[bones], points)
            points = points[_thinned(matrices, bones, random)]
        else:
            kept = _thinned(matrices, bones, random)
            padding = np.abs(random.normal(0, 0.008, len(MIRROR)))[_LEFT_TWINS[:BODY_BONES]]
            weights = weights[kept]
            points = (
                points[kept] + normals[kept] * (weights @ padding * random.integers(3))[:, None]
            )
            points = linear(points, weights, matrices[:BODY_BONES].astype(np.float32))
        joints = skeleton.carry_joints(matrices)[:BODY_BONES]
        points = np.vstack([points, *_clutter(points, joints, random)])
        if random.random() < 0.5:
            points, joints = points * (-1, 1, 1), joints[MIRROR[:BODY_BONES]] * (-1, 1, 1)
        tilt = rot.to_matrix(rot.from_rotvec(random.normal(0, (0.025, 0.04, 0.008))))
        return points @ tilt, joints @ tilt


def _conventional(figure: Figure) -> Figure:
    """Lay the trunk's joints out as the standard rig has them, down the middle of the body.

    The data set's rigs agree on the limbs, but not on the spine, which they put near the back.
    """
    figure = figure.with_bones(BODY)
    joints, standard = figure.skeleton.joints.copy(), STANDARD_RIG.positions
    neck, head = BONE["neck"], BONE["head"]
    legs, arms, collars = (
        [BONE[side + bone] for side in SIDES] for bone in ("UpperLeg", "UpperArm", "Shoulder")
    )
    low, high = joints[legs].mean(axis=0), joints[arms].mean(axis=0)
    joints[head] = joints[neck] + 0.09 * length(high - low) * unit(joints[head] - joints[neck])
    joints[neck] = (joints[neck] + high) / 2
    shares = (standard[:neck, 1] - standard[0, 1]) / (standard[neck, 1] - standard[0, 1])
    hips = low + 0.06 * (high - low)
    joints[:neck] = hips + shares[:, None] * (joints[neck] - hips)
    joints[collars] = (joints[arms] + joints[neck] + high) / 3
    return replace(figure, skeleton=fit_skeleton(joints, BODY, figure.surface.vertices))


def _thinned(matrices: Floats, bones: Indices, random: np.random.Generator) -> Indices:
    """Choose points so that they are still spread evenly once their bones have been scaled."""
    growth = (np.abs(np.linalg.det(matrices[..., :3])) ** (2 / 3))[bones]
    return np.flatnonzero(random.random(len(bones)) * growth.sum() < _POINTS * growth)


def _blob(count: int, random: np.random.Generator, boxy: float | None = None) -> Vectors:
    """Return points on something between a unit ball and a cube."""
    start = random.integers(len(_SPHERE) - count)
    ball, cube = _SPHERE[start : start + count], _CUBE[start : start + count]
    return ball + (cube - ball) * (random.random() ** 2 if boxy is None else boxy)


def _doll(skeleton: Skeleton, random: np.random.Generator) -> tuple[Vectors, Indices]:
    """Return points on a body of blocks or capsules around a skeleton, and the bone of each."""
    boxy, limb = random.uniform(0.3, 1), random.uniform(0.02, 0.075)
    trunk = np.array([random.uniform(0.09, 0.19), random.uniform(0.05, 0.14)])
    girths = np.full((BODY_BONES, 2), limb)
    girths[:4], girths[BONE["head"]] = trunk, random.uniform(0.07, 0.14, 2)
    legs = skeleton.joints[:BODY_BONES, 1] < skeleton.joints[0, 1] + 0.03
    legs[:6] = False
    girths[legs] *= random.uniform(1, 1.4)
    girths *= np.exp(random.normal(0, 0.1, BODY_BONES))[_LEFT_TWINS[:BODY_BONES], None]
    starts, ends = skeleton.joints[:BODY_BONES].copy(), skeleton.tails[:BODY_BONES]
    starts[0, 1] = skeleton.joints[BONE["leftUpperLeg"], 1] - 0.05
    halves = np.column_stack([girths[:, 0], length(ends - starts) / 2 + 0.015, girths[:, 1]])
    axes = unit(ends - starts)
    axes[:6] = UP
    frames = rot.to_matrix(rot.arc(UP, axes * np.where(axes[:, 1:2] < 0, -1, 1)))
    areas = halves[:, 0] * (halves[:, 1] + halves[:, 2] / 2)
    bones = np.arange(BODY_BONES).repeat((2 * _POINTS * areas / areas.sum()).astype(int))
    matrices = np.dstack([frames * halves[:, None], (starts + ends) / 2])
    return carry(matrices[bones], _blob(len(bones), random, boxy)), bones


def _clutter(points: Vectors, joints: Vectors, random: np.random.Generator) -> list[Vectors]:
    """Return hair, hats, capes, robes and props, which hide the body but move no joint."""
    floor, top = points[:, 1].min(), points[:, 1].max()
    height, head, neck, hips = top - floor, joints[BONE["head"]], joints[BONE["neck"]], joints[0]
    skull, width = (top - head[1]) / 2, joints[BONE["leftUpperArm"], 0] - hips[0]
    between, things = random.uniform, []
    if random.random() < 0.2:
        middle = head + skull * np.array([0, between(0.3, 1.4), between(-0.5, 0.1)])
        things.append(middle + skull * between(0.8, 1.5, 3) * _blob(1200, random))
    if random.random() < 0.12:
        tuft = skull * (
            between((0.5, 0, -0.8), (1.4, 2.2, 0.2)) + between(0.15, 0.8, 3) * _blob(500, random)
        )
        things += [head + tuft, head + tuft * (-1, 1, 1)]
    if random.random() < 0.12:
        cone = _blob(1200, random, 0)
        cone[:, ::2] *= ((1 - cone[:, 1:2]) / 2) ** between(0.5, 2)
        size = skull * np.array([wide := between(1.5, 3.5), between(0.3, 1), wide])
        things.append(head + UP * (between(1.1, 1.7) * skull + size[1]) + size * cone)
    for start, chance, depth, back in ((neck, 0.1, 0.1, 0.9), (hips, 0.12, 0.8, 0.0)):
        if random.random() < chance:
            cloth, drop = _blob(2000, random, 0.6), (start[1] - floor) * between(0.4, 0.95) / 2
            cloth[:, ::2] *= 1 + between(0, 0.4) * (1 - cloth[:, 1:2])
            size = np.array([width * between(0.8, 1.2), drop, width * depth])
            things.append(start - UP * drop - FORWARD * back * width + size * cloth)
    for _ in range(random.poisson(0.6)):
        size = height * np.exp(between(np.log(0.012), np.log([0.06, 0.22, 0.06])))
        prop = Rotation.random(rng=random).apply(size * _blob(400, random))
        prop += joints[random.integers(BODY_BONES)] + random.normal(0, 0.04 * height, 3)
        prop[:, 1] = np.maximum(prop[:, 1], floor)
        things += [prop, prop * (-1, 1, 1) + 2 * LEFT * hips[0]][: random.integers(1, 3)]
    return things


def _impostor(points: Vectors, random: np.random.Generator) -> Vectors:
    """Return a character seen from a wrong side, a part of one, or a heap of shapes."""
    kind = random.random()
    if kind < 0.35:
        return points * (-1, 1, -1)
    if kind < 0.65:
        return points @ _WRONG_TURNS[random.integers(len(_WRONG_TURNS))]
    if kind < 0.7:
        return points[points[:, 1] > np.quantile(points[:, 1], random.uniform(0.55, 0.9))]
    count = int(random.integers(1, 7))
    shapes = [
        _blob(_POINTS // count, random) * np.exp(random.uniform(-2.5, 0, 3))
        + random.normal(0, 0.4, 3)
        for _ in range(count)
    ]
    heap = np.vstack(shapes)
    return np.vstack([heap, heap * (-1, 1, 1)]) if random.random() < 0.6 else heap
