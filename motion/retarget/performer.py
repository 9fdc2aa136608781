"""`Performer`: a character that can play clips, and the one step that every writer takes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from .. import rotations as rot
from ..arrays import Floats, Quats, Vectors, length
from ..body.skeleton import BONE, BONES, PARENTS, STANDARD_RIG, Rig
from ..clip import Clip
from ..errors import quote
from ..rigs.armature import Armature, Take
from ..rigs.humanoid import Humanoid
from ..rigs.limits import require_few_poses, require_finite
from .transfer import on_rig
from .travel import travel

if TYPE_CHECKING:
    from ..files.gltf_reader import Gltf

_ASTRAY = 2e-4
"""A node that its parents would leave these metres from its bone gets a translation track."""


@dataclass(frozen=True, eq=False)
class Performer:
    """Make one with `load_performer`."""

    name: str
    humanoid: Humanoid
    drivers: Mapping[int, int]
    """For each node that plays, the index of the bone that it follows."""
    gltf: "Gltf | None" = None
    """The character's own file, if it is of the glTF family."""

    @property
    def armature(self) -> Armature:
        return self.humanoid.armature

    @property
    def rig(self) -> Rig:
        return self.humanoid.rig

    @cached_property
    def moved(self) -> list[int]:
        """The nodes that play, with all that they hang from, parents first."""
        return self.armature.with_ancestors(self.drivers)

    @cached_property
    def root(self) -> int | None:
        """The bone above the hips from which engines read root motion, if there is one."""
        *above, _ = self.armature.lineage(self.humanoid.bones["hips"])
        joints = self.armature.joints
        # Where every node counts as a joint, the file has not said which are bones.
        return None if joints.all() else next((node for node in above if joints[node]), None)

    def take(self, clip: Clip) -> Take:
        """Return a clip as the local rotations and translations of this character's own nodes."""
        require_finite([clip.root, clip.rotations], f"The clip {quote(clip.name)}")
        require_few_poses(clip.frames, len(self.moved))
        clip, armature = on_rig(clip, self.rig), self.armature
        world = self._world_rotations(rot.normalise(clip.posture.rotations))
        local = rot.continuous(rot.normalise(armature.to_local(world, self.moved)))
        turned = rot.angle_between(local[0], armature.rotations[self.moved]) > 1e-4
        rotations = {
            node: local[:, column]
            for column, node in enumerate(self.moved)
            if node in self.drivers or turned[column]
        }
        translations = self._translations(clip, world)
        return Take(clip.name, clip.duration, clip.frames, rotations, translations, loop=clip.loop)

    def _world_rotations(self, bones: Quats) -> Quats:
        """Return the rotations of `moved` in the file's world. Between bones, the upper leads."""
        armature, to_file = self.armature, rot.inverse(self.humanoid.turn)
        world = np.tile(armature.rest.rotations[self.moved], (len(bones), 1, 1))
        carriers = dict(self.drivers)
        for node in self.moved:
            if (parent := int(armature.parents[node])) in carriers:
                carriers.setdefault(node, carriers[parent])
        nodes = [node for node in self.moved if node in carriers]
        posed = rot.multiply(bones[:, [carriers[n] for n in nodes]], self.humanoid.t_pose[nodes])
        world[:, np.isin(self.moved, nodes)] = rot.multiply(to_file, posed)
        return world

    def _translations(self, clip: Clip, world: Quats) -> dict[int, Vectors]:
        """Return the hips' and the root's tracks, and any that bring a node to its bone.

        Some rigs hang the thighs from the spine, or the feet from the root.
        """
        armature, humanoid, rest = self.armature, self.humanoid, self.armature.rest
        wanted = {
            n: humanoid.to_file(clip.posture.positions[:, b]) for n, b in self.drivers.items()
        }
        if self.root is not None:
            start = humanoid.to_ours(rest.positions[self.root])
            wanted[self.root] = humanoid.to_file(start + travel(clip))

        at_rest, tracks = world_matrices(armature), {}
        frames: dict[int, tuple[Vectors, Floats]] = {-1: (np.zeros(3), np.eye(3))}
        for column, node in enumerate(self.moved):
            origin, axes = frames[int(armature.parents[node])]
            place = origin + axes @ armature.translations[node]
            if node in wanted and (
                node in (self.root, humanoid.bones["hips"])
                or length(wanted[node] - place).max() * humanoid.scale > _ASTRAY
            ):
                place = wanted[node]
                tracks[node] = (np.linalg.pinv(axes) @ (place - origin)[..., None])[..., 0]
            turn = rot.multiply(world[:, column], rot.inverse(rest.rotations[node]))
            frames[node] = place, rot.to_matrix(turn) @ at_rest[node, :3, :3]
        return tracks


def world_matrices(armature: Armature, rotations: Quats | None = None) -> Floats:
    """Return each node's world matrix (nodes, 4, 4), at rest or with other local `rotations`."""
    rotations = armature.rotations if rotations is None else rotations
    matrices = np.tile(np.eye(4), (len(armature.names), 1, 1))
    matrices[:, :3, :3] = rot.to_matrix(rotations) * armature.scales[:, None]
    matrices[:, :3, 3] = armature.translations
    with np.errstate(over="ignore", invalid="ignore"):
        for node in armature.order:
            if (parent := armature.parents[node]) >= 0:
                matrices[node] = matrices[parent] @ matrices[node]
    require_finite([matrices], "The node tree")
    return matrices


def normalised(name: str, rig: Rig, drivers: Mapping[str, int] = BONE) -> Performer:
    """Return a skeleton of our own bones, by our names, in which the T-pose has no rotations.

    `drivers` gives each bone that it has, parents first, and the index of the bone that it follows.
    """
    nodes = {bone: node for node, bone in enumerate(drivers)}

    def parent(bone: str) -> int:
        if bone == "hips":
            return -1
        above = BONES[PARENTS[BONE[bone]]]
        return nodes[above] if above in nodes else parent(above)

    count, parents = len(nodes), np.array([parent(bone) for bone in nodes])
    places = rig.positions[[BONE[bone] for bone in nodes]]
    offsets = places - np.where(parents[:, None] < 0, 0.0, places[parents])
    still, joints = rot.identity(count), np.full(count, True)
    armature = Armature(
        tuple(nodes), parents, offsets, still, np.ones((count, 3)), joints, unit=1.0
    )
    humanoid = Humanoid(armature, nodes, rot.IDENTITY, 1.0, np.zeros(3), still, rig, "table", "T")
    return Performer(name, humanoid, dict(enumerate(drivers.values())))


MANNEQUIN = normalised("the mannequin", STANDARD_RIG)
