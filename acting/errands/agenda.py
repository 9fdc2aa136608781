"""`Agenda`: one character's errands, with what it knows of the things and the others."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from math import inf

from ...motion.arrays import FORWARD
from ...motion.body.bones import Side
from ...motion.clip import frame_at
from ...motion.clip.span import Point
from ..acts import Act, Stance
from ..aiming import given_place
from ..blocking import Blocking
from ..directions import PLAYER
from ..footing import Footing
from ..grips import Carry
from ..making_do import CannotDo
from ..moves import ARMS, Move
from ..postures import Posture
from ..things import Thing
from .ground import Ground
from .reaching import Body, Reach, Task, reach
from .wording import Errand

_UNFOLDS = frame_at(0.7)
_PERSON, _KNEES = (0.4, 1.7, 0.3), 0.4
"""The room that someone takes, and how much farther forward when seated."""


@dataclass(eq=False)
class Job:
    """An errand as it is planned. A hand-over is one job on two agendas."""

    errand: Errand
    owner: "Agenda"
    word: int
    """The frame before which it does not begin."""
    number: int = field(default_factory=count().__next__)
    stances: list[tuple["Agenda", Stance]] = field(default_factory=list)
    takes: list[tuple["Agenda", Carry]] = field(default_factory=list)
    leaves: list[Carry] = field(default_factory=list)
    seen: dict[str, Thing | None] = field(default_factory=dict)
    """What it is aimed at, as that was when it was planned."""
    bases: dict["Agenda", Footing] = field(default_factory=dict)
    """Where the game had each body."""
    settled: int = 0
    """The frame from which it is too late to change."""

    @property
    def agendas(self) -> set["Agenda"]:
        return {self.owner, *(agenda for agenda, _ in self.stances)}

    @property
    def end(self) -> int:
        return max((stance.end for _, stance in self.stances), default=self.word)


class Agenda:
    """Whoever works on one has its whole `company` to themselves, and sets `things` first."""

    def __init__(self, blocking: Blocking) -> None:
        self.blocking, self.plan, self.base = blocking, blocking.plan, blocking.stage.base
        self.rig, self.own_legs = self.base.rig, self.plan.own_legs
        self.things: dict[str, Thing] = {}
        self.company: dict[str, Agenda] = {}
        self.jobs: list[Job] = []

    def pending(self, now: int) -> list[Job]:
        return [job for job in self.jobs if job.settled > now]

    @property
    def posture(self) -> Posture:
        return self.plan.stances[-1].posture

    @property
    def held(self) -> list[Carry]:
        """What is in its hands once all that is planned is done."""
        return [carry for carry in self.plan.carries if carry.end == inf]

    def free_hands(self) -> list[Side]:
        """Return them with the one that it favours first."""
        sides: list[Side] = ["right", "left"]
        sides.sort(key=lambda side: side != self.plan.tempers.last.style.hand)
        return [side for side in sides if not any(side in c.grasp.sides for c in self.held)]

    def body(self) -> Body:
        """Return the body as all that is planned leaves it."""
        self.base.follow(self.plan.stances)
        pose = self.base.footing.put(self.base.last_pose)
        footing = self.base.footing_of(pose)
        if self.own_legs and self.posture is Posture.STANDING:
            return Body(self.rig, footing)
        return Body(self.rig, footing, footing.undone.put(pose), self.posture)

    def reach(self, name: str, body: Body, task: Task) -> Reach:
        """Return a reach of its own, as it would be made by a `body` that is somewhere."""
        is_full = any(carry.grip is not task.grip for carry in self.held)
        return reach(name, body, task, self.base.footing, others_full=is_full)

    def free_at(self, job: Job, now: int, move: Move | None = None) -> int:
        """Return when a move could begin. Arms that are folded are given time to come apart."""
        is_posed = self.plan.tempers.last.rest or any(h.end > now for h in self.plan.holds)
        now += _UNFOLDS * bool(is_posed and move and move.leads & ARMS)
        return max(job.word, now, self.plan.stances[-1].end)

    def add(self, job: Job, move: Move, start: int, now: int) -> Act:
        """Play a move of a job, from a frame or as soon after it as the body is free."""
        start = max(start, self.free_at(job, now, move))
        stance = Stance(start, move.postures[1], act := Act(move, start, start), is_errand=True)
        self.restage([*self.plan.stances, stance], start, now)
        job.stances.append((self, stance))
        job.bases[self] = self.base.footing
        return act

    def restage(self, stances: list[Stance], frame: int, now: int) -> None:
        """Have other stances, which differ from a frame on."""
        self.plan.set_stances(stances)
        self.blocking.stage.changed(frame, now)

    def name_of(self, other: "Agenda") -> str:
        return next((name for name, each in self.company.items() if each is other), PLAYER)

    def carries(self, name: str) -> Iterator[tuple["Agenda", Carry]]:
        for agenda in (self, *self.company.values()):
            yield from ((agenda, carry) for carry in agenda.plan.carries if carry.name == name)

    def last_carry(self, name: str, before: float = inf) -> tuple["Agenda", Carry] | None:
        earlier = (each for each in self.carries(name) if each[1].start < before)
        return max(earlier, key=lambda each: each[1].start, default=None)

    def find(self, name: str, now: int, before: float = inf) -> Thing | None:
        """Return a thing or a person, where all that is planned `before` a frame leaves them."""
        if other := self.company.get(name):
            footing = other.body().footing
            return Thing((footing.x, other.eye_height(), footing.z), facing=footing.facing)
        if name == PLAYER:
            place = given_place(PLAYER, {each: thing.place for each, thing in self.things.items()})
            return Thing(place) if place else None
        given, last = self.things.get(name), self.last_carry(name, before)
        return (last and last[1].where_left(given, now)) or given

    def require(self, job: Job, target: str | Point, now: int) -> Thing:
        """As `find`, for what a job cannot do without, and must be mended for if it moves."""
        if not isinstance(target, str):
            return Thing(target)
        if not (thing := self.find(target, now)):
            raise CannotDo(f"the {target} is not there")
        job.seen[target] = thing
        return thing

    def eye_height(self) -> float:
        self.base.follow(self.plan.stances)
        return self.base.eye_height()

    def ground(self, now: int, but: Thing | None = None) -> Ground:
        """Return all that it must step round."""
        found = (
            self.find(name, now) for name, t in self.things.items() if t.use in ("avoid", "sit")
        )
        obstacles = [thing for thing in found if thing and thing != but]
        if player := self.find(PLAYER, now):
            obstacles.append(_person(Footing.at(player.place, 0.0), _PERSON[0] - _PERSON[2]))
        for other in self.company.values():
            is_down = other.posture is not Posture.STANDING
            obstacles.append(_person(other.body().footing, _KNEES * other.rig.stride * is_down))
        return Ground(obstacles, self.rig.scale)

    def learn(self, things: dict[str, Thing], now: int) -> None:
        """Take the game's word for where its things are now."""
        self.things = dict(things)
        for carry in self.plan.carries:
            if carry.end <= now and self.things.get(carry.name) != carry.source:
                carry.source = None
            elif carry.source and carry.name not in things and carry.start <= now < carry.end:
                # The game has taken it out of the hand.
                carry.end, carry.left, carry.to = now - 2, None, None
                self.blocking.stage.changed(now, now)
            elif carry.start <= now < carry.end:
                carry.source = self.things.get(carry.name)
        self.jobs = [job for job in self.jobs if job.end > now and _stands(job, self)]


def _stands(job: Job, agenda: Agenda) -> bool:
    """Say whether a job is still in the plan, which starts again if the clock is set back."""
    own = [stance for each, stance in job.stances if each is agenda]
    return not own or own[-1] in agenda.plan.stances


def _person(footing: Footing, deeper: float) -> Thing:
    x, _, z = footing.in_scene(deeper / 2 * FORWARD).tolist()
    room = Thing((x, _PERSON[1] / 2, z), (*_PERSON[:2], _PERSON[2] + deeper))
    return replace(room, facing=footing.facing)
