"""The layer of things: arms that reach or carry, and a head that looks at what they do.

A reach plays just as it was solved, whatever is said meanwhile. So a grab can be announced long
before its frames are final.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..motion import Clip
from ..motion import rotations as rot
from ..motion.arrays import UP, Floats, Mask, length, runs
from ..motion.blending import PARTS
from ..motion.body.bones import BODY_BONES, BONE, SIDES, Side, limb_bones
from ..motion.body.flesh import PLACES
from ..motion.body.joints import FROM_T_POSE, JOINTS
from ..motion.body.limits import clamp
from ..motion.clip import FPS, frame_at
from ..motion.clip.span import Point, Span
from ..motion.curves import rise
from . import shares
from .grips import Carry, carrying, levelled, with_second_hand
from .mixer import COLUMN, Layer
from .moves import Move
from .offsets import standing
from .placed import HANDS_BACK, Placed
from .plan import Plan
from .pulses import ease

_CHEST, _NECK = BONE["upperChest"], list(JOINTS["head"].bones)
_TURNS_HEAD, _INTENT = frame_at(0.65), 0.9
_NECK_RANGE, _LEFT_TO_THE_EYES = ((-38.0, -58.0), (40.0, 58.0)), (16.0, 6.0)
"""Degrees down and left."""
_BEHIND = (140.0, 90.0)
_SWINGS, _OVER_THE_LAP = 0.22, np.radians(14.0)
"""What a carrying arm keeps of its swing, and how much more its elbow bends in a seat."""
_RAISED = (0.05, 0.3)
"""The metres above the hips over which a gesture such as drinking takes over what is carried."""
_ALREADY = 3
"""Frames. A thing that is put straight into a hand is there on both sides of the seam."""


def looks(plan: Plan, frames: Floats) -> Iterator[tuple[Point, Floats, Floats]]:
    """Yield each point that an errand looks at, with its weight for the head and for the eyes."""
    for start, move in _placed(plan):
        for look in move.looks:
            since, left = frames - start - look.start, start + look.end - frames
            if since[-1] > 0 and left[0] > -_TURNS_HEAD:
                head = ease(since / _TURNS_HEAD) * ease(left / _TURNS_HEAD + 1)
                yield look.point, head, rise(since, (0, 3)) * rise(left, (-3, 0))


def on_an_errand(plan: Plan, frames: Floats) -> Mask:
    busy = np.zeros(len(frames), bool)
    for start, move in _placed(plan):
        busy |= (start <= frames) & (frames <= start + move.phases.end)
    return busy


def arms_full(plan: Plan, frames: Floats) -> dict[str, Floats]:
    """Return how far each arm that carries anything has no room for a pose."""
    full = dict[str, Floats]()
    for carry in plan.carries:
        share = rise(frames - carry.start, (-FPS, 0)) * rise(frames - carry.end, (FPS, 0))
        for arm in (f"{side}_arm" for side in carry.grasp.sides):
            full[arm] = np.maximum(full.get(arm, 0.0), share)
    return full


def with_trunk_at_work(clip: Clip, plan: Plan, frames: Floats) -> Clip:
    for start, move, weights in _reaches(plan, frames):
        clip = _toward(clip, _played(move, frames - start), PARTS["trunk"], weights)
    for point, weights, _ in looks(plan, frames):
        aimed = shares.during([act for act in plan.acts_near(frames) if act.move.aim], frames)
        clip = _looking(clip, point, _INTENT * weights * (1 - aimed))
    return clip


def with_arms_at_work(
    clip: Clip, base: Clip, plan: Plan, frames: Floats, layers: Sequence[tuple[Move, Layer]]
) -> Clip:
    """Give the arms to what they carry and reach for. What else they were to hold is dropped."""
    busy, touches = {side: np.zeros(len(frames), bool) for side in SIDES}, list[Span]()
    for carry in plan.carries:
        held = (carry.start - _ALREADY <= frames) & (frames <= carry.end)
        if held.any():
            carried = _carried(clip, base, carry, 1 - shares.on_foot(plan.stances, frames))
            for side in carry.grasp.sides:
                arm, used = PARTS[f"{side}_arm"], _in_use(clip, side, layers)
                fingers = np.arange(len(arm)) >= BODY_BONES
                clip = _toward(clip, carried, arm & ~fingers, held * (1 - used))
                clip = _toward(clip, carried, arm & fingers, held * 1.0)
                busy[side] |= held
    for start, move, weights in _reaches(plan, frames):
        for arm in move.arms:
            clip = _toward(clip, _played(move, frames - start), PARTS[arm], weights)
        for side in (side for side in SIDES if f"{side}_arm" in move.arms):
            busy[side] |= weights > 0
        delayed = (goal.delayed((start - frames[0]) / FPS) for goal in move.touches)
        touches += [piece for goal in delayed for piece in goal.within(0.0, clip.duration)]
    if not any(mask.any() for mask in busy.values()):
        return clip
    return clip.with_spans([*(p for span in clip.spans for p in _if_free(span, busy)), *touches])


def is_for_a_cup(move: Move) -> bool:
    """Say whether a gesture is one to make with whatever the hand holds, as drinking is."""
    return any(prop.shape == "cup" and not prop.both for prop in move.draft.pose.props)


def _placed(plan: Plan) -> Iterator[tuple[int, Placed]]:
    for stance in plan.stances:
        if stance.act and isinstance(stance.act.move, Placed):
            yield stance.start, stance.act.move


def _reaches(plan: Plan, frames: Floats) -> Iterator[tuple[int, Placed, Floats]]:
    for start, move in _placed(plan):
        end = start + move.phases.end
        if move.arms and start < frames[-1] and end > frames[0]:
            weights = ease((frames - start) / HANDS_BACK) * ease((end - frames) / HANDS_BACK)
            yield start, move, weights


def _played(move: Placed, frames: Floats) -> Floats:
    return move.solved.rotations[np.clip(frames, 0, move.phases.end).astype(int)]


def _toward(clip: Clip, wanted: Floats, bones: Mask, weights: Floats) -> Clip:
    rotations = clip.rotations.copy()
    rotations[:, bones] = rot.slerp(rotations[:, bones], wanted[:, bones], weights[:, None])
    return replace(clip, rotations=rotations)


def _looking(clip: Clip, point: Point, weights: Floats) -> Clip:
    world = clip.body
    way = np.array(point) - PLACES["eyes"].path(clip.rig, world)
    way = rot.rotate(rot.inverse(world.rotations[:, _CHEST]), way)
    down, left = np.arctan2(-way[:, 1], length(way[:, ::2])), np.arctan2(way[:, 0], way[:, 2])
    angles = np.degrees(np.stack([down, left], axis=1))
    weights = weights * rise(np.abs(angles[:, 1]), _BEHIND)
    angles = np.clip(angles - _LEFT_TO_THE_EYES * np.tanh(angles / 35.0), *_NECK_RANGE)
    spread = np.insert(angles, 1, 0.0, axis=1)[:, None] * np.array(JOINTS["head"].shares)[:, None]
    rotations = clip.rotations.copy()
    neck = FROM_T_POSE.only(_NECK).join(spread)
    rotations[:, _NECK] = rot.slerp(rotations[:, _NECK], neck, weights[:, None])
    return replace(clip, rotations=rotations)


def _carried(clip: Clip, base: Clip, carry: Carry, seated: Floats) -> Floats:
    """Return a clip's rotations with arms that carry, and stay level however the trunk leans."""
    grasp, rest = carry.grasp, standing(clip.rig)
    pose, rotations = carrying(grasp, clip.rig).rotations[0], clip.rotations.copy()
    chest = clip.body.rotations[:, _CHEST]
    lean = rot.arc(
        rot.rotate(chest, rot.rotate(rot.inverse(rest.body.rotations[0, _CHEST]), UP)), UP
    )
    for side in grasp.sides:
        arm, (upper, lower, _) = PARTS[f"{side}_arm"], limb_bones(side, "arm")
        rotations[:, arm] = pose[arm]
        swing = rot.multiply(base.rotations[:, upper], rot.inverse(rest.rotations[0, upper]))
        swing = rot.slerp(rot.IDENTITY, swing, np.full(len(swing), _SWINGS * (not grasp.both)))
        shoulder = rot.multiply(chest, pose[BONE[side + "Shoulder"]])
        upright = rot.multiply(rot.inverse(shoulder), rot.multiply(lean, shoulder))
        turned = rot.multiply(upright, rot.multiply(swing, pose[upper]))
        bent = rot.about(FROM_T_POSE.axes[lower, 0], _OVER_THE_LAP * seated)
        limb = np.stack([turned, rot.multiply(bent, pose[lower])], axis=1)
        rotations[:, [upper, lower]] = clamp(limb, [upper, lower])
    clip, wholly = replace(clip, rotations=rotations), np.ones(clip.frames)
    clip = clip if grasp.from_above else levelled(clip, carry.grip, wholly)
    return (with_second_hand(clip, carry.grip, wholly) if grasp.both else clip).rotations


def _in_use(clip: Clip, side: Side, layers: Sequence[tuple[Move, Layer]]) -> Floats:
    """Return how far a gesture has a carrying arm."""
    used, arm = np.zeros(clip.frames), f"{side}_arm"
    for move, layer in layers:
        if arm in move.leads and is_for_a_cup(move):
            frames, own = layer.overlap(clip.frames)
            solo = layer.clip.body.positions[own]
            height = (solo[:, BONE[side + "Hand"], 1] - solo[:, 0, 1]) / layer.clip.rig.scale
            used[frames] += layer.cover[own, COLUMN[arm]] * rise(height, _RAISED)
    return np.minimum(used, 1.0)


def _if_free(span: Span, busy: dict[str, Mask]) -> Sequence[Span]:
    taken = next((mask for side, mask in busy.items() if span.chain == f"{side}_arm"), None)
    if taken is None or not taken.any():
        return [span]
    return [p for a, b in runs(~taken) for p in span.within(a / FPS, (b - 1) / FPS)]
