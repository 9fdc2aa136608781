"""Using the joints' network: which way a mesh stands, whether it is a humanoid, and its joints."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np
from scipy.spatial import KDTree

from ...motion.arrays import FORWARD, Floats, Vectors, cross, length, unit
from ...motion.body.bones import BODY_BONES, BONE, BONES, PARENTS, SIDES, limb_bones
from ...motion.errors import KinesicError
from ...motion.rigs.overrides import AXES
from ..graphs import clusters, quick_tree
from ..parameters import Parameters
from ..skeleton import BODY, MIRROR
from ..surface import Surface
from .network import framing, picture, predict, turned

_POINTS, _LOOKS = 11_000, 6
USUAL_WAYS = {("+y", "+z"): 2.0, ("+z", "-y"): 1.0, ("+y", "-z"): 0.5}
"""The up and forward with which files usually stand, and what is added to the logit of each."""
_MIRROR = np.array([-1.0, 1.0, 1.0])


def turn_of(up: str, forward: str) -> Floats:
    """Return the left, up and forward (3, 3) of a character that stands along two of `AXES`."""
    return np.array([cross(AXES[up], AXES[forward]), AXES[up], AXES[forward]])


def ways_to_stand(ups: Iterable[str], forwards: Iterable[str]) -> list[tuple[str, str]]:
    """Return each pair of an up and a forward, such as "+z" and "-y", that lie on two axes."""
    ways = [(up, forward) for up, forward in product(ups, forwards) if up[1] != forward[1]]
    if not ways:
        raise KinesicError("Up and forward are on one axis. Correct one of them.")
    return ways


def find_turn(
    surface: Surface, network: Parameters, up: str | None = None, forward: str | None = None
) -> tuple[Floats, float]:
    """Return the character's left, up and forward (3, 3), and the logit that it is a humanoid.

    `up` and `forward` are keys of `AXES`; what is not given is found.
    """
    ways = ways_to_stand([up] if up else AXES, [forward] if forward else AXES)
    turns = np.array([turn_of(*way) for way in ways])
    points = surface.points(_POINTS)
    # The eight ways that face along one axis all see the same picture, turned or reversed.
    firsts = {way[1][1]: turn for way, turn in zip(ways, turns, strict=True)}
    drawn = {axis: _drawn((turn @ points.T).T)[0] for axis, turn in firsts.items()}
    pictures = [
        turned(drawn[axis], turn @ firsts[axis].T)
        for (_, (_, axis)), turn in zip(ways, turns, strict=True)
    ]
    logits = predict(np.array(pictures), network)[1]
    best = int(np.argmax(logits + [USUAL_WAYS.get(way, 0) for way in ways]))
    return turns[best], float(logits[best])


def humanoid_logits(surfaces: Sequence[Surface], turn: Floats, network: Parameters) -> Floats:
    """Return the logit that each mesh is a humanoid whose left, up and forward are `turn`."""
    pictures = [_drawn((turn @ surface.points(_POINTS).T).T)[0] for surface in surfaces]
    return predict(np.array(pictures), network)[1] if pictures else np.zeros(0)


def place_joints(surface: Surface, network: Parameters) -> Vectors:
    """Return the joints of an upright mesh (bones, 3). Only those of trunk and limbs are set."""
    random = np.random.default_rng(0)
    points = np.vstack([surface.scatter(_POINTS, random) @ surface.vertices for _ in range(_LOOKS)])
    # Sums over many points are several times as fast with each coordinate in one run.
    points = np.asfortranarray(points)
    fills = np.linspace(0.84, 0.95, _LOOKS).tolist()
    pictures, centres, halves = zip(*map(_drawn, np.split(points, _LOOKS), fills), strict=True)
    mirrored = [turned(each, np.diag(_MIRROR)) for each in pictures]
    placed = predict(np.array([*pictures, *mirrored]), network)[0]
    placed = (placed[:_LOOKS] + placed[_LOOKS:, MIRROR[:BODY_BONES]] * _MIRROR) / 2
    body = np.mean([p * h + c for p, h, c in zip(placed, halves, centres, strict=True)], axis=0)
    joints = np.zeros((len(BONES), 3))
    joints[BODY] = _centred(body, points)
    return joints


def misfit(joints: Vectors, surface: Surface) -> str | None:
    """Say how a skeleton fails to be this mesh's, or return None if it fits."""
    points = surface.points(_POINTS)
    outline = quick_tree(points[:, :2])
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


def _drawn(points: Vectors, fill: float = 0.9) -> tuple[Floats, Vectors, float]:
    """Return a picture of points, with its centre and its half-width."""
    centre, half = framing(points, fill)
    return picture((points - centre) / half), centre, half


def _centred(joints: Vectors, points: Vectors) -> Vectors:
    """Move elbows, wrists and knees to the middle of the limb's cross-section."""
    centred = joints.copy()
    for bone in (BONE[side + name] for side in SIDES for name in ("LowerArm", "Hand", "LowerLeg")):
        joint = joints[bone]
        axis = unit(joint - joints[PARENTS[bone]])
        frame = np.array([first := unit(cross(axis, FORWARD)), cross(axis, first)])
        near = np.flatnonzero(np.abs(points @ axis - joint @ axis) < 0.012)
        if (middle := _middle((points[near] - joint) @ frame.T)) is not None:
            centred[bone] += middle @ frame
    return centred


def _middle(section: Floats) -> Floats | None:
    """Return the centre of the ring of points (n, 2) nearest to the origin, if it is a limb's."""
    # Thinning keeps the pairs few, however crowded the points.
    section = section[np.unique(np.rint(section / 0.003) @ (2**24, 1), return_index=True)[1]]
    pairs = KDTree(section).query_pairs(0.012, output_type="ndarray")
    if not len(pairs):
        return None
    rings = clusters(pairs, len(section))
    ring = section[rings == rings[length(section).argmin()]]
    middle, extent = (ring.min(axis=0) + ring.max(axis=0)) / 2, np.ptp(ring, axis=0)
    is_limb = 0.5 * extent.max() < extent.min() and extent.max() < 0.25 and length(middle) < 0.05
    return middle if is_limb else None
