"""From a plan to its frames: every layer, from the bottom up.

The frames are a function of the plan and the frame's number alone. So a line comes out the same
in whatever pieces it is rendered.
"""

from collections.abc import Callable, Iterator

import numpy as np

from ..motion import Clip
from ..motion.arrays import Floats
from ..motion.blending import PARTS
from ..motion.body.bones import FEET, SIDES
from ..motion.clip import FPS
from ..motion.clip.goal import Point
from ..motion.curves import rise
from . import attention, gaze, life
from .acts import Act, Stance
from .base import Base
from .gestures import clear_of_body, gesture_layers, with_goals_met
from .holds import hold_layers
from .legs import KNEES_OUT, on_its_feet
from .mixer import COLUMN, Layer, Underlay, mix, total_cover
from .moves import Move
from .plan import Plan
from .postures import Posture
from .pulses import CONTROL, columns, ease, play
from .talk.forms import as_offsets
from .talk.hands import arm_pulses, with_loose_wrists

_LEGS, _TRUNK, _HEAD = columns("pelvis", "root", "hip", "knee"), columns("spine"), columns("head")
_ARMS = {
    side: [i for name, i in CONTROL.items() if name.startswith(side) and i not in _LEGS]
    for side in SIDES
}
_COVERS = [CONTROL[f"{side}_arm.cover"] for side in SIDES]
_ARM_PARTS = [COLUMN[f"{side}_arm"] for side in SIDES]
_EYES = [CONTROL["eyes.turn"], CONTROL["eyes.bend"]]
_HELD_UP = 1.7
"""How much more an arm drifts when it is held up than when it hangs."""
_HUSHED = 0.8
"""How much of the unasked movement of head and trunk stops, so that a gesture can be read."""


def perform(base: Clip, first: int, plan: Plan, source: Base) -> Clip:
    """Return a stretch of a base, from frame `first`, with all of a plan's layers over it."""
    polish = source.polish
    frames = first + np.arange(base.frames, dtype=float)
    times = frames / FPS
    gestures = gesture_layers(base, first, plan, polish)
    standing = _share(plan, frames, lambda stance: stance.posture is Posture.STANDING, still=True)
    at_ease = _share(plan, frames, lambda s: s.posture in (Posture.STANDING, Posture.SEATED))

    talk = play(list(arm_pulses(plan.strokes(times), base.rig)), times)
    unasked = _unasked(base, times, plan, talk, standing) + np.outer(at_ease, KNEES_OUT)
    cover = np.zeros((base.frames, len(PARTS)))
    cover[:, _ARM_PARTS] = talk[:, _COVERS]
    under = Underlay(as_offsets(with_loose_wrists(unasked, FPS)), cover)

    layers = [*_holds(base, frames, plan, cover, standing, polish), *gestures]
    clip = mix(base, [layer for _, layer in layers], [under])
    # A gesture may lift a heel.
    stepping = [
        layer
        for _, layer in gestures
        if np.ptp(layer.clip.body.positions[:, FEET], axis=0).max() > 0.005
    ]
    clip = on_its_feet(clip, mix(base, stepping), plan.seed, at_ease, standing)
    clip = with_goals_met(clip, base, layers, cover)
    clip = clear_of_body(clip, [layer for _, layer in layers])
    return gaze.with_eyes(clip, base, times, plan.foci, unasked[:, _EYES], _glances(plan, frames))


