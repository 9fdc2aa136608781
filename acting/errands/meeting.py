"""Two who hand something over or shake hands: where they stand, and when their hands meet."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from ...motion import rotations as rot
from ...motion.arrays import FLAT, FORWARD, UP, Vectors, length
from ...motion.body.bones import BONE, Side
from ...motion.clip import frame_at
from ..directions import PLAYER
from ..footing import Footing, heading_of, wrapped
from ..grips import Carry, Grasp, arm_length, outward, size_of
from ..making_do import CannotDo
from ..placed import Look, Placed
from ..postures import Posture
from ..things import Thing
from .agenda import Agenda, Job
from .fetching import TOO_LATE, check_portable, hands_for, leave, take
from .ground import Ground
from .legwork import AROUND, best_trip, on_the_spot, stand, travel
from .reaching import Body, Reach, Task, grasp_of

_REACH, _PAST_THE_KNEES = 0.84, 0.1
"""The share of an arm's length at which hands meet, and the metres more for one who sits."""
_FARTHER = (0.0, 0.2, 0.4, 0.6)
_IN_FRONT, _NEAR_ENOUGH, _PLAYER_REACHES = 65.0, (-0.08, 0.2), 0.9
_OFFERS, _WAITS_FOR_THE_PLAYER = 0.3, 0.6
_CROSSING, _PALM = 14.0, 0.011
"""The degrees by which shaking hands point across, and the metres from a palm to between them."""

_Tasks: TypeAlias = Callable[[Agenda, Vectors, float], Task]
"""What one of the two must do, if their hands meet at a point and it faces some way to that."""


@dataclass(frozen=True, eq=False)
class _Meeting:
    middle: Vectors
    headings: dict[Agenda, float]
    faces: dict[Agenda, Vectors]
    """What each sees of the other."""


def hand_over(job: Job, giver: Agenda | None, taker: Agenda | None, now: int) -> None:
    """Have a thing go from one to the other. None is the player."""
    name, owner = str(job.errand.thing), job.owner
    carry = next(c for c in giver.held if c.name == name) if giver else None
    given = owner.things.get(name) or Thing((0, 1, 0), carry.grip.size if carry else None)
    thing, side = replace(given, size=carry.grip.size if carry else size_of(given)), "right"
    if taker:
        check_portable(thing, taker.rig)
        # The same hand of each is on opposite sides of the thing.
        free = hands_for(taker, job, thing)
        side = carry.grip.side if carry and carry.grip.side in free else free[0]

    def task_of(agenda: Agenda, middle: Vectors, heading: float) -> Task:
        if carry and agenda is giver:
            waits = _OFFERS if taker else _WAITS_FOR_THE_PLAYER
            return Task("leave", carry.grasp, middle, None, carry.grip, heading, waits)
        grasp = _taking(replace(thing, place=tuple(middle.tolist())), side, agenda, carry)
        turn, waits = rot.about(UP, np.radians(heading)), 0.1 if giver else _WAITS_FOR_THE_PLAYER
        return Task("take", grasp, middle, turn, None, heading, waits)

    other = taker if giver is owner else giver
    meeting = _come_together(job, other, task_of, thing.size[1] / 2 if thing.size else 0.0, now)
    reaches = dict[Agenda, Reach]()
    for agenda in filter(None, (giver, taker)):
        task = task_of(agenda, meeting.middle, meeting.headings[agenda])
        if giver in reaches:
            task = replace(task, middle=reaches[giver].middle, turn=reaches[giver].turn)
        verb = "give" if agenda is giver else "take"
        reaches[agenda] = agenda.reach(f"{verb} {name}", agenda.body(), task)
    frame = _at_one_time(job, {a: done.move for a, done in reaches.items()}, meeting, now)
    if giver and carry:
        leave(giver, job, carry, reaches[giver], frame, giver.name_of(taker) if taker else PLAYER)
    if taker:
        take(taker, job, reaches[taker], frame)


def shake_hands(job: Job, other: Agenda | None, now: int) -> None:
    both = [job.owner, *filter(None, [other])]
    free = [side for side in job.owner.free_hands() if all(side in a.free_hands() for a in both)]
    if not free:
        raise CannotDo("there is no free hand for it")
    side: Side = "right" if "right" in free else "left"

    def task_of(_: Agenda, middle: Vectors, heading: float) -> Task:
        grasp = Grasp(side, (0.0, 0.0, 0.0), (-outward(side) * _PALM, 0.0, 0.0), -8.0)
        return Task("shake", grasp, middle, heading=heading - _CROSSING * outward(side))

    meeting = _come_together(job, other, task_of, 0.0, now)
    tasks = {agenda: task_of(agenda, meeting.middle, meeting.headings[agenda]) for agenda in both}
    moves = {a: replace(a.reach("handshake", a.body(), t).move, looks=()) for a, t in tasks.items()}
    job.settled = _at_one_time(job, moves, meeting, now) - TOO_LATE


def _taking(thing: Thing, side: Side, taker: Agenda, carry: Carry | None) -> Grasp:
    """Return a grasp that keeps clear of the giver's hand, if that is on the same side."""
    grasp = grasp_of(thing, side, taker.rig)
    left, up, ahead = grasp.to_middle
    if carry and grasp.both:
        across = float(np.copysign(carry.grasp.to_middle[0], left))
        return replace(grasp, to_middle=(across, up, ahead))
    in_the_way = carry and (carry.grasp.from_above or carry.grip.side != side)
    return replace(grasp, to_middle=(left, up, ahead + 0.035)) if in_the_way else grasp


