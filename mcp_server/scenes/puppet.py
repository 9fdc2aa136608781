"""`Puppet`: a character as a thin client plays it, by its own nodes and its face's controls."""

from dataclasses import replace
from functools import cache
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from ...motion import Clip
from ...motion import rotations as rot
from ...motion.arrays import Floats
from ...motion.body.bones import BONES
from ...motion.clip import Poses, frame_at
from ...motion.files.gltf.bodies import embodied
from ...motion.rigs.character import MANNEQUIN, Character
from ...motion.rigs.faces.controls import EXPRESSION, JAW
from ...motion.rigs.faces.expressions import as_played
from ...motion.rigs.faces.signals import EMOTIONS
from ...motion.rigs.skeleton import Take
from .codec import Channels, quantised

_TRIAL_FRAMES = 8
_EMOTIONS_REACH = frame_at(0.7)
"""The rules for a face that has one shape for a whole emotion look this far to each side."""


class Puppet:
    """Get one with `puppet_of`."""

    def __init__(self, character: Character) -> None:
        self._names = character.skeleton.names
        if character is MANNEQUIN:
            character, self._names = _mannequin_in_its_file()
        self._character = character
        face = character.face
        self.curves = [control for control in face.used if control != JAW]
        has_emotions = any(e in face.table or EXPRESSION + e in self.curves for e in EMOTIONS)
        self.margin = _EMOTIONS_REACH if has_emotions else 0
        # A VRM player applies the rules again. Only a blend would then count twice.
        self._rules = {
            name: replace(e, overrides={k: how for k, how in e.overrides.items() if how == "block"})
            for name, e in face.controls.expressions.items()
        }
        bone_map, trial = character.bone_map, _trial(character)
        self.rig = {
            "hips_height": _plain(character.rig.positions[0, 1]),
            "offsets": _plain(character.rig.offsets),
            "turn": _plain(bone_map.turn, 6),
            "scale": float(f"{bone_map.scale:.7g}"),
            "shift": _plain(bone_map.shift),
            "nodes": [self._node(n, trial) for n in character.moved if bone_map.carriers[n] >= 0],
            "pose": self._pose(),
            "face": [self._moved_by(control) for control in self.curves],
        }

    def channels(self, clip: Clip, frames: slice = slice(None), has_face: bool = True) -> Channels:
        """Return those of some of a clip's frames. A face needs `margin` more to each side."""
        face, curves = self._character.face, np.zeros((clip.frames, len(self.curves)))
        if has_face and self.curves:
            levels = as_played(face.levels(clip), self._rules)
            curves = np.array([levels[name] for name in self.curves]).T
        rotations = face.posed(clip).rotations if has_face else clip.rotations
        return quantised(clip.root[frames], rotations[frames], curves[frames])

    def _node(self, node: int, trial: Take) -> dict[str, Any]:
        character, bone_map = self._character, self._character.bone_map
        skeleton, leader = character.skeleton, int(bone_map.nodes[bone_map.carriers[node]])
        fields = self._named(node)
        fields |= {"bone": character.drivers[leader], "rest": _plain(bone_map.t_pose[node])}
        if node in trial.translations and (node == leader or node in bone_map.loose):
            rest = skeleton.rest
            turn = rot.multiply(bone_map.t_pose[leader], rot.inverse(rest.rotations[leader]))
            step = rot.rotate(turn, rest.positions[node] - rest.positions[leader])
            fields["offset"] = _plain(step * bone_map.scale)
        signs = np.where(skeleton.scales[skeleton.lineage(node)[:-1]] < 0, -1, 1).prod(axis=0)
        if ((mirror := signs * signs.prod()) < 0).any():
            fields["mirror"] = mirror.tolist()
        return fields

    def _pose(self) -> list[dict[str, Any]]:
        rest = self._character.skeleton
        if not (saved := rest.saved):
            return []
        same = np.isclose(rest.translations, saved.translations, 1e-4, 1e-7).all(axis=1)
        same &= rot.angle_between(rest.rotations, saved.rotations) < 1e-4
        return [
            self._named(node)
            | {
                "translation": [float(f"{value:.6g}") for value in rest.translations[node]],
                "rotation": _plain(rest.rotations[node]),
            }
            for node in np.flatnonzero(~same).tolist()
        ]

    def _moved_by(self, control: str) -> list[dict[str, Any]]:
        morphs = [
            self._named(m.node) | {"morph": m.slot, "morph_name": m.name, "weight": _plain(weight)}
            for m, weight in self._character.face.controls.binds.get(control, {}).items()
        ]
        if control.startswith(EXPRESSION):
            return [{"expression": control.removeprefix(EXPRESSION), "morphs": morphs}]
        return morphs

    def _named(self, node: int) -> dict[str, Any]:
        return {"node": int(node), "name": self._names[node]}


_PUPPETS = WeakValueDictionary[int, Puppet]()


def puppet_of(character: Character) -> Puppet:
    """Return the one that all its actors share. To make it takes a while, so use a thread."""
    return _PUPPETS.get(id(character)) or _PUPPETS.setdefault(id(character), Puppet(character))


@cache
def _mannequin_in_its_file() -> tuple[Character, tuple[str, ...]]:
    character, gltf = embodied(MANNEQUIN)
    return character, gltf.skeleton.names


def _trial(character: Character) -> Take:
    """Play poses that bend every joint, to see which nodes their parents would leave astray."""
    turns = np.random.default_rng(0).uniform(-1, 1, (_TRIAL_FRAMES, len(BONES), 3))
    poses = Poses(rot.from_rotvec(turns), np.tile(character.rig.positions[0], (_TRIAL_FRAMES, 1)))
    return character.take(Clip.of("trial", poses, rig=character.rig))


def _plain(values: Floats | float, digits: int = 4) -> Any:
    """Return numbers as short as they can be written."""
    rounded = np.round(values, digits)
    if np.ndim(rounded):
        return [_plain(value, digits) for value in rounded]
    return int(rounded) if rounded == int(rounded) else float(rounded)
