"""Points on simple solids: dolls, what hides a body, and things that are no body at all."""

import numpy as np
from scipy.spatial.transform import Rotation

from ...motion import rotations as rot
from ...motion.arrays import FORWARD, LEFT, UP, Indices, Vectors, length, unit
from ...motion.body.bones import BODY_BONES, BONE, FEET, SHINS, SIDES, THIGHS, TOES
from ..deform import carry
from ..skeleton import TWINS, FittedSkeleton

_BALL = unit(np.random.default_rng(0).normal(size=(50_000, 3)))
_CUBE = _BALL / np.abs(_BALL).max(axis=1, keepdims=True)
_DRUM = _BALL / np.maximum(np.abs(_BALL[:, 1]), length(_BALL[:, ::2]))[:, None]
_ROUND, _CYLINDER = np.array([1.0, 0, 0]), np.array([0, 0, 1.0])

Block = tuple[Vectors, Vectors]
"""A centre, and half the size along each axis."""


def doll(
    skeleton: FittedSkeleton, count: int, random: np.random.Generator
) -> tuple[Vectors, Indices]:
    """Return points on blocks, tubes or capsules around a skeleton, and the bone of each."""
    starts, ends = skeleton.joints[:BODY_BONES].copy(), skeleton.tails[:BODY_BONES]
    starts[0, 1] = starts[BONE["leftUpperLeg"], 1] - random.uniform(0.01, 0.08)
    shoulder = starts[BONE["leftUpperArm"], 0] - starts[0, 0]
    girths = np.full((BODY_BONES, 2), random.uniform(0.02, 0.09))
    girths[:4] = shoulder * random.uniform(0.7, 1.15), random.uniform(0.05, 0.14)
    girths[:3] *= random.uniform(0.75, 1.1)
    girths[BONE["head"]] = random.uniform(0.07, 0.14, 2)
    if random.random() < 0.25:
        girths[BONE["neck"]] = girths[BONE["head"]]
    girths[THIGHS + SHINS + FEET + TOES] *= random.uniform(1, 1.5)
    girths *= np.exp(random.normal(0, random.uniform(0, 0.15), BODY_BONES))[
        TWINS[:BODY_BONES], None
    ]
    halves = np.column_stack([girths[:, 0], length(ends - starts) / 2 + 0.015, girths[:, 1]])
    axes = unit(ends - starts)
    axes[:6] = UP
    frames = rot.to_matrix(rot.arc(UP, axes * np.where(axes[:, 1:2] < 0, -1, 1)))
    if random.random() < 0.25:
        # Without feet, the legs reach the floor.
        halves[SHINS, 1] += starts[FEET[0], 1] / 2
        starts[SHINS, 1] -= starts[FEET[0], 1]
        halves[FEET + TOES] = 0
    bones = _by_area(halves, count)
    matrices = np.dstack([frames * halves[:, None], (starts + ends) / 2])
    return carry(matrices[bones], _blob(len(bones), random)), bones


def clutter(points: Vectors, joints: Vectors, random: np.random.Generator) -> list[Vectors]:
    """Return hair, hats, capes, robes, wings and props, which hide the body but move no joint."""
    floor, top = points[:, 1].min(), points[:, 1].max()
    height, head, neck, hips = top - floor, joints[BONE["head"]], joints[BONE["neck"]], joints[0]
    skull, width = (top - head[1]) / 2, joints[BONE["leftUpperArm"], 0] - hips[0]
    between, things = random.uniform, []
    if random.random() < 0.2:
        middle = head + skull * np.array([0, between(0.3, 1.4), between(-0.5, 0.1)])
        things.append(middle + skull * between(0.8, 1.5, 3) * _blob(1200, random))
    if random.random() < 0.08:
        drop = between(0.2, 0.7) * (head[1] - floor) / 2
        mane = np.array([skull * between(0.5, 1.4), drop, skull / 3]) * _blob(1200, random)
        things.append(head + UP * (skull - drop) - FORWARD * skull * between(0.7, 1.5) + mane)
    if random.random() < 0.15:
        tuft = skull * (
            between((0.5, 0, -0.8), (1.4, 2.2, 0.2)) + between(0.15, 0.8, 3) * _blob(500, random)
        )
        things += [head + tuft, head + tuft * (-1, 1, 1)]
    if random.random() < 0.12:
        cone = _blob(1200, random, _ROUND)
        cone[:, ::2] *= ((1 - cone[:, 1:2]) / 2) ** between(0.5, 2)
        size = skull * np.array([wide := between(1.3, 3.5), between(0.3, 1), wide])
        things.append(head + UP * (between(1.1, 1.7) * skull + size[1]) + size * cone)
    for start, chance, depth, back in ((neck, 0.1, 0.1, 0.9), (hips, 0.2, 0.8, 0.0)):
        if random.random() < chance:
            drop = (start[1] - floor) * min(between(0.25, 1.15), 1) / 2
            cloth = _blob(3000, random, _CYLINDER)
            cloth[:, ::2] *= 1 + between(0.05, 0.5) * (1 - cloth[:, 1:2])
            size = np.array([width * between(0.8, 1.2), drop, width * depth])
            things.append(start - UP * drop - FORWARD * back * width + size * cloth)
    if random.random() < 0.04:
        wing = height * between((0.08, 0.08, 0.005), (0.3, 0.25, 0.03))
        wing = wing * (LEFT + UP * between(-0.6, 0.8) + _blob(1200, random, _ROUND))
        things += [neck - FORWARD * width + wing * (side, 1, 1) for side in (-1, 1)]
    hands = [BONE[side + "Hand"] for side in SIDES]
    for _ in range(random.poisson(0.7)):
        size = height * np.exp(between(np.log(0.012), np.log([0.09, 0.25, 0.06])))
        prop = Rotation.random(rng=random).apply(size * _blob(400, random))
        holder = random.choice(hands) if random.random() < 0.3 else random.integers(BODY_BONES)
        prop += joints[holder] + random.normal(0, 0.04 * height, 3)
        prop[:, 1] = np.maximum(prop[:, 1], floor)
        things += [prop, prop * (-1, 1, 1) + 2 * LEFT * hips[0]][: random.integers(1, 3)]
    return things


