"""A reach: the body bends, a hand takes hold or lets go, and both come back."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ...motion import Clip, Document, parse
from ...motion import rotations as rot
from ...motion.arrays import FLAT, FORWARD, LEFT, UP, Floats, Quats, Vectors, length, unit
from ...motion.body.bones import BONE, OUTWARD, SIDES, Side, limb_bones
from ...motion.body.flesh import PLACES
from ...motion.body.ik import shift_limb
from ...motion.body.rig import Rig
from ...motion.clip import FPS, frame_at
from ...motion.clip.goal import Effector, Goal
from ...motion.curves import rise
from ...motion.solver import meet_goals, solve
from ..footing import Footing, heading_of
from ..grips import (
    Grasp,
    Grip,
    finger_tracks,
    is_flat,
    levelled,
    needs_both_hands,
    outward,
    size_of,
    with_second_hand,
)
from ..making_do import CannotDo
from ..placed import HANDS_BACK, Look, Placed, with_arms_clear
from ..postures import Posture
from ..things import Thing
from .bending import Bends, best_bend, from_the_waist, on_foot, with_back_bent

_PITCHES = (0.08, 0.55, 0.75, 1.0, 1.4), (-34.0, -25.0, -8.0, 5.0, 45.0)
"""How far up the fingers point, at some shares of the shoulder's height."""
_INWARD, _OPEN, _IN_THE_FIST = 12.0, -0.65, 0.008
_OFF_THE_FLOOR = 0.05
_MISSED, _SPARES = 0.012, (0.0, 0.07)
_SHAKES, _PUMP = 1.25, 0.055
_LOW = 0.5
"""The height under which the hand comes down on a thing, and needs no way round."""


@dataclass(frozen=True, eq=False)
class Body:
    """One who is about to reach."""

    rig: Rig
    footing: Footing
    fixed: Clip | None = None
    """Its pose as seen from `footing`, if it can move only from the waist up."""
    posture: Posture = Posture.STANDING

    def bends(self, grasp: Grasp) -> Bends:
        side = None if grasp.both else grasp.side
        return from_the_waist(self.fixed, side) if self.fixed else on_foot(self.rig, side)


@dataclass(frozen=True, eq=False)
class Task:
    """What a reach is for. A handshake has a grasp of nothing."""

    kind: Literal["take", "leave", "shake"]
    grasp: Grasp
    middle: Vectors
    """Of the thing, in the scene."""
    turn: Quats | None = None
    """Of a thing that is taken."""
    grip: Grip | None = None
    """Of one that is left."""
    heading: float | None = None
    """The degrees in the scene at which the fingers head. By default, away from the shoulder."""
    waits: float = 0.06
    """The seconds for which the hand is there before it takes hold or lets go."""

    def aim(self, body: Body) -> tuple[Vectors, float]:
        """Return the thing's middle and the fingers' heading, as a body sees them."""
        middle, side = body.footing.seen(self.middle), self.grasp.side
        if self.heading is not None:
            return middle, self.heading - body.footing.facing
        if self.grasp.both:
            return middle, 0.0
        shoulder = body.rig.positions[BONE[side + "UpperArm"]] * LEFT - 0.2 * FORWARD
        return middle, heading_of(middle - shoulder) - _INWARD * outward(side)

    def palm(self, body: Body, side: Side) -> Vectors:
        middle, heading = self.aim(body)
        return middle + rot.rotate(rot.about(UP, np.radians(heading)), self.grasp.palm(side))

    def bend(self, body: Body, spare: float = 0.0) -> tuple[dict[str, float], float] | None:
        """Return how a body bends for it and at what cost, if it is within reach."""
        grasp, (middle, heading) = self.grasp, self.aim(body)
        if middle[2] < (-0.1 if body.fixed and not grasp.both else 0.1) * body.rig.scale:
            return None
        palm = self.palm(body, grasp.side)
        return best_bend(body.bends(grasp), grasp, palm, grasp.fingers(heading), body.rig, spare)


@dataclass(frozen=True, eq=False)
class Reach:
    move: Placed
    grip: Grip | None
    middle: Vectors
    turn: Quats
    """These two are the thing's at the stroke."""


def grasp_of(thing: Thing, side: Side, rig: Rig, heading: float | None = None) -> Grasp:
    """Return how a hand takes a thing, with its fingers at a heading in the scene, if known."""
    (width, height, depth), level = size_of(thing), thing.place[1]
    shoulder = rig.positions[BONE["leftUpperArm"], 1]
    pitch = float(np.interp(level / shoulder, *_PITCHES))
    if is_flat(thing):
        above = max((thing.size[1] / 2 if thing.size else 0) + 0.015, 0.028 - level)
        return Grasp(side, size_of(thing), (0, -above, 0.0), min(pitch, 0) / 2, from_above=True)
    both = needs_both_hands(size_of(thing), rig)
    askew = (
        np.radians(thing.facing - heading) if heading is not None else np.pi / 2 * (depth < width)
    )
    shares = np.abs([np.cos(askew) / width, np.sin(askew) / depth])
    across = float(0.5 / (shares.max() if both else np.hypot(*shares)))
    # A hand takes a tall thing at the easiest height that still leaves it steady.
    spare = 0.3 * height if height > 0.15 else 0.12 * height * bool(thing.size)
    up = float(np.clip(0.65 * shoulder - level, -spare / 2, spare))
    up = max(up, min(_OFF_THE_FLOOR * rig.scale - level, height / 2))
    ahead = 0.15 * (width + depth - 2 * across) if both else _IN_THE_FIST
    return Grasp(side, size_of(thing), (-outward(side) * across, -up, ahead), pitch, both)


