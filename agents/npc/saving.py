"""From a character to its save, and back."""

import asyncio
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ...acting.moods import as_mood
from ...acting.moves import LONGEST_MOVE, Move
from ...acting.postures import Posture
from ...acting.saving import BodyState, state_of
from ...acting.styles import Temper, style_sent
from ...acting.things import as_things
from ...motion import Clip, KinesicError, convert, parse
from ...motion import rotations as rot
from ...motion.arrays import UP
from ...motion.body.face import FACE_CURVES
from ...motion.body.rig import Rig
from ...motion.clip import FPS, frame_at
from ...motion.clip.packing import pack, unpack
from ...motion.errors import quote
from .actor import Actor
from .events import Event, Grab
from .game_tools import GameTools
from .memory import Deed, Exchange, Memory
from .prompt import check_persona
from .saves import SavedBody, SavedMove, SavedNpc, read_save

_SAME_BUILD = 0.001
"""Metres."""


async def save_npc(persona: str, memory: Memory, tools: GameTools, actor: Actor) -> dict[str, Any]:
    now = actor.now()
    frame = frame_at(now)
    playing = await asyncio.to_thread(actor.clip, (frame - 1) / FPS, frame / FPS)
    body = await actor.worker.change(lambda blocking: state_of(blocking, playing, frame))
    # What it has yet to say of its line will not be said.
    exchanges = [
        {"said": e.said, "answer": e.answer_by(now), "deeds": [*map(asdict, e.deeds)]}
        for e in memory.exchanges
    ]
    fields = {
        "time": now,
        "persona": persona,
        "character": actor.character_file,
        "voice": actor.voice and actor.voice.name,
        "legs": actor.legs,
        "seed": actor.seed,
        "mood": actor.mood,
        "style": asdict(actor.style),
        "tools": tools.declared,
        "things": {name: asdict(thing) for name, thing in as_things(actor.things).items()},
        "memory": exchanges,
        "overheard": list(memory.overheard),
        "holding": [asdict(grab) for grab in actor.holding(now).values()],
        "gestures": [*map(_saved_move, actor.repertoire.remembered)],
        "body": _saved_body(body),
    }
    return SavedNpc.model_validate(fields).model_dump(mode="json")


async def load_npc(
    save: Mapping[str, Any] | SavedNpc,
    memory: Memory,
    tools: GameTools,
    actor: Actor,
    set_time: bool,
) -> tuple[str, list[Event]]:
    """Put a save into a character's parts, and return its persona and its motion."""
    # All that can refuse the save comes first.
    saved = read_save(save, SavedNpc)
    check_persona(saved.persona)
    things, temper = as_things(saved.things), _temper(saved.mood, saved.style)
    gestures = await asyncio.to_thread(lambda: [*map(_move, saved.gestures)])
    body = await asyncio.to_thread(_body, saved.body, actor.character.rig)
    tools.declare(saved.tools)

    memory.exchanges.clear()
    memory.exchanges += (
        Exchange(each.said, each.answer, [Deed(**vars(deed)) for deed in each.deeds])
        for each in saved.memory
    )
    memory.overheard.clear()
    memory.overheard += saved.overheard
    actor.things, actor.mood, actor.style = things, temper.mood.name, temper.style
    for move in gestures:
        actor.repertoire.remember(move)
    events = await actor.resume(body, saved.seed, saved.time if set_time else None)
    for held in saved.holding:
        turn = rot.normalise(np.array(held.rotation)).tolist()
        events += await actor.take_up(Grab(held.thing, held.hand, actor.now(), held.offset, turn))
    return saved.persona, [*events, *await actor.begin()]


def _saved_body(body: BodyState) -> SavedBody:
    return SavedBody(
        posture=body.posture.value,
        hips_height=float(body.rests_in.rig.positions[0, 1]),
        rests_in=pack(body.rests_in),
        playing=pack(body.playing),
        mood=body.temper.mood.name,
        style=asdict(body.temper.style),
        holds=[*map(_saved_move, body.holds)],
        looks_at=body.looks_at,
        partner=body.partner,
    )


def _body(saved: SavedBody, rig: Rig) -> BodyState:
    rests_in, playing = _frames(saved.rests_in, rig), _frames(saved.playing, rig)
    if abs(saved.hips_height - rig.positions[0, 1]) > _SAME_BUILD:
        rests_in, playing = _grounded(rests_in), _grounded(playing)
    temper, holds = _temper(saved.mood, saved.style), tuple(map(_move, saved.holds))
    return BodyState(
        Posture(saved.posture), rests_in, playing, temper, holds, saved.looks_at, saved.partner
    )


def _grounded(clip: Clip) -> Clip:
    return clip.shifted(-clip.underside.bearing.min(axis=1)[:, None] * UP)


def _temper(mood: str, style: dict[str, Any]) -> Temper:
    return Temper(style_sent(style), as_mood(mood))


def _frames(packed: dict[str, Any], rig: Rig) -> Clip:
    try:
        clip = unpack(packed)
        curves = {name: v for name, v in clip.poses.curves.items() if name in FACE_CURVES}
        numbers = np.concatenate(
            [clip.root.ravel() / 1e6, clip.rotations.ravel(), *curves.values()]
        )
        if clip.frames == 2 and (np.abs(numbers) <= 1.001).all():
            poses = replace(clip.poses, rotations=rot.normalise(clip.rotations), curves=curves)
            return Clip.of("", poses, rig=rig)
    except (ValueError, LookupError, TypeError):
        pass
    raise KinesicError('The save is damaged at "body": its poses cannot be read.')


def _saved_move(move: Move) -> SavedMove:
    document = move.document
    written = document if document.format == "anatomical" else convert(document, "anatomical")
    return SavedMove(name=move.name[:240], clip=written.data, aim=move.aim)


def _move(saved: SavedMove) -> Move:
    duration = saved.clip.get("duration")
    is_short = isinstance(duration, int | float) and duration <= 5 * LONGEST_MOVE
    if not (is_short and (document := parse(saved.clip, "anatomical")).valid):
        raise KinesicError(
            f"The save is damaged: its gesture {quote(saved.name)} is no short clip."
        )
    return Move(saved.name, document, aim=saved.aim)