def _at_one_time(job: Job, moves: dict[Agenda, Placed], meeting: _Meeting, now: int) -> int:
    """Play some reaches so that their strokes are on one frame, and return that."""
    frame = max(agenda.free_at(job, now, move) + move.stroke for agenda, move in moves.items())
    for agenda, move in moves.items():
        eyes = Look(tuple(meeting.faces[agenda].tolist()), -frame_at(1.5), move.phases.end - 10)
        glances = [
            replace(look, start=move.stroke - frame_at(0.65), end=move.stroke - 3)
            for look in move.looks
        ]
        agenda.add(job, replace(move, looks=(eyes, *glances)), frame - move.stroke, now)
    return frame


def _come_together(
    job: Job, other: Agenda | None, task_of: _Tasks, half_height: float, now: int
) -> _Meeting:
    """Bring the owner of a job and another, or the player, within reach and face to face."""
    owner = job.owner
    mover, waiter = (other, owner) if other and not owner.own_legs else (owner, other)
    for agenda in filter(None, (mover, waiter)):
        if agenda.posture not in (Posture.STANDING, Posture.SEATED):
            stand(agenda, job, now)
    body, waiting = mover.body(), waiter and waiter.body()
    if waiter and waiting:
        if not waiter.own_legs and waiter is not owner:
            owner.require(job, owner.name_of(waiter), now)
        face, apart = waiting.footing.place + waiter.eye_height() * UP, _half(waiting)
    else:
        ahead = body.footing.in_scene(2 * _half(body) * FORWARD + mover.eye_height() * UP)
        player = owner.require(job, PLAYER, now) if owner.find(PLAYER, now) else None
        face, apart = np.array(player.place) if player else ahead, _half(body)
    ground, solids = mover.ground(now), Ground(t for t in mover.things.values() if t.use == "avoid")

    def meeting_at(body: Body) -> _Meeting | None:
        """Return how they would meet, if the one who moves were there and both could reach."""
        here, gap = body.footing.place, length((face - body.footing.place) * FLAT)
        bodies = {mover: _turned(body, face)}
        share = _half(body) / (_half(body) + apart)
        if waiter and waiting:
            bodies[waiter] = _turned(waiting, here)
        else:
            share = max(
                min(share, _half(body) / max(gap, 1e-6)), 1 - _PLAYER_REACHES / max(gap, 1e-6)
            )
        middle = here + (face - here) * FLAT * share + _height(list(bodies.values())) * UP
        middle[1] = max(middle[1], solids.top_under(middle) + half_height + 0.08)
        headings = {a: heading_of(middle - b.footing.place) for a, b in bodies.items()}
        for agenda, each in bodies.items():
            askew = abs(wrapped(headings[agenda] - each.footing.facing))
            if askew > _IN_FRONT or not task_of(agenda, middle, headings[agenda]).bend(each):
                return None
        faces = {mover: face} | ({waiter: here + mover.eye_height() * UP} if waiter else {})
        return _Meeting(middle, headings, faces)

    beyond = length((face - body.footing.place) * FLAT) - _half(body) - apart
    is_near = _NEAR_ENOUGH[0] < beyond < _NEAR_ENOUGH[1] or (body.fixed and beyond > -0.3)
    if not (is_near and not job.errand.route and meeting_at(body)):
        if not mover.own_legs:
            raise CannotDo("they are out of reach")
        body = Body(mover.rig, stand(mover, job, now))
        spots = list(_spots(body, face, _half(body) + apart, solids, meeting_at))
        if not spots:
            raise CannotDo("their hands cannot meet")
        trip = best_trip(body.footing, spots, ground, job.errand.route)
        travel(mover, job, trip, now, tuple(face.tolist()))
    elif not body.fixed:
        travel(mover, job, on_the_spot(body.footing, body.footing.toward(face).facing), now)
    body = mover.body()
    if waiter and waiting and not waiting.fixed:
        turn = on_the_spot(waiting.footing, waiting.footing.toward(body.footing.place).facing)
        travel(waiter, job, turn, now, by=mover.free_at(job, now) - frame_at(0.3))
    if not (meeting := meeting_at(body)):
        raise CannotDo("their hands cannot meet")
    return meeting


def _spots(
    body: Body,
    face: Vectors,
    apart: float,
    solids: Ground,
    meeting_at: Callable[[Body], _Meeting | None],
) -> Iterator[tuple[Footing, float]]:
    """Yield where one could stand to meet another: near, or farther with something between."""
    bearings = np.radians(heading_of(body.footing.place - face) + AROUND)
    for way in rot.rotate(rot.about(UP, bearings), FORWARD):
        places = face * FLAT + (apart + np.array(_FARTHER))[:, None] * way
        is_open = (solids.room(places) > 0.2) & ~solids.hides(face, places)
        for index in np.flatnonzero(is_open)[:1]:
            spot = Footing.at(places[index], 0.0).toward(face)
            if meeting_at(Body(body.rig, spot)):
                yield spot, 3 * _FARTHER[index]


def _turned(body: Body, toward: Vectors) -> Body:
    return body if body.fixed else replace(body, footing=body.footing.toward(toward))


def _half(body: Body) -> float:
    """Return how far in front of a body hands meet most easily."""
    is_seated = body.posture is Posture.SEATED
    return _REACH * arm_length(body.rig) + (0.03 + _PAST_THE_KNEES * is_seated) * body.rig.scale


def _height(bodies: list[Body]) -> float:
    """Return a height between their elbows, which the shorter need not stretch up to."""
    arm = BONE["rightUpperArm"]
    shoulders = [
        (b.fixed.body.positions[0] if b.fixed else b.rig.positions)[arm, 1] for b in bodies
    ]
    elbows = [s - 0.44 * arm_length(b.rig) for s, b in zip(shoulders, bodies, strict=True)]
    return float(min(np.mean(elbows), min(shoulders) + 0.1))
