"""What the figures are too small or too level to show: fingers, the face, and a level circle."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..motion import rotations as rot
from ..motion.arrays import FLAT, FORWARD, UP, Floats, Vectors, length, runs, unit
from ..motion.body.bones import BONE, OUTWARD, SIDES, Side, subtree
from ..motion.body.face import as_shapes
from ..motion.body.flesh import PLACES
from ..motion.body.hands import HAND, measure_hands
from ..motion.body.rig import Rig
from ..motion.clip import Clip
from .camera import Camera, looking
from .lettering import PAPER
from .pose import Pose
from .shading import draw_shells
from .strokes import draw_trails
from .trails import Trail

_SHAPED, _ALIKE = 0.28, 0.25
"""A hand matters if one of its numbers is this far from relaxed, and that far from the last."""
_STEADY = 0.6
"""Fingers hold a shape while none of their numbers changes by this much a second."""
_PALM_SIDE, _THUMB_SIDE = unit(np.array([(0.0, -1.0, 0.4), (0.0, -0.1, 1.0)]))
"""In a hand's space: from where fingers can be counted, and a pinch is seen as a ring."""
_OPPOSITION, _PINCH = HAND.index("thumb.opposition"), 0.7
_VEIL = 0.35
_ROUND = 1.7 * np.pi
"""A trail that turns by this much, as seen from above, is a level circle."""
_EXPRESSIVE, _ANOTHER = 0.2, 0.45
"""A face matters if one of its shapes is this far from rest, and that far from those shown."""
_NEARLY = 0.8
"""A column's time is taken for a face if it shows this share of what the best time would."""
_BLINK = 0.25
"""Seconds either way. Eyes that are shut for longer are not just blinking."""


class HandShape(NamedTuple):
    time: float
    side: Side
    pinches: bool


