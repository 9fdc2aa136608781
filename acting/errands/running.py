"""Taking on errands, giving them up, and mending them when what they aim at moves."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from math import dist, inf

from ...motion.arrays import FORWARD
from ...motion.clip import FPS, frame_at
from ..acts import Act
from ..directions import PLAYER
from ..footing import wrapped
from ..making_do import CannotDo
from ..placed import Placed
from ..things import Thing
from . import fetching, going, meeting
from .agenda import Agenda, Job
from .legwork import replayed
from .reaching import turned_back
from .walking import Walk, stopping, walk
from .wording import Errand

MOST_WAITING = 30
_MOVED, _TURNED, _WALKED = 0.02, 10.0, 0.3
"""The metres and degrees by which a thing, and the metres by which a person, may move unheeded."""
_ANY_TIME = frame_at(3600.0)


@dataclass
class Outcome:
    acts: list[tuple[Agenda, Act]] = field(default_factory=list)
    """The new ones, in order."""
    failures: list[tuple[Agenda, Errand, str]] = field(default_factory=list)


def run(agenda: Agenda, errand: Errand, word: int, now: int, outcome: Outcome) -> None:
    """Plan an errand after all that is planned. One that cannot be done changes nothing."""
    everyone = [agenda, *agenda.company.values()]
    before = {each: (each.plan.stances[:], each.plan.carries, each.jobs) for each in everyone}
    jobs = list[Job]()
    try:
        if len(agenda.pending(now)) >= MOST_WAITING:
            raise CannotDo(f"{MOST_WAITING} errands are waiting already")
        for step in _steps(agenda, errand):
            jobs.append(job := Job(step, agenda, word))
            _plan(job, now)
            job.settled = job.settled or job.end
            for each in job.agendas:
                each.jobs = [*each.jobs, job]
    except CannotDo as error:
        for job in jobs:
            _unhand(job)
        for each, (stances, carries, waiting) in before.items():
            each.plan.carries, each.jobs = carries, waiting
            if stances != each.plan.stances:
                each.restage(stances, now, now)
        outcome.failures.append((agenda, errand, str(error)))
    else:
        outcome.acts += [(a, s.act) for job in jobs for a, s in job.stances if s.act]


def give_up(agenda: Agenda, now: int, *, unspoken: bool) -> Outcome:
    """Drop its errands, or only those whose words are yet to come. The others' are mended."""
    own = [job for job in agenda.pending(now) if job.owner is agenda]
    dropped = [job for job in own if job.word > now or not unspoken]
    return _plan_again(agenda, dropped, now, dropped)


def mend(agenda: Agenda, now: int) -> Outcome:
    """Plan again from the first errand whose target has moved, or whose body the game has."""
    stale = [job for job in agenda.pending(now) if _is_stale(job, now)]
    return _plan_again(agenda, stale[:1], now, [])


def _steps(agenda: Agenda, errand: Errand) -> list[Errand]:
    """A thing that is to be given or put somewhere may first have to be fetched."""
    if errand.verb in ("give", "put") and all(c.name != errand.thing for c in agenda.held):
        if errand.target is None:
            raise CannotDo("it is not holding that")
        return [Errand("take", errand.thing, None, errand.hand), errand]
    return [errand]


def _plan(job: Job, now: int) -> None:
    agenda, errand = job.owner, job.errand
    target, name = errand.target, str(errand.thing)
    last = agenda.last_carry(name)
    holder = last[0] if last and last[1].end == inf else None
    other = holder if errand.verb == "take" else agenda.company.get(str(target))
    if errand.verb in ("give", "shake") and not other and target != PLAYER:
        raise CannotDo(f"{target} is not there")
    agenda.blocking.drop_steps(now)
    if other and errand.verb in ("give", "shake", "take"):
        other.blocking.drop_steps(now)
    match errand.verb:
        case "go":
            going.go(agenda, job, now)
        case "face":
            going.face(agenda, job, now)
        case "sit":
            going.sit_on(agenda, job, now)
        case "shake":
            meeting.shake_hands(job, other, now)
        case "give":
            meeting.hand_over(job, agenda, other, now)
        case "put":
            fetching.put_down(agenda, job, next(c for c in agenda.held if c.name == name), now)
        case "take" if holder is agenda:
            raise CannotDo("it is holding that already")
        case "take":
            is_given = last and last[1].to == PLAYER and agenda.find(name, now) == last[1].left
            if holder or target == PLAYER or is_given:
                meeting.hand_over(job, holder, agenda, now)
            else:
                fetching.pick_up(agenda, job, now)


