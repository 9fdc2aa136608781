"""The only code that touches ufbx, which can crash its process. Run by `fbx_reader.ask`.

    python fbx_worker.py FILE JOB [ARGUMENT...]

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
    return {
        "names": [node.name for node in nodes],
        "parents": [-1 if node.is_root else hold(node.parent).typed_id for node in nodes],
        "transforms": [_numbers(node.local_transform) for node in nodes],
        "bones": [hold(node.bone) is not None for node in nodes],
        "unit": settings.unit_meters,
        "fps": settings.frames_per_second,
        "stacks": [index for index, _ in stacks],
        "stack_names": [stack.name for _, stack in stacks],
        "stack_times": [(stack.time_begin, stack.time_end) for _, stack in stacks],
    }


def take(scene: Any, stack: str, start: str, end: str, frames: str) -> dict[str, Any]:
    from ufbx import evaluate_transform

    animation = hold(items(scene.anim_stacks)[int(stack)].anim)
    times = np.linspace(float(start), float(end), int(frames)).tolist()
    return {
        "transforms": [
            np.array([_numbers(evaluate_transform(animation, node, time)) for time in times])
            for node in items(scene.nodes)
        ]
    }


JOBS: dict[str, Callable[..., dict[str, Any]]] = {"skeleton": skeleton, "take": take}
_NEED_NO_MESHES = ("skeleton", "take")


def _numbers(transform: Any) -> tuple[float, ...]:
    return (*transform.translation, *transform.rotation, *transform.scale)


def main(path: str, job: str, *arguments: str) -> None:
    import ufbx

    try:
        with open(path, "rb") as file:  # noqa: PTH123
            scene = ufbx.load_memory(
                hold(file.read()),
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
