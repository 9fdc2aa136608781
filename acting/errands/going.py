"""The errands of the legs: going to something, facing it, and sitting on it."""

from dataclasses import replace

import numpy as np

from ...motion import rotations as rot
from ...motion.arrays import FLAT, FORWARD, LEFT, UP, length, unit
from ..directions import PLAYER
from ..footing import Footing, heading_of
from ..making_do import CannotDo
from ..postures import Posture
from ..things import Thing
from .agenda import Agenda, Job
from .ground import nearest_on, top_of
from .legwork import AROUND, best_trip, on_the_spot, stand, travel
from .sitting import seat_from_feet, sit

_FROM_A_THING, _FROM_A_PERSON, _NEAR_ENOUGH = 0.55, 1.05, 0.2
_ON_THE_EDGE, _A_SITTER = 0.2, 0.55
"""The metres from a seat's edges to the hips, and between two who share it."""
_AT_THE_SEAT, _CALVES = 0.12, 0.09
_SIDEWAYS = {0: 0.0, 45: 8.0, -45: 8.0, 90: 12.0, -90: 12.0}
"""The degrees off a seat's facing, each with the metres that it is worth going to avoid that."""


def go(agenda: Agenda, job: Job, now: int) -> None:
    target, route = job.errand.target or PLAYER, job.errand.route
    thing, here = _located(agenda, job, now), stand(agenda, job, now)
    ground, middle = agenda.ground(now), np.array(thing.place)
    if not isinstance(target, str):
        trip = best_trip(here, [(Footing.at(middle, here.facing), 0.0)], ground, route)
        steps = [step for step in np.diff(trip.way, axis=0) if length(step) > 0.3]
        facing = heading_of(steps[-1]) if steps else here.facing
        return travel(agenda, job, replace(trip, end=replace(trip.end, facing=facing)), now)
    is_person = target == PLAYER or target in agenda.company
    apart = _FROM_A_PERSON if is_person else _FROM_A_THING
    start = np.array(route[-1]) * FLAT if route else here.place
    ring = middle + rot.rotate(rot.about(UP, np.radians(AROUND)), 200 * FORWARD)
    sources = np.vstack([start, ring]) * FLAT
    edges = nearest_on(thing, sources)
    spots = [
        (
            Footing.at(edge + unit(source - edge) * apart * farther, 0).toward(edge),
            3 * (farther - 1),
        )
        for source, edge in zip(sources, edges, strict=True)
        for farther in (1.0, 1.6, 2.6)
        if length(source - edge) > 0.01
    ]
    trip = on_the_spot(here, here.toward(edges[0]).facing)
    if route or length(edges[0] - here.place) > apart + _NEAR_ENOUGH:
        trip = best_trip(here, spots, ground, route, room=0.25)
    return travel(agenda, job, trip, now, thing.place if is_person else None)


def face(agenda: Agenda, job: Job, now: int) -> None:
    thing, here = _located(agenda, job, now), stand(agenda, job, now)
    facing = here.toward(np.array(thing.place)).facing
    travel(agenda, job, on_the_spot(here, facing), now, thing.place)


def sit_on(agenda: Agenda, job: Job, now: int) -> None:
    if not agenda.own_legs:
        raise CannotDo("the game has its legs")
    target, body = job.errand.target, agenda.body()
    seats = [name for name, thing in agenda.things.items() if thing.use == "sit"]
    named = None if target is None else agenda.require(job, target, now)
    # To sit "at the table" or "with Bram" is to take the seat that is nearest to them.
    is_seat = named and target not in (PLAYER, *agenda.company) and named.use != "avoid"
    if target is not None and (target in seats or is_seat or not seats):
        choices = [target]
    else:
        near = np.array(named.place) if named else body.footing.place
        choices = sorted(seats, key=lambda name: length((agenda.things[name].place - near) * FLAT))
    failure = CannotDo("there is no seat")
    for choice in choices[:4]:
        seat = agenda.require(job, choice, now)
        if agenda.posture is Posture.SEATED and (target is None or _is_on(seat, body.footing)):
            raise CannotDo("it is seated already")
        try:
            return _sit(agenda, job, seat, f"sit on {choice}", now)
        except CannotDo as error:
            failure = failure if choice != choices[0] else error
    raise failure


def _located(agenda: Agenda, job: Job, now: int) -> Thing:
    """Return a job's target, or whoever holds it."""
    target = job.errand.target or PLAYER
    last = agenda.last_carry(target) if isinstance(target, str) else None
    if last and last[1].end == np.inf:
        if last[0] is agenda:
            raise CannotDo("it is in its hand")
        return agenda.require(job, agenda.name_of(last[0]), now)
    return agenda.require(job, target, now)


def _is_on(seat: Thing, footing: Footing) -> bool:
    return bool(length(nearest_on(seat, footing.place) - footing.place) < _ON_THE_EDGE)


def _sit(agenda: Agenda, job: Job, seat: Thing, name: str, now: int) -> None:
    height = top_of(seat)
    behind = seat_from_feet(height, agenda.rig)
    sitters = [o.body().footing for o in agenda.company.values() if o.posture is Posture.SEATED]
    spots, inset = list[tuple[Footing, float]](), min(_ON_THE_EDGE, length(behind) - _CALVES)
    # What was not made to be sat on has no front. With no room in front, it sits sideways.
    turns = dict.fromkeys((0, 90, 180, 270) if seat.size else AROUND, 0.0)
    for turn, cost in (_SIDEWAYS if seat.use == "sit" else turns).items():
        frame = Footing.at(seat.place, seat.facing + turn)
        along = np.outer(np.arange(-6, 7) * _A_SITTER / 2, LEFT) + 50 * FORWARD
        for hips in np.unique(nearest_on(seat, frame.in_scene(along), float(inset)), axis=0):
            if all(length(hips - other.place) > 0.9 * _A_SITTER for other in sitters):
                feet = hips - rot.rotate(frame.turn, behind)
                spots.append((Footing.at(feet, frame.facing), cost))
    if not spots:
        raise CannotDo("someone is sitting there")
    here = stand(agenda, job, now)
    room = agenda.ground(now, but=seat).room(np.array([spot.place for spot, _ in spots]))
    spots = [spot for spot, metres in zip(spots, room, strict=True) if metres > _AT_THE_SEAT]
    trip = best_trip(here, spots, agenda.ground(now), job.errand.route, room=0.0)
    travel(agenda, job, trip, now)
    down = sit(name, agenda.body().footing, height, agenda.rig)
    job.settled = agenda.add(job, down, 0, now).start
