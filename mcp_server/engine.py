"""The HTTP routes for game engines: characters, their turns, and clips."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager
from typing import Any

from pydantic import Field
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route, WebSocketRoute

from ..acting.aiming import checked_things, focus_of
from ..acting.moods import MOODS, as_mood
from ..acting.styles import STYLES, style_sent
from ..acting.things import as_things
from ..agents import ModelError, Workspace
from ..agents.npc import Event, Note, Npc
from ..agents.npc.limits import Detail, check_listening, check_word_times
from ..agents.npc.npc import LONGEST_MESSAGE
from ..agents.npc.saves import SavedNpc, read_save
from ..agents.npc.turn import LONGEST_TURN
from ..agents.store import NoSuchClip
from ..agents.tools import TOOLS
from ..hosting.ending import while_connected
from ..hosting.limits import TooLarge
from ..motion import Clip, KinesicError
from ..motion.clip.span import Point
from ..motion.errors import unknown
from ..motion.rigs.character import Character
from ..motion.rigs.omissions import doubts_about
from .characters import CharacterFiles, FolderIsFull, NoSuchFile
from .downloads import download
from .faults import public_message
from .fields import Casting, Timing
from .roster import NoSuchNpc, Roster, ServerIsFull
from .scenes.endpoint import Endpoint
from .scenes.rooms import Rooms, SceneIsGone
from .warm_up import warm_up
from .wire import Body, EventStream, events_response, json_response, read_body, read_json

_STATUS = {
    NoSuchNpc: 404,
    NoSuchClip: 404,
    NoSuchFile: 404,
    SceneIsGone: 404,
    TooLarge: 413,
    FolderIsFull: 429,
    ModelError: 422,
    ServerIsFull: 429,
    KinesicError: 400,
}
_LONGEST_MOTION = 300.0

SentThings = dict[str, list[float] | dict[str, Any]]


class NewNpc(Casting):
    things: SentThings = Field(default={})
    deadline: float = 1.5


class Moment(Body):
    time: float | None = None


class Interruption(Moment):
    listen: float | None = None


class Look(Moment):
    target: str | list[Any] | None = None


class Direction(Moment):
    direction: str = Field(min_length=1, max_length=LONGEST_MESSAGE)
    route: list[Point] = Field(default=[])
    things: SentThings | None = None


class Placing(Moment):
    place: Point
    facing: float = 0.0


class ToolResult(Body):
    call: str
    result: Any = None


class Showing(Moment):
    detail: Detail


class NewTurn(Moment, Timing):
    text: str | None = Field(default=None, min_length=1, max_length=LONGEST_MESSAGE)
    line: str | None = Field(default=None, min_length=1, max_length=LONGEST_TURN)
    things: SentThings | None = None
    mood: str | None = None
    detail: Detail | None = None


def engine_app(
    workspace: Workspace, roster: Roster | None = None, *, warms_up: bool = False
) -> Starlette:
    """Return the app. It has no guard of its own: `serve` puts it behind one.

    With `warms_up`, it loads all that a turn needs before it takes a request.
    """
    roster = roster or Roster(workspace)
    rooms, files = Rooms(workspace, roster), CharacterFiles(workspace, roster)
    routes = _Routes(workspace, roster, rooms)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        if warms_up:
            await warm_up(workspace)
        yield
        await rooms.clear()
        await roster.clear()

    return Starlette(
        routes=[
            Route("/", routes.page),
            Route("/npcs", routes.create, methods=["POST"]),
            Route("/npcs/{id}", routes.delete, methods=["DELETE"]),
            Route("/npcs/{id}/turns", routes.turn, methods=["POST"]),
            Route("/npcs/{id}/interrupt", routes.interrupt, methods=["POST"]),
            Route("/npcs/{id}/look", routes.look, methods=["POST"]),
            Route("/npcs/{id}/release", routes.release, methods=["POST"]),
            Route("/npcs/{id}/do", routes.do, methods=["POST"]),
            Route("/npcs/{id}/place", routes.place, methods=["POST"]),
            Route("/npcs/{id}/detail", routes.detail, methods=["POST"]),
            Route("/npcs/{id}/result", routes.result, methods=["POST"]),
            Route("/npcs/{id}/save", routes.save),
            Route("/npcs/{id}/motion.{kind}", routes.motion),
            Route("/tools/{name}", routes.tool, methods=["POST"]),
            Route("/clips/{id}.{kind}", routes.clip),
            Route("/characters", files.put, methods=["PUT"]),
            Route("/characters/{name:path}", files.get),
            Route("/scenes/{id}/{actor:path}/motion.{kind}", routes.last_turn),
            WebSocketRoute("/scene", Endpoint(rooms).scene),
        ],
        exception_handlers={
            KinesicError: _refuse,
            HTTPException: _no_such_route,
            ClientDisconnect: lambda *_: Response(status_code=400),
            Exception: _refuse,
        },
        lifespan=lifespan,
    )


class _Routes:
    def __init__(self, workspace: Workspace, roster: Roster, rooms: Rooms) -> None:
        self.workspace, self.roster, self.rooms = workspace, roster, rooms

    def page(self, _: Request) -> Response:
        from ..viewer.web.chat import chat_page

        return HTMLResponse(chat_page(tuple(MOODS), tuple(STYLES)))

    async def create(self, request: Request) -> Response:
        body = await read_body(request, NewNpc)
        fields: dict[str, Any] = dict(body) | {"style": style_sent(body.style)}
        if body.save is not None:
            fields["save"] = saved = await asyncio.to_thread(read_save, body.save, SavedNpc)
            casting = saved.casting(body.character, body.voice)
            fields["character"], fields["voice"], fields["legs"] = casting
        fields["voice"] = voice = self.roster.voice(fields["voice"])
        name, npc, first = await self.roster.add(**fields)
        about = {"id": name, "model": npc.model.name, "scripted": npc.scripted}
        about |= {"seed": npc.actor.seed, "voice": voice and voice.name}
        events = [*first, *map(Note, doubts_about(npc.actor.character))]
        return await events_response(events, 201, **about, time=round(npc.actor.now(), 3))

    async def delete(self, request: Request) -> Response:
        self._npc(request)
        await self.roster.remove(request.path_params["id"])
        return Response(status_code=204)

    async def turn(self, request: Request) -> Response:
        body = await read_body(request, NewTurn)
        if bool((body.text or "").strip()) == bool(body.line):
            raise KinesicError(
                'Give either "text", which the player says, or "line", which the character says.'
            )
        check_word_times(body.word_times)
        if (utterance := body.utterance) and not body.line:
            raise KinesicError('letter_times and visemes are those of a "line". Give that.')
        things = None if body.things is None else as_things(body.things)
        mood = body.mood and as_mood(body.mood).name
        npc = self._set_clock(request, body)
        if things is not None:
            npc.actor.things = things
        shown = await npc.actor.set_detail(body.detail) if body.detail else []
        if body.line:
            events = npc.actor.perform(
                body.line, word_times=body.word_times, mood=mood, utterance=utterance
            )
        else:
            events = npc.reply(body.text or "", word_times=body.word_times, mood=mood)
        return EventStream(_after(shown, events), npc.actor.now)

    async def interrupt(self, request: Request) -> Response:
        body = await read_body(request, Interruption)
        if body.listen is not None:
            check_listening(body.listen)
        npc = self._set_clock(request, body)
        return await events_response(await npc.actor.interrupt(body.listen))

    async def look(self, request: Request) -> Response:
        body = await read_body(request, Look)
        if body.target is not None:
            # A target that is refused must not have set the clock.
            focus_of(body.target, checked_things(self._npc(request).actor.things), 0.0)
        npc = self._set_clock(request, body)
        return await events_response(await npc.actor.look_at(body.target))

    async def release(self, request: Request) -> Response:
        npc = self._set_clock(request, await read_body(request, Moment))
        return await events_response(await npc.actor.release())

    async def do(self, request: Request) -> Response:
        body = await read_body(request, Direction)
        things = None if body.things is None else as_things(body.things)
        actor = self._set_clock(request, body).actor
        if things is not None:
            actor.things = things
        return await events_response(await actor.do(body.direction, route=body.route))

    async def place(self, request: Request) -> Response:
        body = await read_body(request, Placing)
        # A place that is refused must not have set the clock.
        self._npc(request).actor.require_game_legs()
        npc = self._set_clock(request, body)
        return await events_response(await npc.actor.move_to(body.place, body.facing))

    async def detail(self, request: Request) -> Response:
        body = await read_body(request, Showing)
        npc = self._set_clock(request, body)
        return await events_response(await npc.actor.set_detail(body.detail))

    async def result(self, request: Request) -> Response:
        body = await read_body(request, ToolResult)
        self._npc(request).answer(body.call, body.result)
        return Response(status_code=204)

    async def save(self, request: Request) -> Response:
        return json_response(await self._npc(request).save())

    async def motion(self, request: Request) -> Response:
        actor = self._npc(request).actor
        if actor.turn is None:
            raise KinesicError("This character has had no turn yet. POST one first.")
        start, end = actor.turn.transcript.start, actor.turn.end
        if end - start > _LONGEST_MOTION:
            raise KinesicError(
                f"The last turn lasts over {_LONGEST_MOTION:g} s. Play it from its motion events."
            )
        clip = await asyncio.to_thread(actor.clip, start, end)
        return await self._file(clip, request, actor.character)

    async def last_turn(self, request: Request) -> Response:
        turns = self.rooms.get(request.path_params["id"]).turns
        clip, actor = await turns.of(request.path_params["actor"])
        return await self._file(clip, request, actor.character)

    async def tool(self, request: Request) -> Response:
        name = request.path_params["name"]
        if name not in TOOLS:
            return json_response({"error": f"There is {unknown('tool', name, TOOLS)}"}, 404)
        tool, arguments = TOOLS[name], await read_json(request)
        with while_connected(request.receive):
            return json_response((await tool.call_async(self.workspace, arguments)).to_json())
        raise ClientDisconnect

    async def clip(self, request: Request) -> Response:
        return await self._file(request.path_params["id"], request)

    def _npc(self, request: Request) -> Npc:
        return self.roster.get(request.path_params["id"])

    def _set_clock(self, request: Request, body: Moment) -> Npc:
        """Set the NPC's clock, and return the NPC. Whatever can refuse a request comes first."""
        npc = self._npc(request)
        if body.time is not None:
            npc.actor.set_time(body.time)
        return npc

    async def _file(
        self, source: str | Clip, request: Request, own: Character | None = None
    ) -> Response:
        kind, character = request.path_params["kind"], request.query_params.get("character")
        with while_connected(request.receive):
            return await download(self.workspace, source, kind, character, own)
        raise ClientDisconnect


async def _after(first: list[Event], rest: AsyncGenerator[Event]) -> AsyncGenerator[Event]:
    async with aclosing(rest):
        for event in first:
            yield event
        async for event in rest:
            yield event


async def _refuse(_: Request, error: Exception) -> Response:
    status = next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 500)
    return json_response({"error": public_message(error)}, status)


def name_of(route: Route | WebSocketRoute) -> str:
    method = min(route.methods or ()) if isinstance(route, Route) else "WebSocket"
    return f"{method} {route.path_format}"


async def _no_such_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    routes = [name_of(route) for route in request.app.routes]
    response = json_response(
        {"error": f"No such route. Use one of: {', '.join(routes)}."}, error.status_code
    )
    response.headers.update(error.headers or {})
    return response
