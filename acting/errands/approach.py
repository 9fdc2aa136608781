"""Where a body stands to reach for something: where it is, or at the end of a walk."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...motion import rotations as rot
from ...motion.arrays import FLAT, UP, Vectors, length
from ...motion.body.bones import BONE, Side
from ...motion.body.flesh import PLACES, SOLIDS
from ...motion.body.rig import Rig
from ..footing import Footing
from ..grips import Grasp, arm_length, outward
from ..making_do import CannotDo
from ..postures import Posture
from ..things import Thing
from .agenda import Agenda, Job
from .ground import Ground
from .legwork import AROUND, best_trip, stand, travel
from .reaching import Body, Reach, Task

_DISTANCES = np.array([0.0, 0.08, 0.16, 0.24, 0.32, 0.42, 0.52, 0.62])
"""How much farther than the nearest a body may stand from what it reaches for."""
_PAST_THE_KNEE = {"take": 0.05, "leave": 0.13}
"""The metres outside the shoulder for a low reach. A full hand keeps its forearm flatter."""
_NOT_WORTH_A_STEP, _TRIES = 0.8, 3
"""The cost that a reach may save by a walk before it takes one, and the spots that it tries."""


def reach_for(
    agenda: Agenda,
    job: Job,
    name: str,
    sides: list[Side],
    task_for: Callable[[Side, Body | None], Task],
    thing: Thing | None,
    now: int,
) -> Reach:
    """Return a reach from where the body is, or else from where it has been made to walk."""
    body, ground, task = agenda.body(), agenda.ground(now), task_for(sides[0], None)

    def solved(body: Body, side: Side) -> Reach:
        return agenda.reach(name, body, task_for(side, body))

    offsets = sorted(_offsets(task, agenda.rig), key=lambda each: each[1])
    if body.posture in (Posture.STANDING, Posture.SEATED) and not job.errand.route:
        costs = {side: _cost_from(body, task_for(side, body), ground) for side in sides}
        side = min(sides, key=lambda side: costs[side] + 0.3 * (side != sides[0]))
        worth = offsets[0][1] + _NOT_WORTH_A_STEP if offsets and not body.fixed else np.inf
        with suppress(CannotDo):
            if costs[side] < worth:
                return solved(body, side)
    if not offsets or not agenda.own_legs:
        is_high = not offsets and task.middle[1] > agenda.rig.positions[BONE["head"], 1] / 2
        raise CannotDo("it is too high to reach" if is_high else "it is out of reach")
    here = stand(agenda, job, now)
    spots = list(_spots(task, offsets, thing, ground))
    for _ in range(_TRIES):
        trip = best_trip(here, spots, ground, job.errand.route)
        with suppress(CannotDo):
            done = solved(Body(agenda.rig, trip.end), sides[0])
            travel(agenda, job, trip, now, exactly=True)
            return done
        away = length((task.middle - trip.end.place) * FLAT)
        spots = [s for s in spots if abs(length((task.middle - s[0].place) * FLAT) - away) > 0.01]
        if not spots:
            break
    raise CannotDo("it is out of reach")


def nearest_ahead(grasp: Grasp, height: float, rig: Rig) -> float:
    """Return how near a thing's middle may be in front, and leave room for belly and knees."""
    belly = PLACES["belly"].offset(rig)[2] + rig.positions[BONE["spine"], 2]
    knees = float(np.interp(height / rig.stride, (0.5, 0.8), (0.2, 0.0))) * rig.stride
    belly *= float(np.interp(height / rig.positions[BONE["head"], 1], (1.2, 1.35), (1.0, 0.3)))
    depth = max(grasp.size[::2]) if grasp.both else min(grasp.size[::2])
    return float(belly + 0.12 * rig.scale + knees * (1.2 if grasp.both else 0.5) + depth / 2)


def _offsets(task: Task, rig: Rig) -> Iterator[tuple[Vectors, float]]:
    """Yield where a thing could be from a standing body, and what that would cost it."""
    grasp, height = task.grasp, task.middle[1]
    low = float(np.interp(height / rig.stride, (0.4, 0.8), (1.0, 0.0)))
    shoulder, head = rig.positions[BONE["leftUpperArm"]], SOLIDS[0]
    ears = head.radii[0] * rig.build.stretch[head.centre.bone, 0] + min(grasp.size[::2]) / 2 + 0.05
    nearest = nearest_ahead(grasp, height, rig)
    easiest = max(0.8 * arm_length(rig), nearest)
    # Short arms on long legs get to the floor only by brushing the knee.
    for share in (1.0, 0.4, 0.0):
        knee = share * low * _PAST_THE_KNEE[task.kind]
        aside = max(shoulder[0] + knee, ears * (height > 0.9 * shoulder[1]))
        aside *= outward(grasp.side) * (not grasp.both)
        offsets = (np.array([aside, height, ahead]) for ahead in nearest + _DISTANCES * rig.scale)
        found = [(at, replace(task, middle=at).bend(Body(rig, Footing()))) for at in offsets]
        if costs := [(at, bend[1] + ((at[2] - easiest) / 0.2) ** 2) for at, bend in found if bend]:
            yield from costs
            return


def _cost_from(body: Body, task: Task, ground: Ground) -> float:
    """Return what a task costs a body that takes no step: infinity, if it is not well placed."""
    left, height, ahead = body.footing.seen(task.middle)
    out = left * outward(task.grasp.side) / body.rig.scale
    if task.grasp.both:
        lane = -0.06, 0.06
    elif height < 0.7 * body.rig.stride:
        lane = 0.14 + _PAST_THE_KNEE[task.kind], 0.38
    else:
        lane = -0.05, 0.4
    is_ahead = (
        lane[0] < out < lane[1] and ahead > nearest_ahead(task.grasp, height, body.rig) - 0.02
    )
    is_clear = out > 0.3 or ahead > 0.2 * body.rig.scale
    if not (is_clear if body.fixed else is_ahead):
        return np.inf
    found = not ground.hides(task.middle, body.footing.place[None])[0] and task.bend(body)
    return found[1] if found else np.inf


def _spots(
    task: Task,
    offsets: list[tuple[Vectors, float]],
    thing: Thing | None,
    ground: Ground,
) -> Iterator[tuple[Footing, float]]:
    """Yield the footings from which a task can be done, with their costs in metres of walking."""
    width, _, depth = task.grasp.size
    facings, awkward = AROUND + (thing.facing if thing else 0.0), np.zeros(len(AROUND))
    if thing and task.grasp.both:
        awkward = 3 * np.abs(np.sin(np.radians(2 * AROUND)))
    if thing and abs(width - depth) > 0.03 and not task.grasp.from_above:
        awkward += 2 * np.abs(np.sin(np.radians(AROUND + 90 * (depth < width))))
    for offset, cost in offsets:
        places = (task.middle - rot.rotate(rot.about(UP, np.radians(facings)), offset)) * FLAT
        for index in np.flatnonzero(~ground.hides(task.middle, places)):
            yield Footing.at(places[index], facings[index]), 1.2 * cost + awkward[index]
