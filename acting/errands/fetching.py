"""Picking a thing up from where it lies, and putting it down."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from ...motion import rotations as rot
from ...motion.arrays import FLAT, FORWARD, UP, Vectors, length
from ...motion.body.bones import Side
from ...motion.body.rig import Rig
from ...motion.clip import frame_at
from ..footing import heading_of
from ..grips import HANDLE, Carry, needs_both_hands, outward, size_of
from ..making_do import CannotDo
from ..things import Thing
from .agenda import Agenda, Job
from .approach import nearest_ahead, reach_for
from .ground import Ground, nearest_on, top_of
from .reaching import Body, Reach, Task, grasp_of
from .wording import BACK, FLOOR

TOO_LATE = frame_at(0.25)
"""How long before a hand takes hold or lets go it is bound to."""
_LARGEST = 0.8, 2.5
"""The most metres across, and in any direction, that can be carried."""
_AT_HAND, _INSET, _SUNK = 0.9, 0.09, 0.02
"""Metres: to a surface that will do, in from its edge, and by which a thing may be inside it."""
_PLACES_TRIED = 3


def pick_up(agenda: Agenda, job: Job, now: int) -> None:
    name, rig = str(job.errand.thing), agenda.rig
    thing, last = agenda.require(job, name, now), agenda.last_carry(name)
    middle, turn = np.array(thing.place), rot.about(UP, np.radians(thing.facing))
    check_portable(thing, rig)
    _check_place(agenda, middle)

    def task_for(side: Side, body: Body | None) -> Task:
        task = Task("take", grasp_of(thing, side, rig), middle, turn)
        heading = body and task.aim(body)[1] + body.footing.facing
        return replace(task, grasp=grasp_of(thing, side, rig, heading))

    sides = hands_for(agenda, job, thing)
    done = reach_for(agenda, job, f"pick up {name}", sides, task_for, thing, now)
    # Another's hand may yet have to leave it there.
    after = int(last[1].end) + frame_at(1.0) - done.move.stroke if last else 0
    stroke = agenda.add(job, done.move, after, now).stroke
    take(agenda, job, done, stroke, lay=thing)


def put_down(agenda: Agenda, job: Job, carry: Carry, now: int) -> None:
    failure = CannotDo("there is no room for it")
    places = list(_places(agenda, job, carry, now))[:_PLACES_TRIED]
    tasks = [Task("leave", carry.grasp, middle, grip=carry.grip) for middle in places]
    # Where it cannot be left upright in the grip that it has, it is left as the arm allows.
    for middle in places[:1]:
        easy = grasp_of(Thing(tuple(middle.tolist()), carry.grip.size), carry.grip.side, agenda.rig)
        tasks.append(replace(tasks[0], grasp=replace(carry.grasp, pitch=easy.pitch)))
    for task in tasks:
        try:
            _check_place(agenda, task.middle)
            name, sides = f"put down {carry.name}", list[Side]([carry.grip.side])
            done = reach_for(agenda, job, name, sides, lambda *_, task=task: task, None, now)
        except CannotDo as error:
            failure = error
        else:
            return leave(agenda, job, carry, done, agenda.add(job, done.move, 0, now).stroke)
    raise failure


def take(agenda: Agenda, job: Job, done: Reach, frame: int, lay: Thing | None = None) -> None:
    """Have the thing of a job in the hand from a frame on."""
    assert done.grip
    name, grasp = str(job.errand.thing), done.grip.grasp(agenda.rig)
    carry = Carry(name, done.grip, grasp, frame, agenda.things.get(name), lay)
    agenda.plan.carries = [*agenda.plan.carries, carry]
    job.takes.append((agenda, carry))
    job.settled = frame - TOO_LATE


def leave(
    agenda: Agenda, job: Job, carry: Carry, done: Reach, frame: int, to: str | None = None
) -> None:
    """Have a thing out of the hand from a frame on."""
    given, facing = agenda.things.get(carry.name), heading_of(rot.rotate(done.turn, FORWARD))
    x, y, z = (done.middle.round(3) + 0.0).tolist()
    left = replace(given or Thing((x, y, z), carry.grip.size), place=(x, y, z))
    carry.end, carry.left, carry.to = frame, replace(left, facing=round(facing, 1)), to
    carry.source = given
    job.leaves.append(carry)
    job.settled = frame - TOO_LATE


def check_portable(thing: Thing, rig: Rig) -> None:
    size = size_of(thing)
    is_huge = min(size[::2]) > _LARGEST[0] * rig.scale or max(size) > _LARGEST[1] * rig.scale
    if is_huge or thing.use in ("sit", "avoid"):
        raise CannotDo("it is too large to carry" if is_huge else f'its use is "{thing.use}"')


def hands_for(agenda: Agenda, job: Job, thing: Thing) -> list[Side]:
    """Return the hands that could take a thing, the best first."""
    free = agenda.free_hands()
    if not free:
        raise CannotDo("its hands are full")
    if len(free) < 2 and needs_both_hands(size_of(thing), agenda.rig):
        raise CannotDo("it needs both hands, and one is full")
    return [side for side in free if side == job.errand.hand and agenda is job.owner] or free


def _check_place(agenda: Agenda, middle: Vectors) -> None:
    if middle[1] < -_SUNK:
        raise CannotDo("it is under the floor")
    solids = Ground(thing for thing in agenda.things.values() if thing.use == "avoid")
    if solids.encloses(middle, _SUNK):
        raise CannotDo("it is inside something to avoid")


def _places(agenda: Agenda, job: Job, carry: Carry, now: int) -> Iterator[Vectors]:
    """Yield where a thing's middle could be put, the best first."""
    target, half, here = job.errand.target, carry.grip.size[1] / 2, agenda.body().footing
    target = carry.lay.place if target == BACK and carry.lay else target
    if isinstance(target, tuple):
        x, y, z = target
        yield np.array([x, max(y, half) if y >= 0 and carry.grip.size != HANDLE else y, z])
        return
    grasp, rig = carry.grasp, agenda.rig
    ahead = nearest_ahead(grasp, half, rig) + 0.08
    at_hand = here.in_scene(
        np.array([outward(grasp.side) * 0.3 * rig.scale * (not grasp.both), 0, ahead])
    )
    surfaces = [t for t in agenda.things.values() if t.use == "avoid" and 0.3 < top_of(t) < 1.4]
    surfaces = [t for t in surfaces if length(nearest_on(t, at_hand) - here.place) < _AT_HAND]
    if target not in (None, FLOOR, BACK):
        surfaces = [agenda.require(job, str(target), now)]
    others = [agenda.find(name, now) for name in agenda.things if name != carry.name]
    others = [t for t in others if t and t.use == "hold" and t not in surfaces]
    radius = max(grasp.size[::2]) / 2

    def free(points: Vectors) -> list[Vectors]:
        return [
            point
            for point in points[np.argsort(length((points - at_hand) * FLAT), kind="stable")]
            if all(length(point - t.place) > radius + max(size_of(t)) / 2 + 0.04 for t in others)
        ]

    grid = np.array([(x, 0.0, z) for x, z in product(np.arange(-3, 4) * 0.2, repeat=2)])
    for surface in surfaces if target != FLOOR else ():
        near = nearest_on(surface, at_hand, _INSET + radius) + grid
        points = np.unique(nearest_on(surface, near, _INSET + radius).round(3), axis=0)
        yield from free(points + (top_of(surface) + half) * UP)
    if target in (None, FLOOR, BACK):
        points = at_hand + grid
        points = points[agenda.ground(now).room(points) > radius + 0.1]
        yield from free(points + half * UP)
