"""The MCP App: the web player, which a chat host shows beside a tool's result."""

from typing import Any

from mcp.server.apps import APP_MIME_TYPE, Apps
from mcp.server.mcpserver.resources import FunctionResource

from ..agents import Workspace
from ..motion import score

PLAYER = "ui://kinesic/player.html"
SHOWN_FOR = ("request_animation", "preview_clip")
"""The tools whose results a person would want to watch."""
_KEY = "kinesic/player"


def player_extension() -> Apps:
    """Return the extension. Its page is made only when a host asks for it."""
    apps = Apps()
    apps.add_resource(
        FunctionResource(
            uri=PLAYER,
            name="player",
            description="Plays a clip on the mannequin, with its findings on the timeline.",
            mime_type=APP_MIME_TYPE,
            fn=_page,
        )
    )
    return apps


def tool_meta(name: str) -> dict[str, Any] | None:
    return {"ui": {"resourceUri": PLAYER}} if name in SHOWN_FOR else None


def result_meta(workspace: Workspace, clip_id: str) -> dict[str, Any]:
    """Return the motion for the player. It goes in `_meta`, which costs a model no tokens."""
    from ..viewer.web.view import pack_entry

    document = workspace.document(clip_id)
    clip = document.clip()
    return {_KEY: pack_entry(clip.name, clip, score(document))}


def _page() -> str:
    from ..viewer.web.view import inline_page

    return inline_page(_KEY)
