"""Writing clips as glTF animations on a character, which is by default the mannequin."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...clip import Clip
from ...clip.travel import travel
from ...errors import KinesicError, quote
from ...rigs.character import MANNEQUIN, Character
from ...rigs.limits import MORPHS_A_POSE, require_few_poses
from ...rigs.retargeting import on_rig
from ...rigs.skeleton import Take
from ..naming import unused
from .bodies import add_skin, embodied, transform
from .builder import GlbBuilder
from .container import ADDED
from .document import Gltf, well_formed
from .faces import resting_weights
from .packing import packed
from .scenery import SceneryNodes

_STILL = 1e-6
"""A track whose numbers all stay this near to their first is constant."""
_LARGEST = float(np.finfo(np.float32).max)


class Track(NamedTuple):
    """One property of one node, at every frame, or once if it is constant."""

    node: int
    path: str
    """One of "rotation", "translation", "scale" and "weights"."""
    values: Floats


def write_glb(
    clips: Sequence[Clip], character: Character = MANNEQUIN, *, in_place: bool = False
) -> bytes:
    """Return a GLB of a character, with one more animation for each clip, in order.

    All that the character's file held is kept. Every animation sets every bone, face, prop and
    support, so that none stays as the one before left it. The same clips always give the same
    bytes. `in_place` takes the travel out of the body and of all that is around it.
    """
    clips = [character.swung(on_rig(clip, character.rig)) for clip in clips]
    stand_ins = character is MANNEQUIN
    character, gltf = embodied(character)
    builder, skeleton = packed(gltf), character.skeleton
    with well_formed("list of nodes and animations"):
        if not gltf.document.get("skins"):
            add_skin(builder, skeleton, character.bone_map.body)
        held, own = _held_at_rest(character, gltf), len(gltf.document.get("animations", []))
        things = SceneryNodes(builder, character, stand_ins=stand_ins)
        for clip, pieces in [(clip, things.assign(clip)) for clip in clips]:
            way = travel(clip) if in_place else 0.0
            take = character.take(replace(clip, root=clip.root - way))
            tracks = [Track(node, "translation", v) for node, v in take.translations.items()]
            tracks += [Track(node, "rotation", v) for node, v in take.rotations.items()]
            tracks += _morphing(gltf, take)
            played = {track[:2] for track in tracks}
            tracks += [track for track in held if track[:2] not in played]
            tracks += [Track(*key, v) for key, v in things.tracks(clip, pieces, way).items()]
            add_animation(builder, clip.name, clip.times, tracks)
            # glTF forbids animating a node that is placed by a matrix.
            for node in {track.node for track in tracks}:
                if builder.document["nodes"][node].pop("matrix", None):
                    builder.document["nodes"][node] |= transform(gltf.skeleton, node)
        if clips:
            builder.document["animations"][own]["extras"] = ADDED
        return builder.to_bytes()


def _morphing(gltf: Gltf, take: Take) -> list[Track]:
    """Return a track for each mesh of the face. Its other morphs keep their weights."""
    resting = {node: resting_weights(gltf, node) for node in {m.node for m in take.weights}}
    require_few_poses(take.frames, sum(map(len, resting.values())) // MORPHS_A_POSE)
    tracks = {node: np.tile(resting[node], (take.frames, 1)) for node in sorted(resting)}
    for morph, values in take.weights.items():
        tracks[morph.node][:, morph.slot] = values
    return [Track(node, "weights", values) for node, values in tracks.items()]


def _held_at_rest(character: Character, gltf: Gltf) -> list[Track]:
    """Return a constant track for whatever the character's own animations do to its bones."""
    skeleton = character.skeleton
    rest = {
        "translation": skeleton.translations,
        "rotation": skeleton.rotations,
        "scale": skeleton.scales,
    }
    bones = {*character.moved, *character.bone_map.body}
    animations = gltf.document.get("animations", [])
    targets = (channel["target"] for played in animations for channel in played["channels"])
    moved = {
        (t["node"], t["path"]) for t in targets if t.get("node") in bones and t["path"] in rest
    }
    return [Track(node, path, rest[path][node][None]) for node, path in sorted(moved)]


def add_animation(builder: GlbBuilder, name: str, times: Floats, tracks: Iterable[Track]) -> None:
    """Append an animation with linear keys at `times`, in seconds. Constant tracks get two keys.

    Engines find animations by name, so a name that is taken gets a number.
    """
    if not (times[-1] < _LARGEST and (np.diff(times.astype(np.float32)) > 0).all()):
        raise KinesicError(
            f"glTF cannot store the frame times of {quote(name)}, which lasts {times[-1]:g} s. "
            "Give its duration in seconds."
        )
    samplers, channels = [], []
    for node, path, values in tracks:
        if not (np.abs(values) < _LARGEST).all():
            raise KinesicError(
                f"{quote(name)} has a {path} that is not a finite number. Correct that key."
            )
        constant = np.abs(values - values[0]).max() <= _STILL
        keys = values[[0, 0]] if constant else values
        channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
        samplers.append(
            {
                "input": builder.accessor(times[[0, -1]] if constant else times, bounds=True),
                "output": builder.accessor(keys.ravel() if path == "weights" else keys),
                "interpolation": "LINEAR",
            }
        )
    taken = {animation.get("name") for animation in builder.document.get("animations", [])}
    name = unused(name or "clip", taken)
    builder.add("animations", {"name": name, "samplers": samplers, "channels": channels})