def reach(name: str, body: Body, task: Task, base: Footing, *, others_full: bool) -> Reach:
    """Return a reach, solved, to play on a base that is itself at a footing in the scene."""
    # Where a wrist's limits or the body's own bulk leave the hand short, it bends farther.
    for spare in _SPARES:
        if (found := task.bend(body, spare)) and (
            done := _reach(body, task, found[0], others_full)
        ):
            solved = base.undone.put(done.move.solved)
            return replace(done, move=replace(done.move, name=name, solved=solved))
    raise CannotDo("it is out of reach")


def _reach(body: Body, task: Task, bend: dict[str, float], others_full: bool) -> Reach | None:
    grasp, rig = task.grasp, body.rig
    depth = max(bend.get("left_knee.flexion", 0) / 115, bend.get("pelvis.bend", 0) / 70)
    high = max(task.middle[1] / rig.positions[BONE["head"], 1] - 0.85, 0.0)
    arrives = 0.85 + 0.45 * depth + 0.6 * high
    stroke = frame_at(arrives + task.waits)
    leaves = stroke / FPS + (_SHAKES if task.kind == "shake" else 0.16)
    end = frame_at(leaves + 0.8 + 0.5 * depth + 0.6 * high) / FPS
    times = arrives, stroke / FPS, leaves, end
    document = _written(body, task, bend, times, others_full=others_full)
    clip = body.footing.put(_solved(document, body))

    grip, wanted = task.grip, body.footing.in_scene(task.palm(body, grasp.side))
    if task.turn is not None:
        grip = Grip.taken(grasp, clip, stroke, task.middle, task.turn)
    if grip:
        clip = _holding(clip, grip, task, times)
    middle, turn = (v[stroke] for v in grip.pose(clip)) if grip else (task.middle, rot.IDENTITY)
    palms = {s: PLACES[f"{s}_hand"].path(rig, clip.body[stroke : stroke + 1])[0] for s in SIDES}
    off = middle - task.middle if task.grip else palms[grasp.side] - wanted
    if length(off) > _MISSED * (2 if task.grip else 1):
        return None
    point = palms[grasp.side] if task.grip else wanted
    start, until = times[1] - 0.04, times[1] + 0.04 * (task.kind != "shake")
    move = Placed(
        task.kind,
        document,
        solved=replace(clip, goals=()),
        ends=body.footing if not body.fixed else None,
        stroke=stroke,
        between=(body.posture, body.posture),
        arms=frozenset(f"{side}_arm" for side in grasp.sides),
        touches=(
            Goal(Effector(f"{grasp.side}_hand"), tuple(point.tolist()), start=start, end=until),
        ),
        looks=(Look(tuple(task.middle.tolist()), -frame_at(1.3), stroke + 3),),
    )
    return Reach(move, grip, middle, turn)


def turned_back(move: Placed, frame: int) -> Placed:
    """Return a reach that thinks better of it at a frame, and goes back the way that it came."""
    slows, back = 7, max(frame, 2 * HANDS_BACK)
    slowing = frame + np.cumsum(np.linspace(1, 0, slows + 1)[1:])
    returning = slowing[-1] * rise(np.arange(1.0, back + 1), (back, 0))
    poses = move.solved.poses.at(np.concatenate([np.arange(frame + 1.0), slowing, returning]))
    looks = tuple(replace(look, end=min(look.end, frame)) for look in move.looks)
    solved = Clip.of("", poses, rig=move.solved.rig)
    return replace(move, solved=solved, stroke=frame, touches=(), looks=looks)


def _solved(document: Document, body: Body) -> Clip:
    draft = document.draft
    # A hand goes straight on from each of its goals to the next.
    pose = replace(draft.pose, goals=tuple(replace(g, leads_on=True) for g in draft.pose.goals))
    if not body.fixed:
        return with_arms_clear(solve(replace(draft, pose=pose), body.rig))
    rotations, root = with_back_bent(body.fixed, pose.rotations), body.fixed.root[[0] * pose.frames]
    return with_arms_clear(meet_goals(replace(pose, rig=body.rig, rotations=rotations, root=root)))


