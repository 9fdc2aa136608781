"""Blender's bone heat for benchmarks/skinning.py, which runs this in Blender's own Python.

Each NAME.npz that it is given has a mesh and bones; NAME.heat.npz gets weights and CPU seconds.
"""

import sys
import time

import bpy
import numpy as np


def bone_heat(case: dict[str, np.ndarray]) -> tuple[np.ndarray, float]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    mesh = bpy.data.meshes.new("body")
    mesh.from_pydata(case["vertices"].tolist(), [], case["triangles"].tolist())
    body = bpy.data.objects.new("body", mesh)
    rig = bpy.data.objects.new("rig", bpy.data.armatures.new("rig"))
    for thing in (body, rig):
        bpy.context.collection.objects.link(thing)
        thing.select_set(True)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for index in case["bones"]:
        bone = rig.data.edit_bones.new(str(index))
        bone.head, bone.tail = case["joints"][index], case["tails"][index]
        bone.parent = rig.data.edit_bones.get(str(case["parents"][index]))
    bpy.ops.object.mode_set(mode="OBJECT")
    start = time.process_time()
    bpy.ops.object.parent_set(type="ARMATURE_AUTO")
    seconds = time.process_time() - start
    weights = np.zeros((len(mesh.vertices), len(case["joints"])))
    for vertex in mesh.vertices:
        for entry in vertex.groups:
            weights[vertex.index, int(body.vertex_groups[entry.group].name)] = entry.weight
    return weights, seconds


for name in sys.argv[1:]:
    with np.load(name) as stored:
        weights, seconds = bone_heat(dict(stored))
    np.savez(name.removesuffix(".npz") + ".heat.npz", weights=weights, seconds=seconds)
