"""`Session`: what one client's messages do."""

from typing import Any

from ...acting.styles import style_sent
from ...motion import KinesicError
from ...motion.errors import unknown
from ..faults import public_message
from ..wire import as_body, as_object
from . import messages as m
from .client import Client, clock_of
from .room import Room
from .rooms import Rooms, SceneIsGone

_FARTHEST_BACK, _LONGEST_ID = 2.0, 200


class Session:
    def __init__(self, client: Client, rooms: Rooms) -> None:
        self._client, self._rooms = client, rooms
        self.room: Room | None = None

    async def take(self, text: str | None) -> int:
        """Act on a message, which is None if it is binary, and answer it. Return its cost."""
        asked: dict[str, Any] = {}
        message = m.Message()
        try:
            if text is None:
                raise KinesicError("The server takes no binary message. Send JSON as text.")
            given = as_object(text, "The message")
            fields = {name: value for name, value in given.items() if value is not None}
            if "id" in fields:
                asked["id"] = _checked_id(fields.pop("id"))
            if (kind := str(fields.pop("type", ""))[:80]) not in m.KINDS:
                raise KinesicError(f"There is {unknown('type', kind, m.KINDS)}")
            message = as_body(fields, m.KINDS[kind])
            answer = await self._act(message)
        except Exception as error:
            gone = {"gone": True} if isinstance(error, SceneIsGone) else {}
            self._client.send({"type": "error", **asked, "message": public_message(error), **gone})
        else:
            if asked:
                self._client.send({"type": "ok", **asked, **answer})
            if isinstance(message, m.Close) and self.room:
                await self._rooms.end(self.room)
        return message.cost

    async def _act(self, message: m.Message) -> dict[str, Any]:
        if isinstance(message, m.Open):
            if self.room:
                raise KinesicError("This socket has a scene open. Use another for another scene.")
            self.room = await self._rooms.enter(self._client, message.scene, message.save)
        elif not self.room:
            raise KinesicError('No scene is open. Send {"type": "open"} first.')
        elif isinstance(message, m.Add | m.Remove | m.Save):
            async with self.room.lock:
                # It may have been closed while this waited.
                return {} if self._client.closing else await self._alone(self.room, message)
        else:
            await self._direct(self.room, message)
        return {}

    async def _direct(self, room: Room, message: m.Message) -> None:
        scene = room.scene
        match message:
            case m.Place(name=name, place=place, facing=facing, size=size, use=use):
                await scene.place(name, place, facing=facing, size=size, use=use)
                if name not in scene.npcs:
                    room.show(name)
            case m.Tell(actor=name, text=text, mood=mood, speaker=speaker):
                room.watch(name, scene.tell(name, text, mood=mood, speaker=speaker))
            case m.Say(actor=name, line=line, mood=mood, to=to, word_times=times, utterance=spoken):
                turn = scene.say(name, line, mood=mood, to=to, word_times=times, utterance=spoken)
                room.watch(name, turn)
            case m.Do():
                await scene.do(message.actor, message.direction, route=message.route)
            case m.Interrupt():
                await scene.interrupt(message.actor, message.listen)
            case m.Look():
                await scene.look(message.actor, message.target)
            case m.Release():
                await scene.release(message.actor)
            case m.Set(actor=name, mood=mood, style=style, persona=persona):
                style = None if style is None else style_sent(style)
                await scene.set(name, mood=mood, style=style, persona=persona)
                if message.detail:
                    await room.set_detail(self._client, name, message.detail)
            case m.Result():
                scene.answer(message.actor, message.call, message.result)
            case m.Clock(time=None, speed=None):
                self._client.send(clock_of(scene))
            case m.Clock(time=time, speed=speed):
                if time is not None and time < (now := scene.now()) - _FARTHEST_BACK:
                    raise KinesicError(
                        f"The clock is at {now:.1f} s, and goes back at most {_FARTHEST_BACK:g} s. "
                        "To go back further, open a save."
                    )
                scene.set_clock(time, speed)
                room.show_clock()
                if time is not None and not scene.speed:
                    await self._client.until_fed()

    async def _alone(self, room: Room, message: m.Add | m.Remove | m.Save) -> dict[str, Any]:
        """Do what no other client's `add` or `remove` may come in the middle of."""
        if isinstance(message, m.Save):
            return {"save": await room.scene.save(message.actor)}
        if isinstance(message, m.Remove):
            await room.remove(message.name)
        else:
            fields: dict[str, Any] = dict(message) | {"style": style_sent(message.style)}
            await room.add(self._client, fields.pop("actor"), **fields)
        return {}


def _checked_id(given: object) -> object:
    is_text = isinstance(given, str) and len(given) <= _LONGEST_ID
    if not (is_text or (isinstance(given, int | float) and abs(given) < 2**63)):
        raise KinesicError(f"An id is a number, or text of at most {_LONGEST_ID} characters.")
    return given
