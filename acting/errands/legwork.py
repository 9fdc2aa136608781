"""Getting a body to where an errand needs it: up, round what is in the way, and there."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ...motion.arrays import FLAT, Vectors, length
from ...motion.clip import FPS, frame_at
from ...motion.clip.span import Point
from ..acts import Stance
from ..footing import Footing, heading_of, wrapped
from ..making_do import CannotDo
from ..placed import Look, Placed
from ..postures import Posture
from .agenda import Agenda, Job
from .ground import Ground, metres_of
from .walking import Walk, footfalls, walk

FARTHEST = 60.0
AROUND = np.arange(0.0, 360.0, 15.0)
"""The degrees from which a thing or a person may be come at."""
_ROOM = 0.21
"""The metres from a standing body's middle to anything else."""
_MOST_TRIED, _A_TURN = 10, 0.4 / 90
"""The spots to which a way is sought, and the metres that a degree of turning is worth."""
_THERE = 0.03, 8.0
"""Metres and degrees that are not worth a step."""
_LONGEST_JOINED = 40.0


@dataclass(frozen=True, eq=False)
class Trip:
    end: Footing
    way: Vectors
    cost: float


def best_trip(
    here: Footing,
    spots: Iterable[tuple[Footing, float]],
    ground: Ground,
    route: tuple[Point, ...],
    room: float = _ROOM,
) -> Trip:
    """Return the way to the best of some spots, which each come with a cost in metres."""
    given = np.array([here.place, *route]) * FLAT
    spots = list(spots)
    places = np.reshape([spot.place for spot, _ in spots], (-1, 3))
    least = length(places - given[-1]) + [cost for _, cost in spots]
    if spots and metres_of(given) + length(places - given[-1]).min() > FARTHEST:
        raise CannotDo(f"it is over {FARTHEST:g} m away")
    best, free = None, np.flatnonzero(ground.room(places) >= room)
    for index in free[np.argsort(least[free], kind="stable")][:_MOST_TRIED]:
        if best and best.cost <= least[index]:
            break
        (spot, cost), way = spots[index], ground.way(given[-1], places[index])
        if way is not None:
            last = way[-1] - way[-2]
            arriving = heading_of(last) if length(last) > 0.5 else here.facing
            cost += metres_of(way) + _A_TURN * abs(wrapped(spot.facing - arriving))
            if not best or cost < best.cost:
                best = Trip(spot, np.vstack([given[:-1], way]), cost)
    if not best:
        raise CannotDo("there is no way to it" if len(free) else "there is no room to stand by it")
    return best


def on_the_spot(here: Footing, facing: float) -> Trip:
    return Trip(replace(here, facing=facing), np.array([here.place] * 2), 0.0)


def stand(agenda: Agenda, job: Job, now: int) -> Footing:
    """Have a body on its own feet, and return where."""
    if not agenda.own_legs:
        raise CannotDo("the game has its legs")
    for move in agenda.plan.way_to(Posture.STANDING):
        agenda.add(job, move, now, now)
    return agenda.body().footing


def travel(
    agenda: Agenda,
    job: Job,
    trip: Trip,
    now: int,
    looks_at: Point | None = None,
    *,
    by: int = 0,
    exactly: bool = False,
) -> None:
    """Have a standing body make a trip that is worth a step, no sooner than to end `by` then."""
    here, stance = agenda.body().footing, _stopping(agenda, job, now)
    off = metres_of(trip.way), abs(wrapped(trip.end.facing - here.facing))
    if np.less(off, np.multiply(_THERE, 0.05 if exactly else 1.0)).all():
        return
    origin, kept, tempo = here, (), agenda.plan.tempers.last.mood.tempo
    if stance and stance.act and isinstance(old := stance.act.move, Walk):
        origin, kept = old.origin, old.committed((now - stance.start) / FPS)
    facings = kept[-1].at.facing if kept else here.facing, trip.end.facing
    falls = footfalls(trip.way, facings, agenda.rig, tempo, kept)
    move = walk(origin, falls, agenda.rig, agenda.base.polish)
    if looks_at:
        look = Look(looks_at, max(move.stroke - frame_at(1.8), 0), move.stroke)
        move = replace(move, looks=(look,))
    if stance:
        job.stances.append((agenda, replayed(agenda, stance, move, now)))
    else:
        agenda.add(job, move, by - move.phases.end, now)


def replayed(agenda: Agenda, stance: Stance, move: Placed, now: int) -> Stance:
    """Put another move in the place of the last stance's, which has begun just as it does."""
    assert stance.act
    new = replace(stance, act=replace(stance.act, move=move))
    agenda.restage([*agenda.plan.stances[:-1], new], now, now)
    return new


def _stopping(agenda: Agenda, job: Job, now: int) -> Stance | None:
    """Return a walk that was given up and is coming to a stop, if it can still go on instead."""
    stance = agenda.plan.stances[-1]
    move, seconds = stance.act and stance.act.move, (now - stance.start) / FPS
    is_wanted = any(stance is own for each in (job, *agenda.jobs) for _, own in each.stances)
    if is_wanted or job.word > now or not isinstance(move, Walk) or seconds > _LONGEST_JOINED:
        return None
    kept = move.committed(seconds)
    return stance if kept and len(kept) + 1 == len(move.falls) else None
