"""Tools that make a clip from words, and that hand one over."""

import asyncio
import json
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BaseModel, Field

from ...motion import KinesicError, describe, parse, score
from ...motion.clip import FPS
from ...motion.disk import write_whole
from ...motion.formats.registry import DEFAULT_FORMAT
from ...motion.library.compose import plan
from ...motion.loss import conversion_loss
from ..allowance import spend
from ..animator import Animation, Animator
from ..workspace import Workspace, spend_on
from .arguments import CharacterFile, ClipArgument, Expect, FormatName, StatedFormat
from .checking import Scoring, playable, scored
from .computing import compute
from .tool import Result

_MOST_DETAILED = 12
_LONGEST_INLINE = 30_000

Request = Annotated[str, Field(description='Such as "wave twice with the left hand, then bow".')]


class Animated(Scoring):
    model: str = Field(description="What wrote it; `offline` is the fixed gesture library.")
    attempts: int


class GestureOut(BaseModel, defer_build=True):
    name: str
    description: str
    tags: list[str]
    sided: bool


class Gestures(Result):
    gestures: list[GestureOut]


class Exported(Result):
    clip_id: str | None
    path: str | None = None
    bytes: int
    clip: dict[str, Any] | None = Field(
        default=None, description="The JSON itself, if no path was given."
    )


def request_animation(
    workspace: Workspace, text: Request, format: FormatName = DEFAULT_FORMAT, expect: Expect = None
) -> Animated:
    """Turns a request in words into a checked clip, and returns its clip_id and what it does.

    The server's own model writes it. By default that is the gesture library (see list_gestures),
    which understands left, right, both, counts, adverbs, "then" and "while", and says so when it
    has no such gesture. In that case, write the clip yourself and call score_clip.
    """
    animation = Animator(workspace.model, format=format).animate(text, expect or ())
    return _animated(workspace, animation)


async def request_animation_async(
    workspace: Workspace, text: str, format: str, expect: list[str] | str | None
) -> Animated:
    if workspace.model_name == "offline":
        return await compute(_from_the_library, workspace, text, format, expect)
    animator = await asyncio.to_thread(lambda: Animator(workspace.model, format=format))
    animation = await animator.animate_async(text, expect or ())
    return await asyncio.to_thread(_animated, workspace, animation)


def _from_the_library(
    workspace: Workspace, text: str, format: str, expect: list[str] | str | None
) -> Animated:
    # The animator has the better words for a request that the library cannot meet.
    with suppress(KinesicError):
        for step in plan(text, workspace.library):
            for choice in step:
                spend_on(choice.perform())
    return request_animation(workspace, text, format, expect)


def _animated(workspace: Workspace, animation: Animation) -> Animated:
    model = workspace.model.name
    source = "From the gesture library" if model == "offline" else f"Written by {model}"
    lines = [*animation.score.details(), f"{source}; {animation.clip().duration:g} s long:"]
    lines += [*map(str, describe(animation.clip())), *animation.notes]
    fields = scored(workspace, animation.document, animation.score, lines)
    return Animated(**fields, model=model, attempts=len(animation.attempts))


def list_gestures(
    workspace: Workspace,
    query: Annotated[str, Field(description='A topic or an action, such as "greeting".')] = "",
) -> Gestures:
    """Searches the ready-made gestures; with no query, names them all. Give a name to
    request_animation to get its clip."""
    found = workspace.library.search(query)
    if not query.strip():
        text = f"{len(found)} gestures: {', '.join(gesture.name for gesture in found)}."
    elif found := found[:_MOST_DETAILED]:
        text = "\n".join(f"{gesture.name}: {gesture.description}" for gesture in found)
    else:
        text = (
            "No gesture matches. Leave the query out to see them all, or write the clip yourself."
        )
    listed = [
        GestureOut(name=g.name, description=g.description, tags=list(g.tags), sided=bool(g.side))
        for g in found
    ]
    return Gestures(text=text, gestures=listed)


def export_clip(
    workspace: Workspace,
    clip: ClipArgument,
    path: Annotated[
        str | None,
        Field(
            description='A file name in the server\'s folder, such as "wave.glb" or "wave.json".'
        ),
    ] = None,
    format: StatedFormat = None,
    to: Annotated[str | None, Field(description="For JSON: the format to convert it to.")] = None,
    polish: Annotated[bool, Field(description="Add breathing and follow-through.")] = False,
    overwrite: Annotated[bool, Field(description="Replace a file that is already there.")] = False,
    character: CharacterFile = None,
    fps: Annotated[float | None, Field(description="Frames a second, if not 30.")] = None,
    in_place: Annotated[bool, Field(description="Take out the travel over the floor.")] = False,
) -> Exported:
    """Saves a clip as .glb (any engine or viewer), .vrma (VRM avatars), .bvh, .anim (Unity) or
    .json, on a mannequin or on `character`, and reports any goal that the character cannot reach.
    With no `path` it saves nothing and returns the clip's JSON, so that you can read its tracks."""
    from ...motion.files.export import encode, export_loss, extension_of

    document, clip_id = playable(workspace, clip, format)
    extension, loaded = extension_of(path) if path else ".json", workspace.character(character)
    target = workspace.path(path) if path else None
    spend(seconds=document.draft.pose.duration * max((fps or FPS) / FPS - 1, 0))
    content = encode(
        document, extension, to, polish=polish, character=loaded, fps=fps, in_place=in_place
    )
    if not target:
        if len(content) > _LONGEST_INLINE:
            raise KinesicError(f"The JSON is {len(content)} bytes, too long to show. Give a path.")
        return Exported(
            text=content.decode(), clip_id=clip_id, bytes=len(content), clip=json.loads(content)
        )

    text = f"Saved {clip_id} as {target} ({len(content)} bytes)."
    judged = score(document, character=loaded)
    if not judged.plausible:
        text += " It is not plausible: call score_clip to see why, or repair_clip."
    if to and not polish:
        text = " ".join([text, *conversion_loss(document, parse(content.decode(), to))])
    text = " ".join([text, *export_loss(document, target)])
    if loaded:
        from ...motion.rigs.omissions import left_out

        text = "\n".join([text, *judged.details(), *left_out(loaded, document.clip())])
    # The file comes last, so that a call that is cancelled at any moment before leaves no trace.
    spend()
    if not overwrite and target.is_file() and target.read_bytes() != content:
        raise KinesicError(f"{target} is already there. Choose another name, or set overwrite.")
    write_whole(target, content)
    return Exported(text=text, clip_id=clip_id, path=str(target), bytes=len(content))
