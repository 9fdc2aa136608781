"""Saying what kind of hand a mesh has, and placing its wrist and its fingers' joints."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ...motion.arrays import (
    Floats,
    Mask,
    Vectors,
    across,
    cross,
    distances_along,
    dot,
    interpolated,
    length,
    unit,
)
from ...motion.body.bones import BONE, BONES, SIDES, limb_bones
from ...motion.rigs.fingers import JOINTS
from ..skeleton import BODY
from ..surface import Surface
from .digits import Digit, HandSurface, cut_hand, find_digits

_COUNTED = {3: "three fingers", 4: "four fingers", 5: "five fingers"}
_FINGER = 0.46
"""The longest finger's share of the hand's length, from its knuckle."""
_FINGER_JOINTS, _THUMB_JOINTS = np.array([1, 0.6, 0.29]), np.array([1, 0.66, 0.29])
"""How far each joint is from the tip, as shares of the digit's length."""
_BALL = np.array([0.27, 0.2, 0.1])
"""The thumb's first joint from the wrist, in palm lengths: outward, thumbward and palmward."""
_ASTRAY = 0.1
"""If a wrist was placed this many metres out, its elbow was too."""


class Hands(NamedTuple):
    joints: Vectors
    """(bones, 3): the body's, with those of the hands."""
    present: Mask
    kinds: dict[str, str]
    """For each side: "five fingers", "four fingers", "three fingers", "mitten" or "stump"; or
    "unclear" if it has digits that are not laid out as a thumb and a row of fingers."""

    @property
    def are_swapped(self) -> bool:
        """Whether each is the other side's, so that the body faces backward.

        A thumb lies toward the palm, which tells a left hand from a right however it is turned.
        """
        if not set(self.kinds.values()) <= set(_COUNTED.values()) or not self.kinds:
            return False
        names = ("Hand", "IndexProximal", "MiddleProximal", "ThumbDistal")
        points = self.joints[[[BONE[side + name] for side in SIDES] for name in names]]
        index, middle, thumb = points[1:] - points[0]
        return bool((dot(unit(thumb), unit(cross(middle, index))) * (1, -1) < -0.15).all())


def place_hands(
    surface: Surface, body: Vectors, present: Mask = BODY, fixed: Collection[str] = ()
) -> Hands:
    """Add fingers to a body's joints (bones, 3), and refine its wrists. `fixed` joints stay."""
    joints, present, kinds = body.copy(), present.copy(), {}
    for side in SIDES:
        arm, is_free = list(limb_bones(side, "arm")), side + "Hand" not in fixed
        shoulder, elbow, wrist = body[arm]
        guesses = _guesses(surface, shoulder, elbow, wrist) if is_free else [(elbow, wrist)]
        for guess in guesses:
            hand = cut_hand(surface, *guess)
            kind, digits = _examine(hand) if hand else ("stump", [])
            kinds.setdefault(side, kind)
            if hand and len(digits) >= (5 if kinds[side] == "unclear" else 3):
                kinds[side] = kind
                break
        else:
            continue
        if is_free:
            joints[arm[2]] = _wrist(hand, digits)
            if length(joints[arm[2]] - wrist) > _ASTRAY:
                joints[arm[1]] = (shoulder + joints[arm[2]]) / 2
        wrist = joints[arm[2]]
        for (finger, names), places in zip(JOINTS.items(), _joints(digits, wrist), strict=False):
            bones = [BONE[side + finger + name] for name in names]
            joints[bones], present[bones] = places, True
    return Hands(np.where(np.isin(BONES, list(fixed))[:, None], body, joints), present, kinds)


def describe_hands(kinds: Mapping[str, str]) -> str:
    said = f"Left hand: {kinds['left']}; right hand: {kinds['right']}"
    if set(kinds.values()) <= set(_COUNTED.values()):
        return f"{said}."
    return f"{said}. A hand without fingers moves as one piece; --joints can give it some."


