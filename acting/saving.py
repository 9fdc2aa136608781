"""`BodyState`: all of a stage that outlasts a save, and how to carry on from it."""

from dataclasses import dataclass
from math import inf

from ..motion import Clip
from ..motion.blending import follow_on, hold
from ..motion.clip import FPS
from ..motion.clip.span import Point
from .acts import Stance
from .blocking import Blocking
from .gaze import Focus
from .holds import Hold
from .moves import Move
from .offsets import standing
from .postures import Posture
from .styles import Temper
from .timeline import Timeline


@dataclass(frozen=True, eq=False)
class BodyState:
    posture: Posture
    rests_in: Clip
    """The pose of its base. Like all else here, it is in the scene's space."""
    playing: Clip
    """The last two frames that it showed."""
    temper: Temper
    holds: tuple[Move, ...]
    looks_at: Point | None
    """What its gaze is kept on, if not on its partner."""
    partner: Point | None
    """Where that is, if not simply ahead."""


def state_of(blocking: Blocking, playing: Clip, now: int) -> BodyState:
    """Return a body as it would stay if all stopped at a frame, up to which two are `playing`."""
    stage, plan = blocking.stage, blocking.plan
    stage.base.follow(plan.stances)
    stance, under = plan.stance_at(now), stage.base.track
    posture, frame = stance.posture, max(now, stance.end)
    if (act := stance.act) and now < stance.end:
        # No one stays half-way into a chair, so the nearer end counts. A walk stops where it is.
        if act.move.postures[0] is not posture and now < (act.start + act.end) / 2:
            posture, frame = act.move.postures[0], act.start
        elif act.move.postures[0] is posture:
            frame = now
    rests_in = hold(under.clip(frame - 1, frame, stage.rig), 1 / FPS)
    if posture is Posture.STANDING:
        rests_in = follow_on(rests_in, standing(stage.rig))
    focus = plan.foci.last
    return BodyState(
        posture,
        stage.base.footing.put(rests_in).with_spans(()),
        playing.with_spans(()),
        plan.tempers.at(now / FPS),
        tuple(h.move for h in plan.holds if h.end == inf and not h.move.draft.pose.props),
        focus.points[-1] if focus.points and focus != blocking.partner else None,
        next(reversed(blocking.partner.points), None),
    )


def resume(blocking: Blocking, state: BodyState, now: int) -> None:
    """Drop all that was planned, and go on at a frame as if a state had always been."""
    stage, plan, base = blocking.stage, blocking.plan, blocking.stage.base
    if not plan.own_legs:
        base.footing = base.footing_of(state.rests_in)
    from_the_scene = base.footing.undone.put
    plan.carries = []
    stage.start_again(now)
    plan.stances = [Stance(0, state.posture)]
    plan.holds = [Hold(move, -inf) for move in state.holds]
    plan.tempers = Timeline(state.temper)
    blocking.partner = Focus.on(state.partner)
    plan.foci = Timeline(Focus.on(state.looks_at or state.partner))
    base.start_again(plan.stances[0], from_the_scene(state.rests_in))
    stage.carry_on_from(from_the_scene(state.playing).poses, now)
    blocking.set_clock(now)
