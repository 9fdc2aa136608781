"""`Noticing`: what each actor of a scene knows of the rest, and whom it looks at."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from math import dist

import numpy as np

from ...acting.aiming import checked_things, focus_on
from ...acting.blocking import Blocking
from ...acting.directions import PLAYER
from ...acting.gaze import Focus
from ...motion.arrays import length
from ...motion.body.bones import BONE
from ...motion.clip import FPS, frame_at
from ..npc import Actor, Event, Npc
from ..npc.actor import LISTENS
from .whereabouts import Whereabouts

_AHEAD, _EVERY = 12.0, 15
"""The seconds for which a watcher foresees a walk, and the frames between its points."""
_ON_THE_SPOT = 0.25
"""Metres by which a head sways, and is not followed."""
_UNNOTICED = np.radians(4.0)
_EARSHOT = 12.0
_GATHERS = 0.15
"""The seconds between two looks round, however often the game says that something has moved."""
_LOG = logging.getLogger(__name__)


class Noticing:
    """An actor looks at its partner: the one whom it last spoke to, or last heard speak."""

    def __init__(
        self,
        npcs: Mapping[str, Npc],
        whereabouts: Whereabouts,
        now: Callable[[], float],
        publish: Callable[[str, Event], None],
    ) -> None:
        self.partners: dict[str, str] = {}
        """One who is not in it attends to the player."""
        self._npcs, self._whereabouts, self._now, self._publish = npcs, whereabouts, now, publish
        self._eyes: dict[str, Focus] = {}
        self._to_listen: set[str] = set()
        self._is_stale = self._must_replan = False
        self._task: asyncio.Task[None] | None = None

    def inform(self) -> None:
        """Tell each actor of the things, and of the others."""
        things = self._whereabouts.at(self._now())
        for name, npc in self._npcs.items():
            npc.actor.company = {n: other.actor for n, other in self._npcs.items() if n != name}
            npc.actor.things = things

    def addresses(self, name: str, partner: str) -> None:
        """Take note that an actor is about to speak to another, or to the player."""
        self.partners[name] = partner
        self._to_listen.discard(name)
        self.inform()
        self._npcs[name].actor.addressee = self._focus_on(partner)

    def speaks(self, speaker: str) -> None:
        """Have all in earshot who are not talking themselves turn to a speaker, and listen."""
        for name in self._within_earshot(speaker):
            if name != speaker and not self._npcs[name].actor.is_speaking:
                self.partners[name] = speaker
                self._to_listen.add(name)
        self.update()

    def overhear(self, speaker: str, text: str, but: str | None) -> None:
        for name in self._within_earshot(speaker if speaker in self._npcs else but):
            if name != but:
                self._npcs[name].memory.overhear("You" if name == speaker else speaker, text)

    def forget(self, name: str) -> None:
        self.partners = {one: to for one, to in self.partners.items() if name not in (one, to)}
        self.inform()
        self.update(moved=name)

    def update(self, *, moved: str | None = None, replan: bool = False) -> None:
        """Have gazes, and with `replan` errands, brought up to date soon."""
        self._eyes.pop(moved or "", None)
        if moved is None or moved in self.partners.values() or moved not in self._npcs:
            self._is_stale, self._must_replan = True, self._must_replan or replan
            if not self._task or self._task.done():
                self._task = asyncio.create_task(self._keep_up())

    async def aclose(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _keep_up(self) -> None:
        while self._is_stale:
            replans, self._is_stale, self._must_replan = self._must_replan, False, False
            for name in list(self._npcs):
                try:
                    await self._look_round(name, replans)
                except Exception:  # No caller is waiting to be told, and the others must go on.
                    _LOG.exception("%s could not keep up with its scene.", name)
            await asyncio.sleep(_GATHERS)

    async def _look_round(self, name: str, replans: bool) -> None:
        if not (npc := self._npcs.get(name)):
            return
        actor, listens = npc.actor, name in self._to_listen
        self._to_listen.discard(name)
        partner = self.partners.get(name, PLAYER)
        for event in await actor.replan() if replans else ():
            self._publish(name, event)
        if partner != PLAYER and partner not in self._npcs:
            return  # It is yet to be loaded.
        focus = self._focus_on(partner)
        if listens or not _looks_alike(focus, actor.worker.blocking.partner, actor, self._now()):
            for event in await _attend(actor, focus, listens):
                self._publish(name, event)

    def _focus_on(self, name: str) -> Focus:
        if name not in self._npcs:
            return focus_on(PLAYER, checked_things(self._whereabouts.at(self._now())))
        if name not in self._eyes:
            self._eyes[name] = _eyes_of(self._npcs[name].actor, self._now())
        return self._eyes[name]

    def _within_earshot(self, of: str | None) -> list[str]:
        places = {name: npc.actor.eyes() for name, npc in self._npcs.items()}
        return [n for n in places if of in places and dist(places[n], places[of]) < _EARSHOT]


async def _attend(actor: Actor, partner: Focus, listens: bool) -> list[Event]:
    """Have an actor turn to someone, and perhaps listen. Nothing is interrupted."""
    actor.addressee, now = partner, frame_at(actor.now())

    def attend(blocking: Blocking) -> None:
        blocking.attend(partner, now)
        if listens and not actor.is_speaking:
            blocking.listen(now, now + frame_at(LISTENS))

    return await actor.change(attend)


def _eyes_of(actor: Actor, now: float) -> Focus:
    """Return where an actor's eyes are, or their way for as long as they move."""
    stage, frame = actor.worker.stage, frame_at(now)
    if stage.legs_settled <= frame:
        return Focus.on(stage.eyes(frame))
    clip = stage.outline(frame, frame + frame_at(_AHEAD))
    sparse = clip.with_poses(clip.poses[::_EVERY])
    points = sparse.world.positions[:, [BONE["leftEye"], BONE["rightEye"]]].mean(axis=1)
    moving = np.flatnonzero(length(points - points[-1]) > _ON_THE_SPOT)
    if not len(moving):
        return Focus.on(tuple(points.mean(axis=0).tolist()))
    points = points[: moving[-1] + 3]
    times = now + np.arange(len(points)) * _EVERY / FPS
    return Focus(tuple(times.tolist()), tuple(map(tuple, points.tolist())))


def _looks_alike(one: Focus, other: Focus, watcher: Actor, now: float) -> bool:
    """Say whether it would hardly show if a watcher went from one focus to another."""
    if one == other or not (one.points and other.points):
        return one == other
    times = now + np.arange(0.0, _AHEAD, _EVERY / FPS)
    a, b = one.at(times), other.at(times)
    away = length((a - watcher.eyes())[:, ::2])
    return bool((length(a - b) < np.maximum(_UNNOTICED * away, _ON_THE_SPOT / 2)).all())
