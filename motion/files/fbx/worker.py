"""The only code that touches ufbx, which can crash its process. Run by `ask` in reader.py.

    python worker.py BYTES_OF_MEMORY JOB [ARGUMENT...] < FILE

A job's arrays go to standard output as one .npz. This script imports nothing of kinesic's, so that
it starts quickly.
"""

import io
import os
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

UNREADABLE = 3
"""The exit status when ufbx refuses the file; the reason is on standard error."""

_LONGEST_NAME = 1000
"""In an array of names, every one takes the room of the longest."""

_held: list[Any] = []


def hold(thing: Any) -> Any:
    """Keep one of ufbx's objects until the process ends: it frees some of them twice."""
    _held.append(thing)
    return thing


def items(collection: Any) -> list[Any]:
    """Return one of ufbx's collections as a list. Call this only once for each."""
    hold(collection)
    return hold([collection[index] for index in range(len(collection))])


def skeleton(scene: Any) -> dict[str, Any]:
    nodes = items(scene.nodes)
    stacks = [
        (index, stack)
        for index, stack in enumerate(items(scene.anim_stacks))
        if any(len(hold(layer.anim_values)) for layer in items(stack.layers))
    ]
    settings = hold(scene.settings)
    clusters = [c for c in items(scene.skin_clusters) if hold(c.bone_node) is not None]
    shapes = _blend_channels(nodes)
    return {
        "shape_nodes": [node for node, _ in shapes],
        "shape_names": [channel.name[:_LONGEST_NAME] for _, channel in shapes],
        "bound": [hold(cluster.bone_node).typed_id for cluster in clusters],
        "binds": [list(map(tuple, cluster.bind_to_world)) for cluster in clusters],
        "names": [node.name[:_LONGEST_NAME] for node in nodes],
        "parents": [-1 if node.is_root else hold(node.parent).typed_id for node in nodes],
        "transforms": [_numbers(node.local_transform) for node in nodes],
        "bones": [hold(node.bone) is not None for node in nodes],
        "unit": settings.unit_meters,
        "fps": settings.frames_per_second,
        "stacks": [index for index, _ in stacks],
        "stack_names": [stack.name[:_LONGEST_NAME] for _, stack in stacks],
        "stack_times": [(stack.time_begin, stack.time_end) for _, stack in stacks],
    }


def take(scene: Any, stack: str, start: str, end: str, frames: str) -> dict[str, Any]:
    from ufbx import evaluate_blend_weight, evaluate_transform

    chosen = items(scene.anim_stacks)[int(stack)]
    animation, layers = hold(chosen.anim), items(chosen.layers)
    keyed = {hold(prop.element).element_id for layer in layers for prop in items(layer.anim_props)}
    every = items(scene.nodes)
    nodes = [node for node in every if node.element_id in keyed]
    shapes = {n: c for n, (_, c) in enumerate(_blend_channels(every)) if c.element_id in keyed}
    times = np.linspace(float(start), float(end), int(frames)).tolist()
    return {
        "shapes": list(shapes),
        "weights": [
            np.array([evaluate_blend_weight(animation, channel, time) for time in times])
            for channel in shapes.values()
        ],
        "nodes": [node.typed_id for node in nodes],
        "transforms": [
            np.array([_numbers(evaluate_transform(animation, node, time)) for time in times])
            for node in nodes
        ],
    }


def _blend_channels(nodes: list[Any]) -> list[tuple[int, Any]]:
    """Return each blend shape with its node. A mesh that several nodes show goes with the first."""
    meshes = {m.typed_id: (n, m) for n in reversed(nodes) if (m := hold(n.mesh)) is not None}
    return [
        (node.typed_id, channel)
        for node, mesh in reversed(meshes.values())
        for deformer in items(mesh.blend_deformers)
        for channel in items(deformer.channels)
    ]


def meshes(scene: Any) -> dict[str, Any]:
    """Name each array of a mesh "NODE/...", and each of a material "material INDEX/..."."""
    found = {}
    for node in items(scene.nodes):
        if (mesh := hold(node.mesh)) is not None:
            arrays = _polygons(mesh) | _skin(mesh)
            arrays["geometry"] = list(map(tuple, node.geometry_to_node))
            arrays["materials"] = [material.typed_id for material in items(node.materials)]
            found |= {f"{node.typed_id}/{name}": values for name, values in arrays.items()}
    for index, material in enumerate(items(scene.materials)):
        found |= {f"material {index}/{k}": v for k, v in _material(material).items()}
    axes = hold(hold(scene.settings).axes)
    return found | {"up": axes.up.name, "front": axes.front.name}


def _polygons(mesh: Any) -> dict[str, Any]:
    arrays: dict[str, Any] = {
        "sizes": [size for _, size in items(mesh.faces)],
        "vertices": items(mesh.vertex_indices),
        "slots": items(mesh.face_material),
    }
    for name in ("position", "normal", "uv", "color"):
        if (stream := hold(getattr(mesh, f"vertex_{name}"))).exists:
            values = np.array(list(map(tuple, items(stream.values))))
            arrays[name] = values.take(items(stream.indices), axis=0, mode="clip")
    return arrays


def _skin(mesh: Any) -> dict[str, Any]:
    clusters = [c for skin in items(mesh.skin_deformers)[:1] for c in items(skin.clusters)]
    return {
        "joints": [hold(cluster.bone_node).typed_id for cluster in clusters],
        "unbind": [list(map(tuple, cluster.geometry_to_bone)) for cluster in clusters],
        "influences": [
            (vertex, slot, weight)
            for slot, cluster in enumerate(clusters)
            for vertex, weight in zip(items(cluster.vertices), items(cluster.weights), strict=True)
        ],
    }


def _material(material: Any) -> dict[str, Any]:
    arrays, maps = {"name": material.name}, hold(material.pbr)
    for name in ("base_color", "emission_color", "emission_factor", "roughness", "normal_map"):
        setting = hold(getattr(maps, name))
        if setting.has_value:
            arrays[name] = tuple(setting.value_vec4)
        if (texture := hold(setting.texture)) is not None:
            arrays[f"{name} file"] = texture.relative_filename or texture.filename
            arrays[f"{name} content"] = np.frombuffer(texture.content, np.uint8)
    return arrays


JOBS: dict[str, Callable[..., dict[str, Any]]] = {
    "skeleton": skeleton,
    "take": take,
    "meshes": meshes,
}
_NEED_NO_MESHES = ("skeleton", "take")


def _numbers(transform: Any) -> tuple[float, ...]:
    return (*transform.translation, *transform.rotation, *transform.scale)


def _limit_memory(most: int) -> None:
    """A few compressed bytes can stand for any number."""
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > most:
            resource.setrlimit(resource.RLIMIT_DATA, (most, hard))


def main(memory: str, job: str, *arguments: str) -> None:
    import ufbx

    _limit_memory(int(memory))
    try:
        scene = ufbx.load_memory(
            hold(sys.stdin.buffer.read()),
            file_format=ufbx.FileFormat.FBX,
            ignore_geometry=job in _NEED_NO_MESHES,
            ignore_embedded=job in _NEED_NO_MESHES,
            node_depth_limit=256,
        )
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(UNREADABLE)
    archive = io.BytesIO()
    np.savez(archive, **JOBS[job](scene, *arguments))
    sys.stdout.buffer.write(archive.getvalue())
    sys.stdout.buffer.flush()
    os._exit(0)  # Before Python frees anything.


if __name__ == "__main__":
    main(*sys.argv[1:])
