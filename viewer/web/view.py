"""The pages that play finished clips: in a browser, and inside a chat host."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ... import __version__
from ...motion import Clip, Score
from ...motion.body.flesh import PLACES
from ...motion.body.rig import STANDARD_RIG, Rig
from ...motion.clip import FPS
from . import three
from .packing import PALETTE, pack_clip, pack_findings, pack_mannequin, pack_scenery
from .page import ASSETS, page

if TYPE_CHECKING:
    from ...motion.rigs.character import Character

_STYLES = [ASSETS / "view.css"]
_MOST_FRAMES = 3600


def pack_entry(name: str, clip: Clip, judged: Score) -> dict[str, Any]:
    """Return a clip with its caption and findings, as `assets/stage.js` takes it."""
    return {
        "name": name,
        "summary": judged.summary(),
        "findings": pack_findings(judged.findings),
        "clip": pack_clip(clip, min(FPS, _MOST_FRAMES / clip.duration)),
    }


def view_page(
    shown: Sequence[tuple[str, Clip, Score]],
    character: "Character | None" = None,
    three_folder: Path | None = None,
) -> str:
    """Return a page on which named clips play side by side, on a character or the mannequin."""
    entries = [pack_entry(*row) for row in shown]
    data: dict[str, Any] = {"entries": entries, "mannequin": pack_mannequin()}
    title, body, allow = ", ".join(name for name, _, _ in shown), "<main>Loading…</main>", {}
    if character is not None:
        clips = [clip for _, clip, _ in shown]
        data["character"] = _pack_character(character, clips, three_folder)
        imports, allow = three.importing(data["character"]["modules"], three_folder)
        body += f"\n{imports}"
    return page(title, body, ASSETS / "view.js", data=data, styles=_STYLES, allow=allow)


def inline_page(key: str) -> str:
    """Return the MCP App, which plays the entry that a tool result has at `key` in its `_meta`."""
    data = {"mannequin": pack_mannequin(), "key": key, "version": __version__}
    body = '<main class="inline">Waiting for the clip…</main>'
    return page("kinesic", body, ASSETS / "chat-app.js", data=data, styles=_STYLES)


def _pack_character(
    character: "Character", clips: list[Clip], folder: Path | None
) -> dict[str, Any]:
    from ...motion.files.gltf.bodies import embodied
    from ...motion.files.gltf.writer import write_glb
    from ...motion.rigs.retargeting import on_rig

    character, gltf = embodied(character)
    # The camera frames a person of the mannequin's height.
    zoom, to_ours = _height(STANDARD_RIG) / _height(character.rig), character.bone_map.to_ours
    origin = to_ours(np.zeros(3))
    to_stage = zoom * np.column_stack([*(to_ours(np.eye(3)) - origin), origin])
    extensions = gltf.document.get("extensionsUsed", [])
    modules = three.modules_for(extensions, folder)
    # The page draws the scenery itself, as it does for the mannequin.
    clips = [on_rig(clip, character.rig) for clip in clips]
    bodies = [replace(clip, props=(), supports=()) for clip in clips]
    return {
        "glb": base64.b64encode(write_glb(bodies, character)).decode(),
        "clips": len(clips),
        "scenery": [pack_scenery(clip) for clip in clips],
        "colours": PALETTE,
        "zoom": zoom,
        "modules": modules,
        "lacksToon": modules != three.modules_for(extensions),
        "packages": f"three@{three.VERSION} {three.VRM}@{three.VRM_VERSION}",
        "toStage": [*to_stage.tolist(), [0, 0, 0, 1]],
        "nodes": dict(character.bone_map.bones),
    }


def _height(rig: Rig) -> float:
    crown = PLACES["top_of_head"]
    return float((rig.positions[crown.bone] + crown.offset(rig))[1])
