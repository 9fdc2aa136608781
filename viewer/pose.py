"""`Pose`: the body and its scenery at one moment, ready to draw."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from ..motion import rotations as rot
from ..motion.arrays import Floats, Quats, Vectors
from ..motion.body.bones import BONE, subtree
from ..motion.body.face import as_shapes
from ..motion.body.rig import STANDARD_RIG
from ..motion.clip import Clip
from ..motion.clip.scenery import scenery
from ..motion.document import Document, as_clip
from ..motion.mannequin import COLOURS, mannequin, on_mannequin
from .shell import Shell
from .solids import shell_of
from .trails import Trail

if TYPE_CHECKING:
    from ..motion.rigs.character import Character

DrawnBody: TypeAlias = "Character | str | os.PathLike[str] | None"
"""A character, its file, or None for the mannequin."""

_MANNEQUIN_COLOURS = np.array(list(COLOURS.values()), dtype=float)
_HEAD, *_FEATURES = subtree(BONE["head"])


@dataclass(frozen=True, eq=False)
class Pose:
    """Points are relative to the hips, along the world's axes."""

    hips: Vectors
    """(3,), in the world."""
    joints: Vectors
    rotations: Quats
    body: Shell
    props: Sequence[Shell]
    supports: Sequence[Shell]
    trails: Sequence[Trail] = ()
    overhead: bool = False
    """Whether it has been stood up, so that a level camera sees it as from above."""

    @property
    def vertices(self) -> Vectors:
        return self.body.vertices

    @property
    def shells(self) -> list[Shell]:
        return [self.body, *self.props, *self.supports]


def on_body(source: Clip | Document, body: DrawnBody) -> "tuple[Clip, Character | None]":
    """Return the motion on the body that is to be drawn, and that body if it is a character."""
    clip = as_clip(source)
    if body is None:
        return on_mannequin(clip), None
    from ..motion.files.characters import as_character
    from ..motion.rigs.retargeting import on_rig

    character = as_character(body)
    return character.swung(on_rig(source, character.rig)), character


def poses(clip: Clip, times: Floats, character: "Character | None" = None) -> list[Pose]:
    """Return the pose at each of `times`, in seconds. The clip is as `on_body` gives it."""
    # A clip needs two frames.
    moments = np.append(times, times[-1])
    sampled = clip.poses_at(moments)
    centred = Clip.of(clip.name, replace(sampled, root=np.zeros_like(sampled.root)), rig=clip.rig)
    bodies = None
    if character:
        from .likeness import own_bodies

        # An emotion depends on the frames around it, which only the whole clip has.
        face = character.face.weights(clip)
        weights = {morph: np.interp(moments, clip.times, own) for morph, own in face.items()}
        bodies = own_bodies(centred, character, weights)
    bodies, world, pieces, shown = bodies or _mannequins(centred), centred.world, scenery(clip), []
    for index, time in enumerate(times.tolist()):
        at, hips = clip.frame_at(time), sampled.root[index]
        there = [(p.prop, shell_of(p, p.middles[at] - hips, at)) for p in pieces if p.present[at]]
        props, supports = [s for prop, s in there if prop], [s for prop, s in there if not prop]
        joints, turns = world.positions[index], world.rotations[index]
        shown.append(Pose(hips, joints, turns, bodies[index], props, supports))
    return shown


def _mannequins(clip: Clip) -> list[Shell]:
    """Return the mannequin in each frame, at the proportions of the clip's rig."""
    mesh, rig, world = mannequin(), clip.rig, clip.world
    joints = world.positions
    if rig is not STANDARD_RIG:
        # The eyes and the jaw stay in the mannequin's face, wherever the rig has its own.
        carriers = np.where(np.isin(mesh.bones, _FEATURES), _HEAD, mesh.bones)
        offsets = mesh.positions[:, None] - STANDARD_RIG.positions[carriers]
        places = rig.positions[carriers] + rig.build.carry(carriers, offsets)
        mesh = replace(
            mesh,
            positions=np.einsum("vb,vbi->vi", mesh.weights, places),
            shapes={name: way * rig.build.stretch[_HEAD] for name, way in mesh.shapes.items()},
        )
        rest, joints = rig.positions.copy(), joints.copy()
        for bone in _FEATURES:
            offset = rig.build.carry(_HEAD, STANDARD_RIG.offsets[bone])
            rest[bone], joints[:, bone] = rest[_HEAD] + offset, world.locate(_HEAD, offset)
        # A mesh takes itself to be bound to the standard rig.
        joints = joints + rot.rotate(world.rotations, STANDARD_RIG.positions - rest)
    shapes = as_shapes(clip.poses.curves)
    faces = [{name: values[at] for name, values in shapes.items()} for at in range(clip.frames)]
    return [
        Shell(
            *mesh.deform(*pose), mesh.triangles, mesh.paints, _MANNEQUIN_COLOURS, mesh.bones[:, 0]
        )
        for pose in zip(joints, world.rotations, faces, strict=True)
    ]