def _guesses(
    surface: Surface, shoulder: Vectors, elbow: Vectors, wrist: Vectors
) -> Iterator[tuple[Vectors, Vectors]]:
    """Yield elbows and wrists: as placed, and then a usual and a small hand from the arm's end."""
    yield elbow, wrist
    spokes, axis = surface.vertices - shoulder, unit(wrist - shoulder)
    along = spokes @ axis
    ahead = (length(across(spokes, axis)) < 0.3 * along) & (along < 2.2 * length(wrist - shoulder))
    if ahead.any():
        reach = spokes[ahead][along[ahead].argmax()]
        for size in (0.19, 0.11):
            yield shoulder, shoulder + reach - size * unit(reach)


def _examine(hand: HandSurface) -> tuple[str, list[Digit]]:
    """Return the kind of hand, and its digits from the thumb if it has fingers."""
    found = find_digits(hand)
    digits = _in_order(found[:5], hand.wrist)
    if found and len(digits) < 5:
        found = max(found, again := find_digits(hand.from_its_back()), key=len)
        digits = max(digits, _in_order(again[:5], hand.wrist), key=len)
        # With a digit left out, the others would get wrong names.
        digits = digits if len(digits) >= min(len(found), 5) else []
    if digits or len(found) > 2:
        return _COUNTED.get(len(digits), "unclear"), digits
    points, levels, _ = hand.samples
    low, high = np.quantile(levels, (0.7, 0.8))
    girdle = across(points[(levels >= low) & (levels <= high)], hand.axis)
    depth, width = np.linalg.eigvalsh(np.cov(girdle.T))[1:]
    # A mitten has a thumb, or is flat.
    has_thumb = any(digit.radius > 0.03 * hand.size for digit in found)
    return "mitten" if has_thumb or depth < 0.5 * width else "stump", []


def _in_order(digits: list[Digit], wrist: Vectors) -> list[Digit]:
    """Return the thumb and then the row of fingers from it, or nothing if they are not so."""
    if len(digits) < 3:
        return []
    roots, tips = (np.array([digit.line[end] for digit in digits]) for end in (-1, 0))
    outward = unit(roots.mean(axis=0) - wrist)
    heights = (roots + tips - 2 * wrist) @ outward / 2
    thumb, reach = int(heights.argmin()), length(tips - wrist).max()
    others = np.delete(np.arange(len(digits)), thumb)
    row = np.linalg.svd(across(roots[others] - roots[others].mean(axis=0), outward))[2][0]
    row *= np.sign(row @ (roots[others].mean(axis=0) - (roots + tips)[thumb] / 2))
    others = others[np.argsort(roots[others] @ row)]

    ways, steps = unit(tips - roots)[others], np.diff(roots[others], axis=0) @ row
    radii = np.array([digits[other].radius for other in others])
    starts, setback = length(roots - wrist), (heights[others[0]] - heights[thumb]) / reach
    # With the thumb missed, the little finger would pass for it, and the hand be the wrong way up.
    is_set_back = setback > 0.17 and np.median(starts[others]) - starts[thumb] > 0.1 * reach
    is_set_back |= len(digits) == 5 and setback > 0.1
    is_row = steps.min() > radii.min() and steps.max() < min(1.8 * steps.min(), 0.4 * reach)
    are_alike = radii.max() < 2 * radii.min() and (ways @ unit(ways.sum(axis=0))).min() > 0.6
    are_alike &= digits[thumb].radius < 2 * radii.max()
    spans = np.array([digits[other].span for other in others])
    are_whole = spans.max() > 0.2 * reach and spans.min() > 0.42 * spans.max()
    is_hand = is_set_back and is_row and are_alike and are_whole
    return [digits[n] for n in (thumb, *others)] if is_hand else []


