"""Import GLB and BVH files into Blender, and write where their bones go as JSON.

python blender_import.py OUT FILE...

Positions are in glTF's space, for every frame at 30 a second.
"""

import json
import sys
from pathlib import Path

import bpy


def heads(path):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = 30
    if path.endswith(".bvh"):
        bpy.ops.import_anim.bvh(filepath=path)
    else:
        bpy.ops.import_scene.gltf(filepath=path)
    [skeleton] = [item for item in scene.objects if item.type == "ARMATURE"]
    skeleton.animation_data.action = action = bpy.data.actions.get("checked") or bpy.data.actions[0]
    skeleton.animation_data.action_slot = action.slots[0]
    paths = {bone.name: [] for bone in skeleton.pose.bones}
    first, last = map(round, action.frame_range)
    for frame in range(first, last + 1):
        scene.frame_set(frame)
        for bone in skeleton.pose.bones:
            x, y, z = skeleton.matrix_world @ bone.head
            paths[bone.name].append((x, z, -y))
    return paths


Path(sys.argv[1]).write_text(json.dumps([heads(path) for path in sys.argv[2:]]))