def _unasked(base: Clip, times: Floats, plan: Plan, talk: Floats, standing: Floats) -> Floats:
    """Return the controls of life, talk and gaze, each as far as the base leaves room for it."""
    seed, tempers, frames = plan.seed, plan.tempers, times * FPS
    pulses = [
        *attention.attend(seed, plan.attention, tempers, times),
        *life.fidgets(seed, times),
        *(pulse for phrase in plan.phrases_near(times) for pulse in phrase.pulses),
        *(pulse for stroke in plan.strokes(times) for pulse in stroke.body),
    ]
    values = play(pulses, times)
    sway = life.sway(seed, times, attention.stir(plan.attention, tempers, times))
    values += sway
    acts = [act for act in plan.acts if act.start < frames[-1] + FPS and act.end > frames[0] - FPS]
    values[:, _TRUNK + _HEAD + _EYES] *= 1 - _HUSHED * _during(acts, frames)[:, None]

    trunk, limbs = life.bearing(seed, tempers, times)
    values += trunk + gaze.turned_to(plan.foci, base, times)
    values += standing[:, None] * (
        limbs + play(list(life.shifts_of_weight(seed, tempers, times)), times)
    )
    upright = _share(
        plan, frames, lambda stance: stance.posture is not Posture.LYING, still=True, walks=True
    )
    values[:, _LEGS] *= standing[:, None]
    values[:, _TRUNK + _HEAD] *= 0.12 + 0.88 * upright[:, None]
    values[:, _HEAD] *= 1 - _during([act for act in acts if act.move.aims_head], frames)[:, None]

    bend, lean = (
        values[:, [CONTROL[f"{j}.{way}"] for j in ("pelvis", "spine")]].sum(axis=1)
        for way in ("bend", "side_bend")
    )
    for side, outward, covered in zip(SIDES, (1, -1), talk[:, _COVERS].T, strict=True):
        # Arms hang by their weight, however the chest leans.
        values[:, CONTROL[f"{side}_shoulder.flexion"]] += 0.8 * bend * standing
        values[:, CONTROL[f"{side}_shoulder.abduction"]] += 0.8 * outward * lean * standing
        posed = [i for i in _ARMS[side] if i not in columns("clavicle")]
        values[:, posed] += (_HELD_UP * sway[:, posed] - values[:, posed]) * covered[:, None]
    return values + talk


def _during(acts: list[Act], frames: Floats) -> Floats:
    """Return how far any of some acts is under way in each frame."""
    idle = np.ones(len(frames))
    for act in acts:
        idle *= 1 - ease((frames - act.start) / 12 + 0.25) * ease((act.end - frames) / 18 + 0.3)
    return 1 - idle


def _share(
    plan: Plan,
    frames: Floats,
    suits: Callable[[Stance], bool],
    *,
    still: bool = False,
    walks: bool = False,
) -> Floats:
    """Return how far the body is in a stance that suits, in each frame.

    With `still`, the move into a stance does not count, unless it `walks` and is a walk.
    """
    share, before = np.ones(len(frames)), 1.0
    for stance in plan.stances:
        suited = float(suits(stance))
        if stance.act is None:
            share += suited - before
        elif still and not (walks and stance.act.is_walk):
            share += suited * ease((frames - stance.end + 6) / 36) - before * ease(
                (frames - stance.start + 6) / 18
            )
        else:
            share += (suited - before) * ease((frames - stance.start) / (stance.end - stance.start))
        before = suited
    return np.clip(share, 0.0, 1.0)


def _holds(
    base: Clip,
    frames: Floats,
    plan: Plan,
    talking: Floats,
    standing: Floats,
    polish: bool,
) -> Iterator[tuple[Move, Layer]]:
    """Yield the poses that were asked for, and under them the way in which the arms rest."""
    holds, rests = plan.holds_near(frames), plan.rests_near(frames)
    acts = [act for act in plan.acts if act.start < frames[-1] + FPS and act.end > frames[0] - FPS]
    taken = {
        part: _during([a for a in acts if part in a.move.leads or a.needs_whole_body], frames)
        for part in (PARTS if holds or rests else ())
    }
    layers = []
    for hold in holds:
        own = list(hold_layers(hold, hold.presence(frames), taken, base.rig, polish))
        layers += own
        yield from ((hold.move, layer) for layer in own)
    busy = 1 - (1 - talking) * (1 - np.minimum(total_cover(layers, len(frames)), 1.0))
    taken = {part: 1 - (1 - share) * (1 - busy[:, COLUMN[part]]) for part, share in taken.items()}
    for rest in rests:
        for layer in hold_layers(rest, rest.presence(frames) * standing, taken, base.rig, polish):
            yield rest.move, layer


def _glances(plan: Plan, frames: Floats) -> Iterator[tuple[Point, Floats]]:
    for act in plan.gestures:
        if act.move.aim:
            leaves = min(act.start + act.move.phases.retraction, act.end)
            yield act.move.aim, rise(frames - act.start, (1, 4)) * rise(frames - leaves, (3, 0))
