"""`Errands`: runs one actor's errands, on its own stage and on those of its company."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from math import inf
from typing import Protocol

from ...acting.acts import Act
from ...acting.directions import PLAYER
from ...acting.errands import running
from ...acting.errands.agenda import Agenda
from ...acting.errands.running import Outcome
from ...acting.errands.wording import Errand, Names, errands_in
from ...acting.things import Thing, Things, as_point, as_things
from ...motion.clip import FPS, Clip, frame_at
from ...motion.clip.span import Point
from ...motion.errors import quote
from .events import Event, Gesture, Note
from .prompt import Surroundings
from .worker import StageWorker, change_together

_SETS_OFF = frame_at(0.3)
"""How long before its word an errand begins."""


class Runner(Protocol):
    """What errands need of an actor."""

    things: Things

    @property
    def company(self) -> Mapping[str, "Runner"]: ...
    @property
    def errands(self) -> "Errands": ...
    @property
    def announce(self) -> Callable[[Event], None]: ...
    def now(self) -> float: ...
    def eyes(self) -> Point: ...
    def clip(self, start: float, end: float) -> Clip: ...


@dataclass(frozen=True)
class Staged:
    """What came of some work for the actor that asked for it."""

    acts: list[Act]
    notes: list[Note]


class Errands:
    def __init__(
        self, actor: Runner, worker: StageWorker, flush: Callable[[], Awaitable[list[Event]]]
    ) -> None:
        """`flush` renders what has changed, and returns its events."""
        self._actor, self._worker, self._flush = actor, worker, flush
        self.agenda = Agenda(worker.blocking)
        self._telling: set[asyncio.Task[Staged]] = set()

    def read(self, cue: str, route: tuple[Point, ...] = ()) -> list[Errand | str]:
        """As `errands_in`, for the scene as it is."""
        things, agenda = as_things(self._actor.things), self.agenda
        held = [carry.name for carry in agenda.held]
        for other in self._actor.company.values():
            things = {c.name: Thing((0, 0, 0)) for c in other.errands.agenda.held} | things
        spoken_of = [job.errand.target for job in agenda.jobs if job.errand.target in things]
        spoken_of = [name for name in spoken_of if name != PLAYER]
        names = Names(
            {*held, *(name for name in things if name.lower() != PLAYER)},
            [*self._actor.company, *(PLAYER for name in things if name.lower() == PLAYER)],
            any(thing.use == "sit" for thing in things.values()),
            next(map(str, [*reversed(held), *reversed(spoken_of)]), None),
        )
        return errands_in(cue, names, route)

    def things(self) -> dict[str, Thing]:
        """Return the things where all that is planned leaves them, but for those in a hand."""
        things, now = as_things(self._actor.things), self._actor.now() * FPS
        everyone = [self._actor, *self._actor.company.values()]
        carries = [carry for each in everyone for carry in each.errands.agenda.plan.carries]
        for name, carry in {c.name: c for c in sorted(carries, key=lambda c: c.start)}.items():
            if carry.end == inf:
                things.pop(name, None)
            elif left := carry.where_left(things.get(name), now):
                things[name] = left
        return things

    def places(self) -> dict[str, Point]:
        """Return where the things are that lie about, and the company's eyes."""
        places = {name: thing.place for name, thing in self.things().items()}
        return places | {name: other.eyes() for name, other in self._actor.company.items()}

    async def targets(self) -> dict[str, Point]:
        """Return all that can be pointed at: the `places`, and the things in anyone's hands."""
        places, now = self.places(), self._actor.now()
        for actor in (self._actor, *self._actor.company.values()):
            for carry in actor.errands.agenda.held:
                time = max(now, carry.start / FPS)
                holder = await asyncio.to_thread(actor.clip, time, time)
                places[carry.name] = as_point(carry.grip.pose(holder)[0][0])
        return places

    def surroundings(self) -> Surroundings:
        """Return what a model is to be told of."""
        things, company = self.things(), self._actor.company
        return Surroundings(
            self.places(),
            {name: thing.use for name, thing in things.items() if thing.use},
            {name: [c.name for c in each.errands.agenda.held] for name, each in company.items()},
            [carry.name for carry in self.agenda.held],
            self.agenda.own_legs,
        )

    async def run(self, errand: Errand, word: int, is_cut: Callable[[], bool]) -> Staged:
        """Plan an errand for the frame of its word, unless its line has been cut off by then."""

        def work(now: int) -> Outcome:
            outcome = Outcome()
            if not is_cut():
                running.run(self.agenda, errand, word - _SETS_OFF, now, outcome)
            return outcome

        return await self._stage(work)

    async def give_up(self, *, unspoken: bool) -> Staged:
        """Drop the errands that are not yet done, or only those whose words have not come."""
        if not (self.agenda.jobs or self._telling):
            return Staged([], [])
        return await self._stage(lambda now: running.give_up(self.agenda, now, unspoken=unspoken))

    async def mend(self) -> Staged:
        if not (self.agenda.jobs or self.agenda.held):
            return Staged([], [])
        return await self._stage(lambda now: running.mend(self.agenda, now))

    async def _stage(self, work: Callable[[int], Outcome]) -> Staged:
        # Once the others' plans have changed they must be told, whatever becomes of the caller.
        self._telling.add(task := asyncio.create_task(self._work_and_tell(work)))
        task.add_done_callback(self._telling.discard)
        return await asyncio.shield(task)

    async def _work_and_tell(self, work: Callable[[int], Outcome]) -> Staged:
        actors = {each.errands: each for each in (self._actor, *self._actor.company.values())}
        things = {errands: as_things(actor.things) for errands, actor in actors.items()}
        companies = {
            errands: {n: o.errands.agenda for n, o in actor.company.items() if o.errands in actors}
            for errands, actor in actors.items()
        }

        def together() -> Outcome:
            now = frame_at(self._actor.now())
            for errands in actors:
                errands.agenda.company = companies[errands]
            for errands in actors:
                errands.agenda.learn(things[errands], now)
            return work(now)

        outcome = await change_together([errands._worker for errands in actors], together)
        for errands, actor in actors.items():
            if errands is not self:
                theirs = errands._own(outcome)
                gestures = [as_gesture(act) for act in theirs.acts]
                for event in (*gestures, *theirs.notes, *await errands._flush()):
                    actor.announce(event)
        return self._own(outcome)

    def _own(self, outcome: Outcome) -> Staged:
        failures = [failure for failure in outcome.failures if failure[0] is self.agenda]
        return Staged(
            [act for agenda, act in outcome.acts if agenda is self.agenda],
            [Note(f"{quote(str(errand))} was left out: {why}.") for _, errand, why in failures],
        )


def as_gesture(act: Act) -> Gesture:
    """Return the announcement of an act that nobody asked for."""
    start, stroke, end = (round(frame / FPS, 3) for frame in (act.start, act.stroke, act.end))
    return Gesture(act.move.name, "", "automatic", 0, start, end, act.move.expect_in_a_line, stroke)
