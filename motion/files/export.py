"""Saving motion in the kind of file that a name's extension asks for."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from ..clip import Clip
from ..clip.travel import travel
from ..disk import to_utf8, write_whole
from ..document import Document, as_clip, convert
from ..errors import KinesicError, quote
from ..formats.registry import DEFAULT_FORMAT
from ..rigs.character import MANNEQUIN, Character
from ..rigs.limits import MAX_FPS, require_few_poses
from ..rigs.retargeting import on_rig
from .bvh.writer import write_bvh
from .characters import as_character
from .gltf.vrma_writer import write_vrma
from .gltf.writer import write_glb
from .unity.writer import write_anim

Motions: TypeAlias = Document | Clip | Sequence[Document | Clip]

_ONE_CLIP_WRITERS = {".vrma": write_vrma, ".bvh": write_bvh, ".anim": write_anim}
_FOR_ENGINES = (".glb", *_ONE_CLIP_WRITERS)
EXTENSIONS = (".json", *_FOR_ENGINES)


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
    """Return a file's bytes. The arguments are `save`'s."""
    require_options(extension, to, fps, in_place)
    given = source if isinstance(source, Iterable) else [source]
    sources = [each if isinstance(each, Document) else as_clip(each) for each in given]
    if len(sources) != 1 and extension != ".glb":
        raise KinesicError(f"A {extension} file holds one clip. Write .glb, or a file for each.")
    if extension == ".json":
        return _json(sources[0], to, polish)

    character = character or MANNEQUIN
    clips = [on_rig(source, character.rig, polish=polish) for source in sources]
    if fps is not None:
        clips = [_at_rate(clip, fps) for clip in clips]
    if in_place:
        clips = [replace(clip, root=clip.root - travel(clip)) for clip in clips]
    if extension == ".glb":
        return write_glb(clips, character)
    content = _ONE_CLIP_WRITERS[extension](clips[0], character)
    return to_utf8(content) if isinstance(content, str) else content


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


def _at_rate(clip: Clip, fps: float) -> Clip:
    """Return a clip at exactly this rate, which makes it up to half a frame longer or shorter."""
    require_few_poses(clip.duration * fps, clip.rotations.shape[1])
    clip = clip.resample(fps)
    return replace(clip, duration=(clip.frames - 1) / fps)