def _holding(clip: Clip, grip: Grip, task: Task, times: tuple[float, ...]) -> Clip:
    """Keep a thing upright while it is in the hand, and leave it just where it is wanted."""
    arrives, stroke, leaves, _ = times
    there = rise(clip.times, (arrives - 0.45, arrives)) * rise(clip.times, (leaves + 0.45, leaves))
    if task.kind == "take":
        held = rise(clip.times, (stroke, leaves + 0.1))
    else:
        held = np.maximum(clip.times < stroke, there)
    if not task.grasp.from_above:
        clip = levelled(clip, grip, held)
    elif task.grip:
        clip = levelled(clip, grip, there)
    if task.grip:
        off = task.middle - grip.pose(clip)[0][frame_at(stroke)]
        bones = limb_bones(grip.side, "arm")
        shifted = shift_limb(clip.rig, clip.rotations, clip.body, bones, there[:, None] * off)
        clip = replace(clip, rotations=shifted)
    return with_second_hand(clip, grip, held) if task.grasp.both else clip


def _written(
    body: Body, task: Task, bend: dict[str, float], times: tuple[float, ...], *, others_full: bool
) -> Document:
    arrives, stroke, leaves, end = times
    grasp, rig, values = task.grasp, body.rig, dict(bend)
    lean = bend.get("pelvis.bend", 0.0) + bend.get("spine.bend", 0.0)
    squat = float(rise(bend.get("left_knee.flexion", 0.0), (50.0, 100.0)))
    goals = [goal for side in grasp.sides for goal in _goals(body, task, side, times)]
    for side in SIDES if not body.fixed else ():
        # Arms hang by their weight, and outside the knees.
        values[f"{side}_shoulder.flexion"] = lean * (0.8 if side in grasp.sides else 0.25)
        values[f"{side}_shoulder.abduction"] = 4 + 24 * squat
        values[f"{side}_elbow.flexion"] = 0.25 * lean + 45 * squat * (side not in grasp.sides)
        if squat > 0.5 and side not in grasp.sides and not others_full:
            on_knee = {"target": f"{side}_knee", "offset": [0, 0.02, 0], "elbow": "out"}
            goals.append({"part": f"{side}_hand", "start": arrives - 0.2, "end": leaves} | on_knee)
    tracks = [
        {"channel": name, "keys": [[0.05, 0], [arrives, value], [leaves, value], [end - 0.05, 0]]}
        for name, value in values.items()
    ]
    curl, closes = grasp.curl(rig), stroke + 0.12 * (task.kind == "shake")
    fingers = {
        "take": [(0.1, 0.0), (arrives - 0.22, _OPEN), (closes, curl)],
        "leave": [(stroke - 0.03, curl), (leaves + 0.06, _OPEN), (end - 0.1, 0.0)],
        "shake": [
            *((0.1, 0.0), (arrives - 0.15, _OPEN), (closes, 0.25)),
            *((leaves - 0.1, 0.25), (leaves + 0.12, _OPEN), (end - 0.1, 0.0)),
        ],
    }[task.kind]
    tracks += [track for side in grasp.sides for track in finger_tracks(side, fingers)]
    if task.kind != "shake":
        goals += grasp.carrying_goals(rig, *((end, end) if task.kind == "take" else (0.0, 0.0)))
    return parse({"duration": end, "tracks": tracks, "goals": goals}, "anatomical")


def _goals(body: Body, task: Task, side: Side, times: tuple[float, ...]) -> list[dict[str, Any]]:
    """Return one hand's goals: over the edge of what the thing stands on, at it, and away."""
    arrives, stroke, leaves, _ = times
    grasp, scale, palm = task.grasp, body.rig.scale, task.palm(body, side)
    fingers = grasp.fingers(task.aim(body)[1])

    def goal(point: Floats, start: float, end: float) -> dict[str, Any]:
        turned = {"palm": "down" if grasp.from_above else "in", "aim": fingers.round(4).tolist()}
        timed = {"start": round(start, 3), "end": round(end, 3)}
        return {"part": f"{side}_hand", "point": point.round(4).tolist()} | turned | timed

    if task.kind == "shake":
        pump = {"shape": "line", "by": [0, -_PUMP / scale, 0], "times": 3}
        return [goal(palm, stroke, leaves) | {"path": pump}]
    there = goal(palm, arrives, leaves)
    if palm[1] < _LOW * body.rig.stride and grasp.both:
        # A load goes round the knees.
        over = palm + (0.3 * UP + 0.03 * FORWARD) * scale
        return [there, goal(over, *[leaves + 0.5 if task.kind == "take" else arrives - 0.5] * 2)]
    if palm[1] < _LOW * body.rig.stride:
        return [there]
    back = -unit(fingers * FLAT) * min(0.13 * scale, max(palm[2] - 0.3 * scale, 0.03))
    empty = palm + 1.3 * back + (0.06 * UP + 0.03 * OUTWARD[side]) * scale
    full = palm + 0.7 * back + 0.045 * scale * UP
    before, after = (empty, full) if task.kind == "take" else (full, empty)
    return [goal(before, *[arrives - 0.3] * 2), there, goal(after, *[leaves + 0.32] * 2)]