def _is_stale(job: Job, now: int) -> bool:
    begins = min((stance.start for _, stance in job.stances), default=now)
    for name, was in job.seen.items():
        other = job.owner.company.get(name)
        if other and any(later.number > job.number for later in other.jobs):
            continue  # They set off after it was aimed at them.
        if _has_moved(was, job.owner.find(name, now, begins), bool(other) or name == PLAYER):
            return True
    places = ((was, agenda.base.footing) for agenda, was in job.bases.items())
    return any(dist(a.in_scene(FORWARD), b.in_scene(FORWARD)) > 2 * _MOVED for a, b in places)


def _has_moved(old: Thing | None, new: Thing | None, is_person: bool) -> bool:
    if not (old and new):
        return old != new
    if is_person:
        return dist(old.place[::2], new.place[::2]) > _WALKED
    is_turned = abs(wrapped(old.facing - new.facing)) > _TURNED
    return dist(old.place, new.place) > _MOVED or is_turned or old.size != new.size


def _plan_again(agenda: Agenda, jobs: list[Job], now: int, dropped: list[Job]) -> Outcome:
    """Take back some jobs and all that count on them, and plan those again but for `dropped`."""
    outcome, undone = Outcome(), _with_dependants(agenda, jobs, now)
    again = list[tuple[int, Callable[[], object]]]()
    for each in {each for job in undone for each in job.agendas}:
        add = partial(each.blocking.add, now=now, patience=_ANY_TIME, waits=False)
        again += [(a.start, partial(add, a.move, a.word)) for a in _take_back(each, undone, now)]
    begins = 0
    for job in undone:
        _unhand(job)
        begins = max(begins, min((stance.start for _, stance in job.stances), default=0))
        if job not in dropped:
            again.append((begins, partial(run, job.owner, job.errand, job.word, now, outcome)))
    for _, plan in sorted(again, key=lambda each: each[0]):
        plan()
    return outcome


def _with_dependants(agenda: Agenda, jobs: Iterable[Job], now: int) -> list[Job]:
    everyone = {job for each in (agenda, *agenda.company.values()) for job in each.pending(now)}
    undone = set(jobs)
    for job in sorted(everyone, key=lambda job: job.number):
        thing = job.errand.thing
        if any(
            earlier.number < job.number
            and (earlier.agendas & job.agendas or (thing and earlier.errand.thing == thing))
            for earlier in undone
        ):
            undone.add(job)
    return sorted(undone, key=lambda job: job.number)


def _unhand(job: Job) -> None:
    """Undo what a job takes and what it lets go."""
    for agenda, carry in job.takes:
        agenda.plan.carries = [each for each in agenda.plan.carries if each is not carry]
    for carry in job.leaves:
        carry.end, carry.left, carry.to = inf, None, None


def _take_back(agenda: Agenda, jobs: list[Job], now: int) -> list[Act]:
    """Take some jobs out of a plan, with the moves of the legs that follow. Return those."""
    agenda.jobs = [job for job in agenda.jobs if job not in jobs]
    own = {stance for job in jobs for each, stance in job.stances if each is agenda}
    stances = agenda.plan.stances
    first = next((index for index, stance in enumerate(stances) if stance in own), len(stances))
    kept = stances[:first] + [stance for stance in stances[first:] if stance.start < now]
    agenda.restage(kept or stances[:1], now, now)
    last = agenda.plan.stances[-1]
    if last in own and last.act and last.end > now and isinstance(move := last.act.move, Placed):
        replayed(agenda, last, _cut_short(move, now - last.start, agenda), now)
    later = [s for s in stances[len(kept) :] if not (s.is_errand or s.follows_gaze)]
    return [stance.act for stance in later if stance.act]


def _cut_short(move: Placed, frame: int, agenda: Agenda) -> Placed:
    """Return a move that is given up at a frame. No one stops half-way into a chair."""
    if isinstance(move, Walk):
        falls = stopping(move.committed(frame / FPS) or move.falls[:1], agenda.rig)
        return walk(move.origin, falls, agenda.rig, agenda.base.polish)
    return turned_back(move, frame) if move.arms else replace(move, looks=())
