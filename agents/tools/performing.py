"""The tool that gives a spoken line its gestures."""

import asyncio
from importlib import import_module
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated

from pydantic import BaseModel, Field

from ...acting.moods import MOODS
from ...acting.styles import STYLES, preset
from ...motion import KinesicError, convert, score
from ..allowance import MOST_SECONDS, spend
from ..workspace import Workspace
from .arguments import CharacterFile
from .checking import Scoring, scored
from .computing import compute, compute_apart

# Actors and rigs take a tenth of the server's start to import, so they load for the first line.
if TYPE_CHECKING:
    from ...motion.rigs.character import Character
    from ..npc import Performance

_DEADLINE, _LONGEST_PAUSE, _LONGEST_CLIP = 60.0, 10.0, 600.0
_BYTES_A_SECOND = 15
"""About how fast a line is spoken, in its UTF-8. That holds across scripts better than signs do."""


class Gesture(BaseModel, defer_build=True, from_attributes=True):
    """A gesture, with the word and the seconds that it was given."""

    name: str
    cue: str
    source: str = Field(description="library, invented, remembered, fallback or automatic.")
    word: int
    start: float
    end: float
    expect: tuple[str, ...]
    stroke: float


class Performed(Scoring):
    speech: str = Field(description="The line without its cues.")
    duration: float
    gestures: list[Gesture]
    word_times: list[float]


def perform_line(
    workspace: Workspace,
    line: Annotated[
        str, Field(max_length=4000, description='Such as "[gesture: wave] Hello there!".')
    ],
    word_times: Annotated[
        list[float] | None,
        Field(description="Each word's second, from a speech engine. Else estimated."),
    ] = None,
    things: Annotated[
        dict[str, list[float]] | None,
        Field(description='What to point at, in metres [left, up, forward]: {"door": [2, 1, 3]}.'),
    ] = None,
    character: CharacterFile = None,
    mood: Annotated[str, Field(description=f"One of {', '.join(MOODS)}.")] = "neutral",
    style: Annotated[str, Field(description=f"One of {', '.join(STYLES)}.")] = "neutral",
    seed: Annotated[int, Field(description="Another seed gives another take.")] = 0,
) -> Performed:
    """Gives a line of dialogue a body: one clip, with gestures timed to its words.

    Put a cue such as [gesture: nod twice] or [gesture: point at door] before the word that it goes
    with; list_gestures has the names. [mood: sad] changes the mood. Between cues, the hands, head
    and body keep time with the words by themselves.
    """
    _check(line, word_times)
    body = workspace.character(character)
    performing = _perform(workspace, line, word_times, things, mood, style, seed)
    return _report(workspace, asyncio.run(performing), body)


async def perform_line_async(
    workspace: Workspace,
    line: str,
    word_times: list[float] | None,
    things: dict[str, list[float]] | None,
    character: str | None,
    mood: str,
    style: str,
    seed: int,
) -> Performed:
    _check(line, word_times)
    seconds = max([len(line.encode(errors="ignore")) / _BYTES_A_SECOND, *(word_times or ())])
    if seconds > MOST_SECONDS and workspace.model_name:
        return await compute_apart(
            perform_line, workspace, line, word_times, things, character, mood, style, seed
        )
    body = await compute(Workspace.character, workspace, character)
    performance = await _perform(workspace, line, word_times, things, mood, style, seed)
    return await compute(_report, workspace, performance, body)


def _check(line: str, word_times: list[float] | None) -> None:
    if not line.strip():
        raise KinesicError("The line is empty. Give the words that the character says.")
    if any(b - a > _LONGEST_PAUSE for a, b in pairwise([0, *(word_times or ())])):
        raise KinesicError(
            f"word_times has a pause of over {_LONGEST_PAUSE:g} s. Give them in seconds from the "
            "line's start, or split the line there."
        )


async def _perform(
    workspace: Workspace,
    line: str,
    word_times: list[float] | None,
    things: dict[str, list[float]] | None,
    mood: str,
    style: str,
    seed: int,
) -> "Performance":
    # On a thread, so that the first line does not hold up the event loop.
    await asyncio.to_thread(import_module, "..npc", __package__)
    from ..npc import Actor
    from ..npc.repertoire import inventor

    animator = inventor(await asyncio.to_thread(lambda: workspace.model))
    actor = Actor(
        animator=animator,
        library=workspace.library,
        things=things,
        deadline=_DEADLINE,
        clock=lambda: 0.0,
        mood=mood,
        style=preset(style),
        seed=seed,
    )
    try:
        return await actor.perform_line_async(line, word_times=word_times or ())
    finally:
        await actor.aclose()


def _report(
    workspace: Workspace, performance: "Performance", body: "Character | None"
) -> Performed:
    from ...motion.rigs.omissions import doubts_about

    clip = performance.clip
    if clip.duration > _LONGEST_CLIP:
        raise KinesicError(
            f"The line takes {clip.duration:.0f} s to say, and a clip lasts at most "
            f"{_LONGEST_CLIP:g} s. Split it up."
        )
    spend(seconds=clip.duration, goals=len(clip.goals))
    # A stored clip suits any character: it keeps its goals, which are solved on each.
    document = convert(clip, "anatomical")
    judged = score(document, character=body)
    lines = [f"It says: {performance.text}", *performance.notes, *judged.details()]
    lines += doubts_about(body) if body else []
    lines += [f"{g.start:.1f}-{g.end:.1f} s: {g.name} ({g.source})" for g in performance.gestures]
    return Performed(
        **scored(workspace, document, judged, lines),
        speech=performance.text,
        duration=clip.duration,
        gestures=[*map(Gesture.model_validate, performance.gestures)],
        word_times=list(performance.word_times),
    )
