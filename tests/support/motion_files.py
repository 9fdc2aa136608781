"""The smallest sound file of each kind, and everything that the product does with such a file."""

import base64
import json
import re
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np

from kinesic.motion import KinesicError, load, score
from kinesic.motion.body.bones import BODY_BONES, BONES
from kinesic.motion.files.characters import load_character
from kinesic.motion.files.export import encode
from kinesic.motion.files.gltf.builder import GlbBuilder
from kinesic.motion.files.gltf.document import parse_gltf
from kinesic.motion.files.gltf.writer import write_glb
from kinesic.motion.rigs.bone_map import map_bones
from kinesic.motion.rigs.character import Character
from support.skeletons import dressed, motion

WRITTEN = (".glb", ".vrma", ".bvh", ".anim")


def brief(writer, dialect="mixamo", **options):
    """Return `dressed`'s motion as three frames, in the text of `bvh_text` or its like."""
    skeleton, take = dressed(dialect, **options)
    tracks = {
        kind: {node: track[::15] for node, track in getattr(take, kind).items()}
        for kind in ("rotations", "translations")
    }
    return writer(skeleton, replace(take, frames=3, duration=2 / 30, **tracks))


@cache
def brief_clip():
    return replace(motion().resample(2), duration=2 / 30)


@cache
def _glb():
    bone_map = map_bones(dressed(unit=1.0)[0])
    return write_glb([brief_clip()], Character("", bone_map, {n: n for n in range(BODY_BONES)}))


def stick_figure(extension=None):
    """Return a builder with a skinned, animated figure. Node i is `BONES[i]`."""
    gltf = parse_gltf(_glb())
    builder = GlbBuilder(gltf.document, gltf.binary)
    bones = {bone: {"node": node} for node, bone in enumerate(BONES[:BODY_BONES])}
    if extension == "VRM":
        bones = [{"bone": bone} | entry for bone, entry in bones.items()]
    if extension:
        builder.document["extensions"] = {extension: {"humanoid": {"humanBones": bones}}}
    return builder


def as_text(builder):
    """Return a builder's file as .gltf, with its buffer in a data URI."""
    gltf = parse_gltf(builder.to_bytes())
    uri = "data:application/octet-stream;base64," + base64.b64encode(gltf.binary).decode()
    gltf.document["buffers"][0]["uri"] = uri
    return json.dumps(gltf.document, indent=0)


def use(path, data, **options):
    """Write a file. Then import and score it as a clip, and write a clip on it as a character."""
    path.write_bytes(data)
    try:
        document = load(path, **options)
        clip = document.clip()
        assert np.isfinite(clip.rotations).all() and np.isfinite(clip.root).all()
        json.dumps(score(document).to_json(), allow_nan=False)
    except KinesicError:
        with suppress(KinesicError):
            _play_on(path, len(data))
        raise
    _play_on(path, len(data))


def _play_on(path, choice):
    character = load_character(path)
    assert np.isfinite(character.rig.positions).all()
    assert np.isfinite(character.rig.build.stretch).all()
    extension = WRITTEN[choice % len(WRITTEN)]
    written = encode(brief_clip(), extension, character=character)
    if extension in (".bvh", ".anim"):
        assert not re.search(rb"(?m)(?:^|OFFSET.* |[xyzw]: |\d\.\d+ )-?(?:nan|inf)\b", written)
