"""Writing Unity's text .anim: a generic clip, with a curve on each bone's path."""

import json
import re
import zlib
from collections.abc import Iterator, Mapping

import numpy as np

from ...arrays import Floats
from ...clip import Clip
from ...disk import require_room, to_utf8
from ...rigs.character import FACE_MESH, FACE_NODE, MANNEQUIN, Character
from ..gltf.kept import gltf_of, is_vrm0
from .curves import BLEND_SHAPE, FULL_WEIGHT
from .reader import MAX_BYTES, shape_name

_STILL = 1e-6
_POSITION, _ROTATION = 1, 2
"""How Unity numbers the attributes of a Transform."""
_TRANSFORM, _BLEND_SHAPE = (4, 0), (137, 20)
"""The `typeID` and the `customType` of a binding."""
_PLAIN = re.compile(r"[A-Za-z_][\w:./|-]*( [\w./|-][\w:./|-]*)*", re.ASCII)
_NOT_TEXT = ("null", "true", "false", "yes", "no", "on", "off", "y", "n")
"""Bare words that YAML 1.1 takes for nothing, or for a truth value."""


def write_anim(clip: Clip, character: Character = MANNEQUIN) -> str:
    """Return a clip for an Animator on the object that holds the character's top nodes."""
    take = character.take(clip)
    # Unity is left-handed. Its importers mirror x, except UniVRM's for VRM 0.x, which mirrors z.
    mirror = np.array([1, 1, -1] if is_vrm0(character) else [-1, 1, 1])
    metres = character.skeleton.unit or character.bone_map.scale
    rotations = {_path(character, n): q * (*-mirror, 1) for n, q in take.rotations.items()}
    positions = {_path(character, n): p * mirror * metres for n, p in take.translations.items()}
    shapes = {
        (_path(character, morph.node), shape_name(morph)): values[:, None] * FULL_WEIGHT
        for morph, values in take.weights.items()
    }
    keys = sum(len(v[_keyed(v)]) for v in [*rotations.values(), *positions.values()])
    require_room(keys * len(_key("xyz").replace("%.8g", "0")), MAX_BYTES, ".anim")
    bindings = [(path, _POSITION, *_TRANSFORM) for path in positions]
    bindings += [(path, _ROTATION, *_TRANSFORM) for path in rotations]
    bindings += [(path, zlib.crc32(to_utf8(name)), *_BLEND_SHAPE) for path, name in shapes]
    return _CLIP.format(
        name=_scalar(clip.name),
        rotations="\n".join(_curves(rotations, clip.times)),
        positions="\n".join(_curves(positions, clip.times)),
        shapes="".join(f"\n{line}" for line in _shapes(shapes, clip.times)) or " []",
        rate=round(clip.fps),
        bindings="\n".join(
            _BINDING.format(
                path=zlib.crc32(to_utf8(path)), attribute=attribute, type=kind, custom=custom
            )
            for path, attribute, kind, custom in bindings
        ),
        duration=f"{clip.duration:.8g}",
        loop=int(clip.loop),
    )


def _path(character: Character, node: int) -> str:
    if node == FACE_NODE:
        return FACE_MESH
    names, lineage = character.skeleton.names, character.skeleton.lineage(node)
    if gltf_of(character):
        return "/".join(names[above] or f"Node-{above}" for above in lineage)
    return "/".join(filter(None, (names[above] for above in lineage)))


def _curves(tracks: Mapping[str, Floats], times: Floats) -> Iterator[str]:
    for path, values in tracks.items():
        frames = _keyed(values)
        at, values = times[frames], values[frames]
        slopes, key = np.gradient(values, at, axis=0), _key("xyzw"[: values.shape[1]])
        rows = np.column_stack([at, np.hstack([values, slopes, slopes]).round(7) + 0.0])
        yield _BEFORE_KEYS
        yield from (key % tuple(row) for row in rows.tolist())
        yield _AFTER_KEYS
        yield f"    path: {_scalar(path)}"