def _lengths(fingers: list[Digit]) -> Floats:
    """Return each one's length from its knuckle, which lies behind a web but within a segment."""
    behind = -0.7 if _are_jointed(fingers) else 1.1
    return np.array([finger.span + behind * finger.radius for finger in fingers])


def _are_jointed(fingers: list[Digit]) -> bool:
    return 2 * sum(finger.is_jointed for finger in fingers) > len(fingers)


def _wrist(hand: HandSurface, digits: list[Digit]) -> Vectors:
    """Return the middle one of three guesses: as placed, by the fingers' length, and the neck.

    Each can be far out: on an odd body, on stubby fingers, or under a cuff.
    """
    fingers = digits[1:]
    roots = np.array([finger.line[-1] for finger in fingers])
    front, span = roots.mean(axis=0), np.mean([finger.span for finger in fingers])
    back = unit(hand.wrist - 0.15 * hand.size * hand.axis - front)
    row = unit(across(roots[-1] - roots[0], back))
    frame = np.array([back, row, cross(back, row)])
    edges = ((hand.surface.vertices - front) @ frame.T)[hand.surface.sides]
    by_fingers = _lengths(fingers).mean() * (2.15 if _are_jointed(fingers) else 2.35) - span
    stations = np.linspace(0.5, 1.5, 41) * by_fingers
    widths = np.array([np.ptp(_section(edges, at)[:, 0]) or np.inf for at in stations])
    by_neck = stations[np.argmax(widths <= 1.12 * widths.min())]
    at = float(np.median([(hand.wrist - front) @ back, by_fingers, by_neck]))
    ring = _section(edges, at)
    return front + np.append(at, (ring.min(axis=0) + ring.max(axis=0)) / 2) @ frame


def _section(edges: Vectors, at: float) -> Floats:
    """Return the y and z at which edges (n, 2, 3) pass x = `at`: (m, 2). If none does, zeros."""
    start, end = edges[(edges[:, 0, 0] < at) != (edges[:, 1, 0] < at)].swapaxes(0, 1)
    points = start + (end - start) * (at - start[:, :1]) / (end - start)[:, :1]
    return points[:, 1:] if len(points) else np.zeros((1, 2))


def _joints(digits: list[Digit], wrist: Vectors) -> list[Vectors]:
    """Return each digit's three joints, from the innermost."""
    thumb, *fingers = digits
    lengths = _lengths(fingers)
    wholes = np.array([finger.span + length(finger.line[-1] - wrist) for finger in fingers])
    # Knuckles lie in an arc, however far each finger is free.
    arc = np.median(wholes - lengths) + np.array([-0.08, 0.01]) * wholes.max()
    lengths = wholes - (wholes - lengths).clip(*arc)
    lengths *= np.sqrt(_FINGER * wholes.max() / lengths.max())
    chains = []
    for finger, size in zip(fingers, lengths, strict=True):
        line = finger.line
        onward = unit(unit(line[-2] - line[-4]) + unit(wrist - line[-1]))
        chains.append(_along(np.vstack([line, line[-1] + size * onward]), size * _FINGER_JOINTS))

    knuckles = np.array([chain[0] for chain in chains])
    palm = knuckles.mean(axis=0) - wrist
    thumbward = unit(across(knuckles[0] - knuckles[-1], unit(palm)))
    normal = cross(unit(palm), thumbward)
    palmward = normal * np.clip(dot(unit(thumb.line[1] - wrist), normal) * 4, -1, 1)
    ball = wrist + _BALL @ [palm, length(palm) * thumbward, length(palm) * palmward]
    clear = length(thumb.line - thumb.line[0]) < 0.7 * length(ball - thumb.line[0])
    line = np.vstack([thumb.line[clear], ball])
    return [_along(line, length(np.diff(line, axis=0)).sum() * _THUMB_JOINTS), *chains]


def _along(line: Vectors, distances: Floats) -> Vectors:
    """Return the points that are so far along a line of points."""
    return interpolated(distances, distances_along(line), line)
