"""`Character`: a user's skeleton and build, and how a clip becomes motion of its own nodes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np

from .. import rotations as rot
from ..arrays import Floats, Quats, Vectors, length
from ..body.bones import BONE
from ..body.rig import STANDARD_RIG, Rig
from ..clip import Clip
from ..clip.travel import travel
from ..errors import quote
from ..mannequin import mannequin
from .bone_map import BoneMap
from .faces.controls import Controls, Morph
from .faces.face import NO_FACE, Face
from .faces.finding import find_face
from .limits import require_few_poses, require_finite
from .retargeting import on_rig
from .skeleton import Skeleton, Take, world_matrices
from .stance import bone_above
from .swing.chains import Chains, find_chains
from .swing.curves import as_curves, tracks_in
from .swing.simulation import swing

FACE_NODE, FACE_MESH = -1, "face"
"""The mannequin's face is no node of its skeleton. In a file it is a mesh of this name."""

_ASTRAY = 2e-4
"""A node that its parents would leave these metres from its bone gets a translation track."""


@dataclass(frozen=True, eq=False)
class Character:
    """A skeleton with its rig, build and face. Make one with `load_character`."""

    name: str
    bone_map: BoneMap
    drivers: Mapping[int, int]
    """For each node that plays, the index of the bone that it follows."""
    found_face: Face = field(default=NO_FACE, kw_only=True)
    swinging: Mapping[int, str] = field(default_factory=dict, kw_only=True)
    """The kind of each node that swings, such as "tail"."""

    @property
    def face(self) -> Face:
        return self.found_face

    @property
    def skeleton(self) -> Skeleton:
        return self.bone_map.skeleton

    @property
    def rig(self) -> Rig:
        return self.bone_map.rig

    @cached_property
    def moved(self) -> list[int]:
        """The nodes that play, with all that they hang from, parents first."""
        return self.skeleton.with_ancestors([*self.drivers, *self._followers])

    @cached_property
    def _followers(self) -> dict[int, int]:
        """For each loose node that is no bone, the bone's node with which it goes."""
        bone_map = self.bone_map
        return {
            node: int(bone_map.nodes[bone_map.carriers[node]])
            for node in bone_map.loose
            if node not in self.drivers and bone_map.carriers[node] >= 0
        }

    @cached_property
    def root(self) -> int | None:
        """The bone above the hips from which engines read root motion, if there is one."""
        *above, _ = self.skeleton.lineage(self.bone_map.bones["hips"])
        joints = self.skeleton.joints
        # Where every node counts as a joint, the file has not said which are bones.
        return None if joints.all() else next((node for node in above if joints[node]), None)

    @cached_property
    def chains(self) -> Chains | None:
        return find_chains(self.bone_map, self.swinging) if self.swinging else None

    def swung(self, clip: Clip) -> Clip:
        """Return a clip with the swing of this character's tail, cape and the like.

        That stays as it is if the clip is then resampled, or has its travel taken out.
        """
        if not self.chains or tracks_in(clip, self.chains):
            return clip
        clip = on_rig(clip, self.rig)
        return clip.with_curves(as_curves(swing(self.chains, self._rigid_take(clip))))

    def take(self, clip: Clip) -> Take:
        """Return a clip as the local rotations and translations of this character's own nodes."""
        take = self._rigid_take(clip := self.swung(clip))
        if not self.chains:
            return take
        return replace(take, rotations={**take.rotations, **tracks_in(clip, self.chains)})

    def _rigid_take(self, clip: Clip) -> Take:
        require_finite([clip.root, clip.rotations], f"The clip {quote(clip.name)}")
        require_few_poses(clip.frames, len(self.moved))
        weights = self.face.weights(clip)
        clip, skeleton = self.face.posed(on_rig(clip, self.rig)), self.skeleton
        world = self._world_rotations(rot.normalise(clip.world.rotations))
        local = rot.continuous(rot.normalise(skeleton.to_local(world, self.moved)))
        turned = rot.angle_between(local[0], skeleton.rotations[self.moved]) > 1e-4
        rotations = {
            node: local[:, column]
            for column, node in enumerate(self.moved)
            if node in self.drivers or node in self._followers or turned[column]
        }
        translations = self._translations(clip, world)
        if saved := skeleton.saved:
            rotations = _held(skeleton.rotations, saved.rotations, clip.frames) | rotations
            translations = (
                _held(skeleton.translations, saved.translations, clip.frames) | translations
            )
        return Take(
            clip.name,
            clip.duration,
            clip.frames,
            rotations,
            translations,
            loop=clip.loop,
            weights=weights,
        )

    def _world_rotations(self, bones: Quats) -> Quats:
        """Return the rotations of `moved` in the file's world. Between bones, the upper leads."""
        skeleton, to_file = self.skeleton, rot.inverse(self.bone_map.turn)
        world = np.tile(skeleton.rest.rotations[self.moved], (len(bones), 1, 1))
        carriers = self.bone_map.carriers
        nodes = [node for node in self.moved if carriers[node] >= 0]
        followed = [self.drivers[node] for node in self.bone_map.nodes[carriers[nodes]].tolist()]
        posed = rot.multiply(bones[:, followed], self.bone_map.t_pose[nodes])
        world[:, np.isin(self.moved, nodes)] = rot.multiply(to_file, posed)
        return world

    def _translations(self, clip: Clip, world: Quats) -> dict[int, Vectors]:
        """Return the hips' and the root's tracks, and any that bring a node to its bone.

        Some rigs hang the thighs from the spine, or the feet from the root.
        """
        skeleton, bone_map, rest = self.skeleton, self.bone_map, self.skeleton.rest
        wanted = {n: bone_map.to_file(clip.world.positions[:, b]) for n, b in self.drivers.items()}
        for node, leader in self._followers.items():
            turn = rot.multiply(
                world[:, self.moved.index(leader)], rot.inverse(rest.rotations[leader])
            )
            step = rest.positions[node] - rest.positions[leader]
            wanted[node] = wanted[leader] + rot.rotate(turn, step)
        if self.root is not None:
            start = bone_map.to_ours(rest.positions[self.root])
            wanted[self.root] = bone_map.to_file(start + travel(clip))

        always = {self.root, bone_map.bones["hips"], *bone_map.loose}
        at_rest, tracks = world_matrices(skeleton), {}
        frames: dict[int, tuple[Vectors, Floats]] = {-1: (np.zeros(3), np.eye(3))}
        for column, node in enumerate(self.moved):
            origin, axes = frames[int(skeleton.parents[node])]
            place = origin + axes @ skeleton.translations[node]
            if node in wanted and (
                node in always or length(wanted[node] - place).max() * bone_map.scale > _ASTRAY
            ):
                place = wanted[node]
                tracks[node] = (np.linalg.pinv(axes) @ (place - origin)[..., None])[..., 0]
            turn = rot.multiply(world[:, column], rot.inverse(rest.rotations[node]))
            frames[node] = place, rot.to_matrix(turn) @ at_rest[node, :3, :3]
        return tracks


