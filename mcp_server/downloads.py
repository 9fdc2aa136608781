"""The files that the engine routes hand out, made where they hold up no character."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace

from starlette.responses import Response, StreamingResponse

from ..agents import Workspace
from ..agents.allowance import spend
from ..agents.npc import Frames
from ..agents.tools.computing import compute
from ..agents.workspace import spend_on
from ..motion import Clip, Document
from ..motion.clip import FPS
from ..motion.document import as_clip
from ..motion.files.export import encode, extension_of
from ..motion.rigs.character import Character
from .wire import encoded_in_pieces

_PIECE_BYTES = 2**18


async def download(
    workspace: Workspace,
    source: str | Clip,
    kind: str,
    character: str | None,
    own: Character | None = None,
) -> Response:
    """Return a clip, or the one with an id, as a file: on the named `character`, or on `own`."""
    content = await compute(_content, workspace, source, kind, character, own)
    media_type = "application/json" if kind == "frames" else "application/octet-stream"
    return download_of(content, media_type)


def download_of(content: bytes, media_type: str) -> Response:
    length = {"content-length": str(len(content))}
    return StreamingResponse(_pieces(content), headers=length, media_type=media_type)


def _content(
    workspace: Workspace,
    source: str | Clip | Document,
    kind: str,
    character: str | None,
    own: Character | None,
) -> bytes:
    if isinstance(source, str):
        spend_on(source := workspace.recall(source))
    elif isinstance(source, Clip):
        spend(seconds=source.duration)
    if kind == "frames":
        clip = as_clip(source)
        clip = replace(clip, duration=max(round(clip.duration * FPS), 1) / FPS).resample(FPS)
        return encoded_in_pieces(Frames(**vars(clip.poses), rig=clip.rig).json)
    body = workspace.character(character) or own
    return encode(source, extension_of(f"clip.{kind}"), character=body)


async def _pieces(content: bytes) -> AsyncIterator[bytes]:
    """Sent whole, a large file would be copied several times over while the event loop waits."""
    for start in range(0, len(content), _PIECE_BYTES):
        yield content[start : start + _PIECE_BYTES]
        await asyncio.sleep(0)
