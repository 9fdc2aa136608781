"""`Move`: a gesture that is ready to be played, and what it asks of the body."""

import json
import logging
import re
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self
from weakref import WeakValueDictionary

import numpy as np

from ..motion import Clip, Document, KinesicError, parse
from ..motion import rotations as rot
from ..motion.blending import PARTS
from ..motion.body.bones import BODY_BONES, BONES, SIDES
from ..motion.body.flesh import PLACES
from ..motion.body.joints import JOINT_OF
from ..motion.body.posing import STANDING
from ..motion.body.rig import STANDARD_RIG, Rig
from ..motion.clip import FPS
from ..motion.clip.draft import Draft
from ..motion.clip.span import Point
from ..motion.lazy import cached_property
from ..motion.library import Library, UnknownGesture, edits
from ..motion.library.compose import perform_plan, plan, plan_expectations
from ..motion.library.folders import ROLES
from ..motion.library.gesture import UnusableGesture
from ..motion.library.traits import leading_parts, moves_legs
from .phases import AT_REST, Phases
from .postures import Posture, posture_of
from .solving import drafted, solved

LONGEST_MOVE = 12.0
ARMS = frozenset(f"{side}_arm" for side in SIDES)

_TRAVELS = 0.05
"""A written path that is longer than these metres needs the legs."""
_A_STEP = 0.8
_MORE_THAN_A_SWING = np.radians(60.0)
"""An arm whose joints turn less than this in all is only going along."""
_FROM_START_TO_END = re.compile(
    r"(?:always|never) \w*(?:hand|palm)s?\b(?!.* near )|head\S* returns|.*face\.mouth_open"
)
"""What cannot hold of a hand that comes straight from talk, a head that goes back to it, or a mouth
that speaks."""
_BODY = np.arange(len(BONES)) < BODY_BONES


@dataclass(frozen=True, eq=False)
class Move:
    """Everything but `clip` is quick to find, so a move can be announced before it is solved."""

    name: str
    document: Document
    expect: tuple[str, ...] = ()
    aim: Point | None = None
    """The place in the scene that its goals follow, if it points or looks at a thing."""
    side: str | None = None
    """The hand that is to point, if one was asked for."""

    @property
    def draft(self) -> Draft:
        return drafted(self.document).draft

    @cached_property
    def needs_legs(self) -> bool:
        """Whether it is played on the whole body, and not as a layer."""
        draft = self.draft
        travels = any(
            axis is not None and np.ptp(axis) > _TRAVELS
            for axis in (draft.left, draft.forward, draft.lift)
        )
        steps = draft.steps or any(goal.effector.kind == "foot" for goal in draft.pose.goals)
        return travels or bool(steps or draft.pose.supports) or moves_legs(draft.pose)

    @cached_property
    def travels(self) -> bool:
        """Whether it takes the body more than a step from where it was."""
        root = solved(self.document, STANDARD_RIG, polish=True).root
        return bool(np.hypot(*(root[-1] - root[0])[::2]) > _A_STEP)

    @cached_property
    def postures(self) -> tuple[Posture, Posture]:
        """The postures in which a move of the legs starts and ends."""
        pose = self.draft.pose
        return posture_of(pose, 0), posture_of(pose, -1)

    @cached_property
    def leads(self) -> frozenset[str]:
        """The parts that it must have to itself. In the others it only adds to what goes on."""
        pose = self.draft.pose
        turned = rot.angle_between(
            pose.rotations, pose.rotations[0] if self.needs_legs else STANDING
        )
        most = {part: (turned @ (bones & _BODY)).max() for part, bones in PARTS.items()}
        limbs = {arm for arm in leading_parts(pose) & ARMS if most[arm] > _MORE_THAN_A_SWING}
        limbs |= ARMS if self.joins_arms else {s.chain for s in pose.spans} & ARMS
        limbs |= {"legs"} if self.needs_legs else set()
        by_trunk = most["trunk"] > most["head"] and not self.aim
        return frozenset(limbs or {"trunk" if by_trunk else "head"})

    @cached_property
    def is_a_face(self) -> bool:
        """Whether it is an expression, beside which the body hardly moves."""
        pose = self.draft.pose
        turned = rot.angle_between(pose.rotations, STANDING)[:, :BODY_BONES].max()
        return bool(pose.poses.curves and not pose.spans and turned < AT_REST)

    @cached_property
    def joins_arms(self) -> bool:
        """Whether one arm touches the other, so that neither makes sense alone."""
        return any(prop.both for prop in self.draft.pose.props) or any(
            {goal.effector.chain, JOINT_OF[PLACES[goal.place].bone].chain} == ARMS
            and JOINT_OF[PLACES[goal.place].bone].kind != "clavicle"
            for goal in self.draft.pose.goals
            if goal.place
        )

    @cached_property
    def expect_in_a_line(self) -> tuple[str, ...]:
        """Its expectations, but for those that talk breaks before, beside or after it."""
        free = [] if self.needs_legs else ["hips", "foot", "feet"]
        free += [] if self.needs_legs or self.leads >= ARMS else ["hands"]
        free += [arm.replace("arm", "hand") for arm in ARMS - self.leads if not self.needs_legs]
        idle = re.compile(rf"(?:always |never )?(?:{'|'.join(free)})\b(?!.* near )")
        # A performance has no furniture of its own.
        kept = [e for e in self.expect if not (_FROM_START_TO_END.match(e) or " rests on " in e)]
        return tuple(line for line in kept if not (free and idle.match(line)))

    @cached_property
    def aims_head(self) -> bool:
        return any(goal.effector.kind == "head" for goal in self.draft.pose.goals)

    @cached_property
    def phases(self) -> Phases:
        if self.is_a_face:
            return Phases.of_face(self.draft.pose)
        return Phases.of(self.draft.pose, self.leads, from_rest=not self.needs_legs)

    @cached_property
    def is_slow(self) -> bool:
        """Whether it takes long to solve, as it does with a prop or a support."""
        return bool(self.draft.pose.props or self.draft.pose.supports)

    def with_document(self, twin: Document) -> Self:
        """Return it with another document of the same motion, and all that is known of it."""
        move = copy(self)
        # This is first asked for as frames are made, and each twin would be drafted just for it.
        vars(move).update(document=twin, aims_head=self.aims_head)
        return move

    def clip(self, rig: Rig, polish: bool) -> Clip:
        """Return the move as it plays alone on a rig, at the origin, with all of its phases."""
        return _in_phases(self.document, self.phases, rig, polish)


