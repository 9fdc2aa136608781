"""Using the joints' network: which way a mesh stands, whether it is a humanoid, and its joints."""

from itertools import product

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ...motion.arrays import Floats, Vectors, cross, length, unit
from ...motion.body.bones import BODY_BONES, BONE, BONES, SIDES, limb_bones
from ...motion.errors import KinesicError
from ...motion.rigs.overrides import AXES
from ..parameters import Parameters
from ..skeleton import BODY, MIRROR
from ..surface import Surface, links
from .network import framing, picture, predict

_POINTS, _LOOKS = 11_000, 6
_USUAL = {("+y", "+z"): 2.0, ("+z", "-y"): 1.0, ("+y", "-z"): 0.5}
"""What is added to the logit of the ways in which files usually stand."""
_MIRROR = np.array([-1.0, 1.0, 1.0])


def find_turn(
    surface: Surface, network: Parameters, up: str | None = None, forward: str | None = None
) -> tuple[Floats, float]:
    """Return the character's left, up and forward (3, 3), and the logit that it is a humanoid.

    `up` and `forward` are keys of `AXES`; what is not given is found.
    """
    ways = [
        (rising, facing)
        for rising, facing in product([up] if up else AXES, [forward] if forward else AXES)
        if rising[1] != facing[1]
    ]
    if not ways:
        raise KinesicError("Up and forward are on one axis. Correct one of them.")
    turns = np.array([[cross(AXES[u], AXES[f]), AXES[u], AXES[f]] for u, f in ways])
    points = surface.scatter(_POINTS, np.random.default_rng(0)) @ surface.vertices
    logits = _look([points @ turn.T for turn in turns], [0.9] * len(ways), network)[1]
    best = int(np.argmax(logits + [_USUAL.get(way, 0) for way in ways]))
    return turns[best], float(logits[best])


def place_joints(surface: Surface, network: Parameters) -> Vectors:
    """Return the joints of an upright mesh (bones, 3). Only those of trunk and limbs are set."""
    random = np.random.default_rng(0)
    clouds = [surface.scatter(_POINTS, random) @ surface.vertices for _ in range(_LOOKS)]
    fills = np.linspace(0.84, 0.95, _LOOKS).tolist()
    placed = _look([*clouds, *(cloud * _MIRROR for cloud in clouds)], fills * 2, network)[0]
    twins = MIRROR[:BODY_BONES]
    body = (placed[:_LOOKS] + placed[_LOOKS:, twins] * _MIRROR).mean(axis=0) / 2
    points = np.vstack(clouds)
    joints = np.zeros((len(BONES), 3))
    joints[BODY] = _centred(body, points)
    return joints


def misfit(joints: Vectors, surface: Surface) -> str | None:
    """Say how a skeleton fails to be this mesh's, or return None if it fits."""
    points = surface.scatter(_POINTS, np.random.default_rng(0)) @ surface.vertices
    outline = KDTree(points[:, :2])
    for side, limb in product(SIDES, ("arm", "leg")):
        _, middle, end = joints[list(limb_bones(side, limb))]
        is_there = outline.query([middle[:2], end[:2]])[0].max() < 0.06
        # Seen from the front, an arm stands clear of the trunk and is nowhere near as deep as long.
        behind = points[outline.query_ball_point(middle[:2], 0.06), 2]
        if not is_there or (limb == "arm" and (abs(end[0]) < 0.15 or np.ptp(behind) > 1.0)):
            return f"it has no {side} {limb} where one should be"
    return "its head, trunk and legs are one plain post" if _is_post(joints, points) else None


def _is_post(joints: Vectors, points: Vectors) -> bool:
    """Return whether a mesh is as wide and as deep at the head as at the waist and the shins.

    In outline, a cross is a blocky figure with its legs together, so the network cannot tell.
    """
    head, waist, knee = joints[[BONE["head"], BONE["spine"], BONE["leftLowerLeg"]], 1]
    heights = (head + points[:, 1].max()) / 2, waist, 0.7 * knee
    sections = [points[np.abs(points[:, 1] - height) < 0.03, ::2] for height in heights]
    if not all(map(len, sections)):
        return False
    sizes = np.array([np.ptp(section, axis=0) for section in sections])
    return bool((sizes.min(axis=0) > 0.85 * sizes.max(axis=0)).all())


def _look(clouds: list[Vectors], fills: list[float], network: Parameters) -> tuple[Vectors, Floats]:
    frames = [framing(cloud, fill) for cloud, fill in zip(clouds, fills, strict=True)]
    pictures = [
        picture((c - centre) / half) for c, (centre, half) in zip(clouds, frames, strict=True)
    ]
    placed, logits = predict(np.array(pictures), network)
    return np.array(
        [p * half + centre for p, (centre, half) in zip(placed, frames, strict=True)]
    ), logits


def _centred(joints: Vectors, points: Vectors) -> Vectors:
    """Move elbows, wrists, knees and ankles to the middle of the limb's cross-section."""
    centred = joints.copy()
    for side, (upper, lower, end) in product(
        SIDES, (("UpperArm", "LowerArm", "Hand"), ("UpperLeg", "LowerLeg", "Foot"))
    ):
        for above, name in ((upper, lower), (lower, end)):
            if name == "Foot":
                continue
            joint = joints[BONE[side + name]]
            axis = unit(joint - joints[BONE[side + above]])
            frame = np.array(
                [first := unit(cross(axis, np.array([0, 0, 1.0]))), cross(axis, first)]
            )
            section = (points[np.abs((points - joint) @ axis) < 0.012] - joint) @ frame.T
            if (middle := _middle(section)) is not None:
                centred[BONE[side + name]] += middle @ frame
    return centred


def _middle(section: Floats) -> Floats | None:
    """Return the centre of the ring of points (n, 2) nearest to the origin, if it is a limb's."""
    # Thinning keeps the pairs few, however crowded the points.
    section = section[np.unique(np.rint(section / 0.003), axis=0, return_index=True)[1]]
    pairs = KDTree(section).query_pairs(0.012, output_type="ndarray")
    if not len(pairs):
        return None
    rings = connected_components(links(pairs, np.ones(len(pairs)), len(section)))[1]
    ring = section[rings == rings[length(section).argmin()]]
    middle, extent = (ring.min(axis=0) + ring.max(axis=0)) / 2, np.ptp(ring, axis=0)
    is_limb = 0.5 * extent.max() < extent.min() and extent.max() < 0.25 and length(middle) < 0.05
    return middle if is_limb else None
