"""Other people's characters with a tail or wings cut from other people's creatures."""

import numpy as np

from kinesic.motion import rotations as rot
from kinesic.motion.arrays import LEFT, length
from kinesic.motion.body.bones import BONE
from kinesic.skinning import open_skinned
from kinesic.skinning.files.reading import open_scene
from kinesic.skinning.surface import weld

from .data import DATA
from .meshes import joined

# For each name, the arguments of `grafted`.
GRAFTS = {
    "zombie": ("characters/mesh2motion_zombie.glb", "dragon", "dragon", 1.7),
    "cryptovoxels": ("characters/cryptovoxels.vrm", "fox", "dragon"),
    "CesiumMan": ("characters/CesiumMan.gltf", "fox", "bird", 0.8),
    "mage": ("characters/kaykit_mage.glb", "kaiju", "bird"),
    "Rocketbox": ("faces/rocketbox_Male_Adult_12_facial.glb", "kaiju", "dragon"),
    "Soldier": ("characters/Soldier.glb", "kaiju", "dragon"),
    "male": ("characters/mesh2motion_male.glb", "dragon", "bird", 1.6),
    "Sophia": ("characters/mesh2motion_sophia.glb", "fox", "dragon", 0.9),
    "Sintel": ("characters/mesh2motion_sintel.glb", None, "bird"),
    "xbot": ("characters/xbot.glb", "fox"),
}


def cut(creature, word, reach, pitch):
    """Return what the bones named with `word` move, with its root at the origin."""
    scene = open_scene(DATA / "creatures" / f"{creature}.glb")
    named = np.array([word in name.lower() for name in scene.gltf.skeleton.names])
    inside = (
        np.concatenate([(p.weights * named[p.joints]).sum(axis=1) for p in scene.patches]) > 0.5
    )
    surface, merged = weld(scene.vertices, scene.triangles)
    kept = np.isin(np.arange(len(surface)), merged[inside])
    rim = surface.vertices[kept & (surface.adjacency @ ~kept > 0)]
    part = surface.only(kept)
    vertices = part.vertices - rim.mean(axis=0) * (0, 1, 1)
    vertices *= reach / length(vertices).max()
    return rot.rotate(rot.about(LEFT, np.radians(pitch)), vertices), part.triangles


def grafted(character, tail=None, wings=None, span=1.2):
    """Return the vertices and triangles of a character at a height of 1.75 m, and its joints."""
    figure = open_skinned(DATA / character).figure
    body, joints = figure.surface, figure.skeleton.joints
    points = body.scatter(20_000, np.random.default_rng(0)) @ body.vertices
    meshes = [(body.vertices, body.triangles)]

    def add(mesh, height, sunk):
        back = points[length(points[:, :2] - (joints[0, 0], height)) < 0.07, 2].min()
        meshes.append((mesh[0] + (joints[0, 0], height, back + sunk), mesh[1]))

    if tail:
        add(cut(tail, "tail", 0.9, -20), joints[BONE["leftUpperLeg"], 1] + 0.03, 0.04)
    if wings:
        add(cut(wings, "wing", span, -70), joints[BONE["leftUpperArm"], 1] - 0.08, -0.01)
    return *joined(*meshes), joints