def _shapes(tracks: Mapping[tuple[str, str], Floats], times: Floats) -> Iterator[str]:
    key = _KEY.format(vector="%.8g", weight="0.3333333")
    for (path, name), values in tracks.items():
        # A face rests most of the time, and a lid must not overshoot: so straight lines, and no
        # keys where nothing changes.
        slopes = np.pad(np.diff(values[:, 0].round(3)) / np.diff(times), 1)
        kept = np.pad((slopes[1:-2] != 0) | (slopes[2:-1] != 0), 1, constant_values=True)
        numbers = np.column_stack([values, slopes[:-1], slopes[1:]]).round(3) + 0.0
        yield _BEFORE_KEYS
        yield from (key % tuple(row) for row in np.column_stack([times, numbers])[kept].tolist())
        yield _AFTER_KEYS
        yield f"    attribute: {_scalar(BLEND_SHAPE + name)}\n    path: {_scalar(path)}"
        yield f"    classID: {_BLEND_SHAPE[0]}\n    script: {{fileID: 0}}"


def _keyed(values: Floats) -> list[int] | slice:
    """Return the frames that get a key: all, or only the ends of a track that is still."""
    return [0, -1] if np.abs(values - values[0]).max() <= _STILL else slice(None)


def _key(axes: str) -> str:
    return _KEY.format(vector=_vector(axes, "%.8g"), weight=_vector(axes, "0.3333333"))


def _vector(axes: str, number: str) -> str:
    return "{" + ", ".join(f"{axis}: {number}" for axis in axes) + "}"


def _scalar(text: str) -> str:
    """Return text as YAML: bare where that is safe, and otherwise in quotes with escapes."""
    if _PLAIN.fullmatch(text) and ": " not in text + " " and text.lower() not in _NOT_TEXT:
        return text
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return json.dumps(printable, ensure_ascii=False)


_BEFORE_KEYS = """\
  - curve:
      serializedVersion: 2
      m_Curve:"""
_AFTER_KEYS = """\
      m_PreInfinity: 2
      m_PostInfinity: 2
      m_RotationOrder: 4"""
_KEY = """\
      - serializedVersion: 3
        time: %.8g
        value: {vector}
        inSlope: {vector}
        outSlope: {vector}
        tangentMode: 0
        weightedMode: 0
        inWeight: {weight}
        outWeight: {weight}"""
_BINDING = """\
    - serializedVersion: 2
      path: {path}
      attribute: {attribute}
      script: {{fileID: 0}}
      typeID: {type}
      customType: {custom}
      isPPtrCurve: 0
      isIntCurve: 0
      isSerializeReferenceCurve: 0"""
_CLIP = """\
%YAML 1.1
%TAG !u! tag:unity3d.com,2011:
--- !u!74 &7400000
AnimationClip:
  m_ObjectHideFlags: 0
  m_CorrespondingSourceObject: {{fileID: 0}}
  m_PrefabInstance: {{fileID: 0}}
  m_PrefabAsset: {{fileID: 0}}
  m_Name: {name}
  serializedVersion: 7
  m_Legacy: 0
  m_Compressed: 0
  m_UseHighQualityCurve: 1
  m_RotationCurves:
{rotations}
  m_CompressedRotationCurves: []
  m_EulerCurves: []
  m_PositionCurves:
{positions}
  m_ScaleCurves: []
  m_FloatCurves:{shapes}
  m_PPtrCurves: []
  m_SampleRate: {rate}
  m_WrapMode: 0
  m_Bounds:
    m_Center: {{x: 0, y: 0, z: 0}}
    m_Extent: {{x: 0, y: 0, z: 0}}
  m_ClipBindingConstant:
    genericBindings:
{bindings}
    pptrCurveMapping: []
  m_AnimationClipSettings:
    serializedVersion: 2
    m_AdditiveReferencePoseClip: {{fileID: 0}}
    m_AdditiveReferencePoseTime: 0
    m_StartTime: 0
    m_StopTime: {duration}
    m_OrientationOffsetY: 0
    m_Level: 0
    m_CycleOffset: 0
    m_HasAdditiveReferencePose: 0
    m_LoopTime: {loop}
    m_LoopBlend: 0
    m_LoopBlendOrientation: 0
    m_LoopBlendPositionY: 0
    m_LoopBlendPositionXZ: 0
    m_KeepOriginalOrientation: 0
    m_KeepOriginalPositionY: 1
    m_KeepOriginalPositionXZ: 0
    m_HeightFromFeet: 0
    m_Mirror: 0
  m_EditorCurves: []
  m_EulerEditorCurves: []
  m_HasGenericRootTransform: 0
  m_HasMotionFloatCurves: 0
  m_Events: []
"""
