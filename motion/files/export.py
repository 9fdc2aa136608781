"""Saving motion in the kind of file that a name's extension asks for."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from ..clip import Clip
from ..clip.scenery import scenery
from ..clip.travel import travel
from ..disk import MAX_TEXT_BYTES, require_room, to_utf8, write_whole
from ..document import Document, as_clip, convert
from ..errors import KinesicError, quote
from ..formats.registry import DEFAULT_FORMAT
from ..rigs.character import MANNEQUIN, Character
from ..rigs.faces.abilities import asked_for
from ..rigs.limits import MAX_FPS, MAX_FRAMES, require_short
from ..rigs.retargeting import on_rig
from .bvh.reader import MAX_BYTES as MAX_BVH_BYTES
from .bvh.writer import write_bvh
from .characters import as_character
from .gltf.document import MAX_BYTES as MAX_GLTF_BYTES
from .gltf.vrma_writer import write_vrma
from .gltf.writer import write_glb
from .unity.reader import MAX_BYTES as MAX_ANIM_BYTES
from .unity.writer import write_anim

Motions: TypeAlias = Document | Clip | Sequence[Document | Clip]

_ONE_CLIP_WRITERS = {".vrma": write_vrma, ".bvh": write_bvh, ".anim": write_anim}
_FOR_ENGINES = (".glb", *_ONE_CLIP_WRITERS)
EXTENSIONS = (".json", *_FOR_ENGINES)
_MOST_BYTES = {
    ".json": MAX_TEXT_BYTES,
    ".glb": MAX_GLTF_BYTES,
    ".vrma": MAX_GLTF_BYTES,
    ".bvh": MAX_BVH_BYTES,
    ".anim": MAX_ANIM_BYTES,
}


def extension_of(path: str | os.PathLike[str]) -> str:
    """Return a file's extension in lower case, if it is one that can be written."""
    extension = Path(path).suffix.lower()
    if extension not in EXTENSIONS:
        choices = " or ".join(EXTENSIONS)
        raise KinesicError(
            f"Cannot tell what to write to {quote(path, 200)}. End the name in {choices}."
        )
    return extension


def require_options(extension: str, to: str | None, fps: float | None, in_place: bool) -> None:
    """Refuse options that mean nothing for a kind of file."""
    if extension != ".json" and to:
        raise KinesicError(
            f"A {extension} file has no JSON format. Leave {to} out, or write .json."
        )
    if extension == ".json" and (fps is not None or in_place):
        raise KinesicError(
            "A frame rate and playing in place are for files that engines play. Leave them out, or "
            f"write {' or '.join(_FOR_ENGINES)}."
        )
    if fps is not None and not 1 <= fps <= MAX_FPS:
        raise KinesicError(f"The frame rate is {fps:g}. Choose one from 1 to {MAX_FPS}.")


def encode(
    source: Motions,
    extension: str,
    to: str | None = None,
    *,
    polish: bool = False,
    character: Character | None = None,
    fps: float | None = None,
    in_place: bool = False,
) -> bytes:
    """Return a file's bytes. The arguments are `save`'s. What could not be read back is refused."""
    require_options(extension, to, fps, in_place)
    given = source if isinstance(source, Iterable) else [source]
    sources = [each if isinstance(each, Document) else as_clip(each) for each in given]
    if len(sources) != 1 and extension != ".glb":
        raise KinesicError(f"A {extension} file holds one clip. Write .glb, or a file for each.")
    if extension == ".json":
        content = _json(sources[0], to, polish)
    else:
        for each in sources:
            _require_short(each, fps)
        character = character or MANNEQUIN
        clips = [on_rig(each, character.rig, polish=polish) for each in sources]
        clips = [_at_rate(c if extension == ".vrma" else character.swung(c), fps) for c in clips]
        if extension == ".glb":
            content = write_glb(clips, character, in_place=in_place)
        else:
            clip = clips[0].shifted(-travel(clips[0])) if in_place else clips[0]
            written = _ONE_CLIP_WRITERS[extension](clip, character)
            content = to_utf8(written) if isinstance(written, str) else written
    require_room(len(content), _MOST_BYTES[extension], extension)
    return content


def save(
    source: Motions,
    path: str | os.PathLike[str],
    to: str | None = None,
    *,
    polish: bool = False,
    character: Character | str | os.PathLike[str] | None = None,
    fps: float | None = None,
    in_place: bool = False,
) -> Path:
    """Write a clip as .json, .glb, .vrma, .bvh or .anim, or several as .glb.

    JSON is in the format `to`, or else stays in its own, and suits any character. The others are
    solved on `character`, or on the mannequin. `in_place` takes out the travel over the floor.
    The file appears whole or not at all.
    """
    extension = extension_of(path)
    if character is not None:
        character = as_character(character)
    content = encode(
        source, extension, to, polish=polish, character=character, fps=fps, in_place=in_place
    )
    return write_whole(path, content)


def export_loss(source: Document | Clip, path: str | os.PathLike[str]) -> list[str]:
    """Return a note if a clip has props, supports or a face for which a file has no place."""
    extension = extension_of(path)
    pieces = scenery(as_clip(source)) if extension in _ONE_CLIP_WRITERS else []
    lost = [quote(p.name) if p.prop else f"the {p.name}" for p in pieces]
    if extension == ".bvh" and _has_authored_face(source):
        lost.append("the face")
    if not lost:
        return []
    names = ", ".join(dict.fromkeys(lost))
    return [f"A {extension} file holds only the body, and leaves out {names}. A .glb has it all."]


def _has_authored_face(source: Document | Clip) -> bool:
    """Say whether a face was asked for. A performance blinks and speaks unasked."""
    asked = asked_for(as_clip(source)) - {"look"}
    if isinstance(source, Document):
        return bool(asked)
    return "speak" not in asked and bool(asked - {"blink"})


def _json(source: Document | Clip, to: str | None, polish: bool) -> bytes:
    own = source.json_format.name if isinstance(source, Document) else DEFAULT_FORMAT
    if isinstance(source, Document) and polish:
        source = source.clip(polish=True)
    written = convert(source, to or own)
    if not written.valid:
        raise KinesicError(
            f"{written.format} cannot hold this motion ({written.problems[0]}) Split it up, or "
            f"write {' or '.join(_FOR_ENGINES)}."
        )
    return written.text().encode()


def _require_short(source: Document | Clip, fps: float | None) -> None:
    """Hold a clip to the readers' limits, before any time goes into solving it."""
    clip = source.draft.pose if isinstance(source, Document) else source
    frames = clip.frames if fps is None else clip.duration * fps + 1
    if fps is not None and frames > MAX_FRAMES:
        raise KinesicError(
            f"At {fps:g} a second the file would have {frames:,.0f} frames, and the limit for "
            f"reading one is {MAX_FRAMES:,}. Lower the frame rate, or split the clip up."
        )
    require_short(clip.duration, frames, clip.rotations.shape[1])


def _at_rate(clip: Clip, fps: float | None) -> Clip:
    if fps is None:
        return clip
    # The rate is exact, which makes the clip up to half a frame longer or shorter.
    clip = clip.resample(fps)
    return replace(clip, duration=(clip.frames - 1) / fps)