# Enough for those that are playing at one time. Each gathers about 0.5 MB of what mixing works out.
@lru_cache(maxsize=128)
def _in_phases(document: Document, phases: Phases, rig: Rig, polish: bool) -> Clip:
    clip, (before, after) = solved(document, rig, polish), phases.added
    frames = np.clip(np.arange(-before, clip.frames + after), 0, clip.frames - 1)
    spans = [span.delayed(before / FPS) for span in clip.spans]
    timed = replace(clip, duration=phases.end / FPS).with_spans(spans)
    return timed.with_poses(clip.poses[frames]) if before or after else timed


@lru_cache(maxsize=512)
def at_tempo(move: Move, tempo: float) -> Move:
    """Return a gesture as quick as a mood makes it. Steps and aims stay the same."""
    if move.needs_legs or move.aim or tempo == 1:
        return move
    clip = edits.retimed(move.document.data, tempo)
    return replace(move, document=parse(clip, "anatomical"), expect=())


_IN_USE = WeakValueDictionary[tuple[str, tuple[str, ...]], Move]()
"""However it is worded, a gesture is one move, and so is solved once."""


@lru_cache(maxsize=512)
def library_move(request: str, library: Library) -> Move | None:
    """Return the library's gesture for a request, if it has just that one."""
    try:
        steps = plan(request, library)
        # In a scene, to point or walk straight ahead would be wrong for "at the door".
        if any(choice.target for step in steps for choice in step):
            return None
        document = perform_plan(steps)
    except UnusableGesture as error:
        if request in ROLES:
            raise
        logging.getLogger(__name__).warning("%s", error)
        return None
    except KinesicError:
        return None
    ours = all(choice.gesture.built_in for step in steps for choice in step)
    if not document.valid or (ours and document.data["duration"] > LONGEST_MOVE):
        return None
    move = Move(drafted(document).draft.pose.name, document, tuple(plan_expectations(steps)))
    return _IN_USE.setdefault((json.dumps(document.data), move.expect), move) if ours else move


def required_move(request: str, library: Library) -> Move:
    """As `library_move`, for a gesture that an actor cannot do without."""
    if move := library_move(request, library):
        return move
    raise UnknownGesture(f'The gesture "{request}" must last under {LONGEST_MOVE:g} s. Shorten it.')
