"""`LastTurns`: each actor's last turn, kept as its plan until someone asks for its clip."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from ...agents.npc import Actor, Done, Event, Interrupted
from ...agents.scene import Scene
from ...motion import Clip, KinesicError
from ...motion.errors import quote

_LONGEST = 120.0


@dataclass(frozen=True)
class _Turn:
    replay: Callable[[float, float], Clip]
    start: float
    end: float


class LastTurns:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._kept = scene, WeakKeyDictionary[Actor, _Turn]()
        self._rendering = asyncio.Lock()
        scene.subscribe(self._take)

    async def of(self, name: str) -> tuple[Clip, Actor]:
        npc = self._scene.npcs.get(name)
        if not (npc and (turn := self._kept.get(npc.actor))):
            raise KinesicError(
                f"{quote(name)} has had no turn since it came on stage. Say something to it first."
            )
        if turn.end - turn.start > _LONGEST:
            raise KinesicError(
                f"The last turn lasts over {_LONGEST:g} s. Give its line to kinesic perform."
            )
        async with self._rendering:
            return await asyncio.to_thread(turn.replay, turn.start, turn.end), npc.actor

    def _take(self, name: str, event: Event) -> None:
        actor = self._scene.npcs[name].actor
        if not (isinstance(event, Done | Interrupted) and actor.turn):
            return
        start, whole = actor.turn.transcript.start, self._kept.get(actor)
        end = event.end if isinstance(event, Done) else event.time
        if isinstance(event, Interrupted) and whole and whole.start == start:
            # The plan may have forgotten its beginning by now.
            self._kept[actor] = replace(whole, end=end) if start < end < whole.end else whole
        else:
            self._kept[actor] = _Turn(actor.replay(), start, max(end, start))
