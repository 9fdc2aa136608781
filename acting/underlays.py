"""What lies between the base and the gestures: life, talk and gaze, and the user's own loops."""

from collections.abc import Iterator

import numpy as np

from ..motion.arrays import Floats
from ..motion.blending import PARTS
from ..motion.body.bones import SIDES
from ..motion.body.rig import Rig
from ..motion.clip import FPS
from . import attention, gaze, life, offsets, shares
from .attention import Attention
from .base import Base, own_loop
from .mixer import COLUMN, Underlay, looped
from .placed import Placed
from .plan import Plan
from .pulses import CONTROL, Pulse, columns, controls, on_both_sides, play
from .talk.forms import ARM, on_arm, room_to_hang
from .talk.hands import arm_pulses, with_loose_wrists

_LEGS, _HEAD = columns("pelvis", "root", "hip", "knee"), columns("head")
_TRUNK_AND_HEAD, _HUSHABLE = columns("spine", "head"), columns("spine", "head", "eyes")
_COVERS, _FLEXION, _ELBOW = map(on_both_sides, ("arm.cover", "shoulder.flexion", "elbow.flexion"))
_ARMS = np.array([COLUMN[f"{side}_arm"] for side in SIDES])
_OF_ARM = np.array([on_arm(side, np.ones(len(ARM))) for side in SIDES])
_HUSHED, _OVER_A_LOOP, _LYING = 0.2, 0.4, 0.12
"""What is left of the unasked movement under a gesture, over the user's own loop, and lying."""
_HELD_UP = 1.7
"""How much more an arm drifts when it is held up than when it hangs."""
_HANGING = 0.8 * sum(
    np.outer(controls({f"pelvis.{lean}": 1, f"spine.{lean}": 1}), controls(swing))
    for lean, swing in {
        "bend": {"shoulder.flexion": 1},
        "side_bend": {"left_shoulder.abduction": 1, "right_shoulder.abduction": -1},
    }.items()
)
"""From the chest's lean to as much of it as hanging arms make up for, by their weight."""
_OVER_THE_LAP, _OFF_THE_LAP = 82.0, 18.0
"""Degrees of the forearm, up from hanging."""
_ON_AN_ERRAND, _TURNS = 0.8, (16, 24)
"""How much a body leaves its partner to look where it goes; how many frames early, and over."""
_LOOP_FADE_SECONDS = 0.8


def own_loops(plan: Plan, base: Base, frames: Floats) -> Iterator[Underlay]:
    """Yield the user's own talk and listening, each for as long as the character does that."""
    spans = plan.attention.shares(frames / FPS, _LOOP_FADE_SECONDS)
    for state in (Attention.TALKING, Attention.LISTENING):
        doing = [share for what, share in spans if what is state]
        if doing and (loop := own_loop(base.library, state, base.rig)):
            weight = np.sum(doing, axis=0) * shares.upright(plan.stances, frames)
            weights = np.outer(weight, np.ones(len(PARTS)))
            # The legs go along only if they have no motion of their own.
            legs = shares.standing_still(plan.stances, frames) * (base.idle is None)
            weights[:, COLUMN["legs"]] *= legs
            yield looped(loop, frames, weights)


def pulses_near(plan: Plan, times: Floats, detailed: bool) -> list[Pulse]:
    """Return the small movements of attention, of life and of the head and the trunk in talk."""
    return [
        *attention.attend(plan.seed, plan.attention, plan.tempers, times),
        *(attention.saccades(plan.seed, times) if detailed else ()),
        *life.fidgets(plan.seed, times),
        *(pulse for phrase in plan.phrases_near(times) for pulse in phrase.pulses),
    ]


def unasked(
    plan: Plan,
    pulses: list[Pulse],
    rig: Rig,
    frames: Floats,
    watching: Floats,
    loops: Floats,
    standing: Floats,
    detailed: bool,
) -> Floats:
    """Return the controls of life, talk and gaze: (frames, controls).

    `watching` is what `gaze.turned_to` gives, `loops` is how far the user's own motion plays, and
    `standing` how far the legs are free.
    """
    seed, tempers, times = plan.seed, plan.tempers, frames / FPS
    strokes, acts = plan.strokes(times), [a for a in plan.acts_near(frames) if not a.move.is_a_face]
    stir = attention.stir(plan.attention, tempers, times) * (1 - (1 - _OVER_A_LOOP) * loops)
    sway = life.sway(seed, times, stir)
    values = play([*pulses, *(pulse for stroke in strokes for pulse in stroke.body)], times) + sway
    if acts:
        # A gesture is read against a body that is otherwise quiet.
        values[:, _HUSHABLE] *= 1 - (1 - _HUSHED) * shares.during(acts, frames)[:, None]
    if of_the_head := [act for act in acts if "head" in act.move.leads]:
        values[:, _HEAD] *= 1 - shares.during(of_the_head, frames, round(FPS / 2))[:, None]

    trunk, limbs = life.bearing(seed, tempers, times)
    limbs += play(life.shifts_of_weight(seed, tempers, times), times) + room_to_hang(rig)
    values += trunk + (standing * (1 - loops))[:, None] * limbs
    if errands := [act for act in acts if isinstance(act.move, Placed)]:
        watching = watching * (1 - _ON_AN_ERRAND * shares.during(errands, frames, *_TURNS))[:, None]
    values[:, gaze.TURNING] += watching
    seated = None
    if standing.min() < 1 or not plan.own_legs:
        if (sitting := shares.sitting_still(plan.stances, frames)).any():
            values += (seated := sitting)[:, None] * play(life.shifts_in_a_seat(seed, times), times)
        values[:, _LEGS] *= standing[:, None] * plan.own_legs
        upright = shares.upright(plan.stances, frames)[:, None]
        values[:, _TRUNK_AND_HEAD] *= _LYING + (1 - _LYING) * upright
    if aiming := [act for act in acts if act.move.aims_head]:
        values[:, _HEAD] *= 1 - shares.during(aiming, frames)[:, None]

    values = _hanging(values, standing)
    if talk := arm_pulses(strokes, times, rig if detailed else None):
        values = _talking(values, play(talk, times), sway, seated)
    return with_loose_wrists(values, FPS) if detailed else values


def _hanging(values: Floats, standing: Floats) -> Floats:
    """Let the arms hang by their weight."""
    return values + standing[:, None] * (values @ _HANGING)


def _talking(values: Floats, talk: Floats, sway: Floats, seated: Floats | None) -> Floats:
    """Give the arms to their strokes, as far as those cover them."""
    covers = talk[:, _COVERS]
    values = values + (_HELD_UP * sway - values) * (covers @ _OF_ARM) + talk
    if seated is not None:
        # A seated hand stays above the lap, and is lifted off it and onto it.
        over = _OVER_THE_LAP + 1.6 * values[:, CONTROL["spine.bend"], None]
        low = covers * over - talk[:, _FLEXION] - talk[:, _ELBOW]
        lift = 4 * covers * (np.logaddexp(0.0, low / 4) + _OFF_THE_LAP * (1 - covers))
        values[:, _ELBOW] += seated[:, None] * lift
    return values


def as_underlay(values: Floats) -> Underlay:
    """Return controls as the mixer takes them. They add, but for arms that talk."""
    cover = np.zeros((len(values), len(PARTS)))
    cover[:, _ARMS] = values[:, _COVERS]
    return Underlay(offsets.of_controls(values), cover)