def hand_shapes(clip: Clip, times: Floats, most: int, *, others: bool) -> list[HandShape]:
    """Return when which hand has a new shape that is not relaxed: the `most` held longest.

    Each is at one of `times` if it is there then, or else left out unless `others` are wanted.
    """
    columns = {clip.frame_at(time): time for time in times.tolist()}
    found: list[tuple[int, HandShape]] = []
    for side, hand in zip(SIDES, np.split(measure_hands(clip.rotations), 2, axis=1), strict=True):
        last = np.zeros(hand.shape[1])
        for run in _held(hand, clip.fps) if others else ([frame] for frame in columns):
            within = [frame for frame in columns if frame in run] or run
            frame = within[(len(within) - 1) // 2]
            if np.abs(hand[frame]).max() > _SHAPED and np.abs(hand[frame] - last).max() > _ALIKE:
                last = hand[frame]
                time = columns.get(frame, float(clip.times[frame]))
                found.append((len(run), HandShape(time, side, last[_OPPOSITION] > _PINCH)))
    return sorted(shape for _, shape in sorted(found, key=lambda row: -row[0])[:most])


def _held(hand: Floats, fps: float) -> list[range]:
    """Return the runs of frames in which fingers hold still or turn back."""
    speed = np.abs(np.gradient(hand, axis=0)).max(axis=1) * fps
    steps = np.diff(hand, axis=0, prepend=hand[:1], append=hand[-1:])
    steady = (speed < _STEADY) | ((steps[:-1] * steps[1:]).sum(axis=1) < 0)
    return [range(*run) for run in runs(steady)]


def draw_hand(pose: Pose, side: Side, size: int, *, pinches: bool) -> Image.Image:
    """Draw a hand from its palm's side, with any slim prop in it, and as upright as it is."""
    wrist, body = BONE[side + "Hand"], pose.body
    knuckle, turn = pose.joints[BONE[side + "MiddleProximal"]], pose.rotations[wrist]
    eye = rot.rotate(turn, _THUMB_SIDE if pinches else _PALM_SIDE)
    fingers = rot.rotate(turn, OUTWARD[side])
    axes = looking(eye, UP if abs(eye[1]) < 0.8 else fingers)

    own = np.isin(body.bones, subtree(wrist))
    points = body.vertices[own] if own.any() else pose.joints[subtree(wrist)]
    palm = float(length(knuckle - pose.joints[wrist]))
    span = 1.25 * max(2 * palm, float(np.ptp(points @ axes, axis=0).max()))
    forearm = body.bones == BONE[side + "LowerArm"]
    own |= forearm & (length(body.vertices - pose.joints[wrist]) < span / 3)
    hand = body.only(own)
    slim = [prop for prop in pose.props if prop.veil == 1]
    held = [replace(p, veil=_VEIL) for p in slim if _is_near(p.vertices, knuckle, span / 2)]

    picture = Image.new("RGB", (size, size), PAPER)
    draw_shells(
        picture, [hand, *held], Camera(axes, _middle(points, axes), size / span, picture.size)
    )
    return picture


def face_times(clip: Clip, times: Floats, most: int, *, others: bool) -> list[float]:
    """Return when the face is least like its rest and like itself at the other times returned.

    Each is one of `times`, unless `others` are wanted and show more.
    """
    looks, blinking = _looks(clip)
    columns = {clip.frame_at(time): time for time in times.tolist()}
    worth = np.where(np.isin(np.arange(clip.frames), list(columns)), 1.0, _NEARLY * others)
    worth *= 1 - blinking / 2
    novelty, found = length(looks) * (looks.max(axis=1) > _EXPRESSIVE), []
    while len(found) < most and (novelty * worth).any():
        frame = int((novelty * worth).argmax())
        found.append(columns.get(frame, float(clip.times[frame])))
        # A face on its way to this one, or back from it, is the same face.
        way = unit(looks[frame])
        change = looks - (looks @ way).clip(0, length(looks[frame]))[:, None] * way
        novelty = np.minimum(novelty, length(change) * (np.abs(change).max(axis=1) > _ANOTHER))
    return sorted(found)


def _looks(clip: Clip) -> tuple[Floats, Floats]:
    """Return the face's shapes without its blinks (frames, shapes), and the blinks (frames,)."""
    shapes = {n: v for n, v in as_shapes(clip.poses.curves).items() if not n.startswith("eyeLook")}
    left, right = (shapes.pop(f"eyeBlink{s}", np.zeros(clip.frames)) for s in ("Left", "Right"))
    both, reach = np.minimum(left, right), round(_BLINK * clip.fps)
    held = np.lib.stride_tricks.sliding_window_view(np.pad(both, reach), 2 * reach + 1).min(axis=1)
    return np.column_stack([*shapes.values(), left - both, right - both, held]), both - held


def draw_face(pose: Pose, rig: Rig, size: int) -> Image.Image:
    """Draw the head alone, upright and from straight ahead."""
    head, body = BONE["head"], pose.body
    turn = pose.rotations[head]
    axes = looking(rot.rotate(turn, FORWARD), rot.rotate(turn, UP))
    ends = np.array([PLACES[name].offset(rig) for name in ("chin", "top_of_head")])
    middle = pose.joints[head] + rot.rotate(turn, 0.56 * ends[0] + 0.44 * ends[1])
    span = 1.2 * float(ends[1, 1] - ends[0, 1])
    face = body.only(np.isin(body.bones, subtree(BONE["neck"])))

    picture = Image.new("RGB", (size, size), PAPER)
    draw_shells(picture, [face], Camera(axes, middle @ axes[:, :2], size / span, picture.size))
    return picture


def level_circle(shown: Sequence[Pose]) -> tuple[int, Trail] | None:
    """Return the trail that goes furthest round a level circle, with the index of its pose."""
    found = [(index, trail) for index, pose in enumerate(shown) for trail in pose.trails]
    best = max(found, key=lambda row: _level_turn(row[1].points), default=None)
    return best if best and _level_turn(best[1].points) > _ROUND else None


def _level_turn(points: Vectors) -> float:
    """Return the radians that a path turns about the vertical, but for where it doubles back."""
    steps = np.diff(points, axis=0)
    level = length(steps * FLAT) > np.maximum(1.5 * np.abs(steps[:, 1]), 1e-3)
    headings = steps[:, 0] + 1j * steps[:, 2]
    turns = np.angle(headings[1:] * headings[:-1].conj())
    return abs(turns[level[1:] & level[:-1] & (np.abs(turns) < 1)].sum())


def draw_from_above(pose: Pose, trail: Trail, size: int) -> Image.Image:
    """Draw a trail and the shoulders, with +Z up the picture."""
    axes, picture = looking(UP, FORWARD), Image.new("RGB", (size, size), PAPER)
    points = np.concatenate([trail.points, pose.joints[[BONE[s + "UpperArm"] for s in SIDES]]])
    span = 1.45 * np.ptp(points[:, ::2], axis=0).max()
    camera = Camera(axes, _middle(points, axes), size / span, picture.size)
    draw_shells(picture, [pose.body, *pose.props], camera)
    draw_trails(picture, [trail], camera)
    return picture


def _is_near(vertices: Vectors, point: Vectors, reach: float) -> bool:
    return bool(length(point - point.clip(vertices.min(axis=0), vertices.max(axis=0))) < reach)


def _middle(points: Vectors, axes: Floats) -> Floats:
    seen = points @ axes[:, :2]
    return (seen.min(axis=0) + seen.max(axis=0)) / 2