def _held(rest: Floats, saved: Floats, frames: int) -> dict[int, Floats]:
    """Return a constant track for each node that is saved with other values than it rests with."""
    posed = np.flatnonzero(length(rest - saved) > 1e-4 * length(rest) + 1e-7)
    return {node: np.tile(rest[node], (frames, 1)) for node in posed.tolist()}


def normalised(name: str, rig: Rig, drivers: Mapping[str, int] = BONE) -> Character:
    """Return a skeleton of our own bones, by our names, in which the T-pose has no rotations.

    `drivers` gives each bone that it has, parents first, and the index of the bone that it follows.
    """
    nodes = {bone: node for node, bone in enumerate(drivers)}
    count = len(nodes)
    parents = np.array([nodes.get(bone_above(bone, nodes) or "", -1) for bone in nodes])
    places = rig.positions[[BONE[bone] for bone in nodes]]
    offsets = places - np.where(parents[:, None] < 0, 0.0, places[parents])
    still, joints = rot.identity(count), np.full(count, True)
    skeleton = Skeleton(
        tuple(nodes), parents, offsets, still, np.ones((count, 3)), joints, unit=1.0
    )
    bone_map = BoneMap(
        skeleton, skeleton, nodes, rot.IDENTITY, 1.0, np.zeros(3), still, rig, "table", "T"
    )
    return Character(name, bone_map, dict(enumerate(drivers.values())))


class _Mannequin(Character):
    @property
    def face(self) -> Face:
        return _mannequins_face()


@cache
def _mannequins_face() -> Face:
    morphs = (Morph(FACE_NODE, slot, name) for slot, name in enumerate(mannequin().shapes))
    return find_face(Controls(tuple(morphs)), ("leftEye", "rightEye"))


_PLAIN = normalised("the mannequin", STANDARD_RIG)
MANNEQUIN: Character = _Mannequin(_PLAIN.name, _PLAIN.bone_map, _PLAIN.drivers)