def thing(count: int, random: np.random.Generator) -> Vectors:
    """Return points on something that is no humanoid, though it may have limbs."""
    kind = (_heap, _post, _on_legs, _on_legs)[random.integers(4)]
    centres, halves = np.array(kind(random)).transpose(1, 0, 2)
    blocks = _by_area(halves, count)
    shapes = np.array([_blob(len(blocks), random) for _ in range(2)])
    chosen = random.integers(2, size=len(halves))[blocks]
    points = centres[blocks] + halves[blocks] * shapes[chosen, np.arange(len(blocks))]
    return np.vstack([points, *_spokes(points, random)]) if random.random() < 0.25 else points


def _spokes(points: Vectors, random: np.random.Generator) -> list[Vectors]:
    """Return three pairs or more of branches, tentacles or an insect's legs."""
    spokes, size = [], np.ptp(points, axis=0).max()
    for start in random.choice(points, random.integers(3, 6)) * (0, 1, 1):
        halves = size * random.uniform((0.01, 0.15, 0.01), (0.04, 0.35, 0.04))
        turn = rot.arc(UP, unit(LEFT + random.normal(0, 0.6, 3)))
        spoke = start + rot.rotate(turn, halves * (UP + _blob(400, random)))
        spokes += [spoke, spoke * (-1, 1, 1)]
    return spokes


def _heap(random: np.random.Generator) -> list[Block]:
    blocks: list[Block] = [
        (random.normal(0, 0.4, 3), np.exp(random.uniform(-2.5, 0, 3)))
        for _ in range(random.integers(1, 10))
    ]
    return _paired(blocks, -1, 1, 1) if random.random() < 0.6 else blocks


def _post(random: np.random.Generator) -> list[Block]:
    """Return a cross, a signpost, a lamp, a tree or an aeroplane."""
    width = random.uniform(0.03, 0.22)
    depth = width * random.uniform(0.5, 1.2)
    blocks: list[Block] = [(UP, np.array([width, 1, depth]))]
    for _ in range(random.integers(1, 3)):
        bar = random.uniform((0.35, 0.4 * width, 0.5 * depth), (1.1, 1.2 * width, 1.1 * depth))
        crown = random.uniform(0.3, 0.8) * random.uniform((1, 0.3, 0.7), (1, 1.2, 1))
        blocks.append((UP * random.uniform(1, 1.9), bar if random.random() < 0.7 else crown))
    if random.random() < 0.3:
        blocks.append((0 * UP, random.uniform((0.25, 0.02, 0.05), (0.5, 0.15, 0.5))))
    return blocks


def _on_legs(random: np.random.Generator) -> list[Block]:
    """Return a table, a chair, a car or a beast."""
    body = random.uniform((0.15, 0.03, 0.4), (0.7, 0.4, 1))
    leg = np.array([girth := random.uniform(0.03, 0.13), random.uniform(0.08, 0.6), girth])
    if random.random() < 0.35:
        leg[1:] = random.uniform(0.1, 0.3)
    corner = (body - leg) * random.uniform((0.8, 0, 0.6), (1.3, 0, 1)) - UP * (leg[1] + body[1] / 2)
    blocks = [(0 * UP, body), *_paired(_paired([(corner, leg)], -1, 1, 1), 1, 1, -1)]
    if random.random() < 0.6:
        back = random.uniform((0.3 * body[0], 0.1, 0.03), (body[0], 0.7, 0.4))
        blocks.append((UP * back[1] + FORWARD * (body[2] - back[2]) * random.random() ** 0.5, back))
    if random.random() < 0.5:
        head = random.uniform(0.08, 0.3, 3)
        blocks.append((UP * random.uniform(0, 0.7) + FORWARD * (body[2] + head[2] / 2), head))
    if random.random() < 0.3:
        tail = np.array([0.04, 0.04, random.uniform(0.1, 0.5)])
        blocks.append((-FORWARD * (body[2] + tail[2]), tail))
    return blocks


def _paired(blocks: list[Block], *mirror: int) -> list[Block]:
    return blocks + [(centre * mirror, halves) for centre, halves in blocks]


def _by_area(halves: Vectors, count: int) -> Indices:
    """Share about `count` points among blocks (n, 3), and return the block of each."""
    areas = (halves * np.roll(halves, 1, axis=1)).sum(axis=1)
    return np.arange(len(halves)).repeat((count * areas / areas.sum()).astype(int))


def _blob(count: int, random: np.random.Generator, mix: Vectors | None = None) -> Vectors:
    """Return points on a `mix` of a unit ball, a cube and an upright cylinder."""
    start = random.integers(len(_BALL) - count)
    shares = random.dirichlet(np.full(3, 0.4)) if mix is None else mix
    return np.tensordot(
        shares, [solid[start : start + count] for solid in (_BALL, _CUBE, _DRUM)], 1
    )
