"""Giving every node that moves the mesh a bone to follow, once the bones are known."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Vectors, dot, length, unit
from ..body.bones import BODY_BONES, BONES
from .names import deforms
from .stance import bone_above, both
from .tree import Tree

_NEAR = 0.15
"""How far from a bone a node may be and be part of the body, as a share of the body's size."""


def with_the_rest(tree: Tree, bones: Mapping[str, int]) -> Tree:
    """Return the tree with each bone below the one before it, and loose nodes on the nearest.

    Only a skeleton that came in pieces has loose parts of its body, such as Rigify's face. In any
    other, what hangs from the root is a control or a prop.
    """
    for bone, node in bones.items():
        above = bone_above(bone, bones)
        if above and not tree.hangs(node, bones[above]) and _is_loose(tree, bone, bones):
            tree = tree.hung({node: bones[above]})
    if tree.anatomy is tree.skeleton:
        return tree

    placed = {*tree.anatomy.subtree(bones["hips"]), *tree.anatomy.lineage(bones["hips"])}
    names = tree.skeleton.names
    loose = {n for n in tree.deforming if deforms(names[n]) or not tree.said[n].helper} - placed
    steps = _steps(tree, bones)
    widest = _NEAR * length(np.ptp(tree.places[list(bones.values())], axis=0))
    parents = {}
    for node in sorted(n for n in loose if tree.anatomy.parents[n] not in loose):
        gap, bone = tree.nearest(node, steps)
        if gap < widest:
            parents[node] = bones["head"] if _on_the_face(tree, node, bone, bones) else bone
    return tree.hung(parents)


def _is_loose(tree: Tree, bone: str, bones: Mapping[str, int]) -> bool:
    """Return whether a bone hangs from no bone but the hips. A twig of the spine is not loose."""
    others = {node for name, node in bones.items() if name not in ("hips", bone)}
    return others.isdisjoint(tree.anatomy.lineage(bones[bone]))


def _steps(tree: Tree, bones: Mapping[str, int]) -> dict[int, Vectors]:
    """Return the step from each bone of the trunk and limbs to the first that it carries."""
    body = [bone for bone in BONES[:BODY_BONES] if bone in bones]
    steps: dict[int, Vectors] = {bones[bone]: np.zeros(3) for bone in body}
    for bone in reversed(body):
        if above := bone_above(bone, bones):
            steps[bones[above]] = tree.step(bones[above], bones[bone])
    return steps


def _on_the_face(tree: Tree, node: int, nearest: int, bones: Mapping[str, int]) -> bool:
    """Return whether a node belongs to the head, though a chin is nearer to the neck."""
    if "head" not in bones or nearest != bones.get("neck"):
        return False
    shoulders = tree.places[both(bones, "UpperArm")].mean(axis=0)
    up = unit(tree.places[bones["head"]] - shoulders)
    return bool(dot(tree.step(nearest, node), up) > 0)
